"""Measures `warplings run` on lesson 1's tree against its targets.

Usage: python3 tests/bench/run_targets.py FIRST_RELEASE [RUNS]
FIRST_RELEASE is the program as built from commit baf1864, whose `inspect` is the yardstick.
A time is that of the whole process, less that of the same program on 1,024 elements, which is
nearly all compiling. The time from the start of `main` to its end follows in brackets, and
then the part of that which was spent in CUDA calls.
The shorter runs take no longer than the compiler varies, so growth and the gain from more cores
are judged by the first figure in brackets.
Sixteen virtual cores are seldom eight times two, so the last line gives what this machine allows:
the gain from eight separate programs at once, on two cores each.
Exits with 1 if a target is missed. With fewer than 16 cores, those rows are left out.
"""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from cpu_targets import PROGRAM, ROOT, report

SMALL = 1024
MOST_MEGABYTES = 400


class Run(NamedTuple):
    seconds: float
    in_main: float
    in_calls: float  # the rest of `main` is the program's own loops, on one core
    megabytes: float  # of the largest process, and of the user's program besides


def on_cores(cores: int, command: list[str], first: int = 0) -> tuple[float, float, str]:
    """Gives the seconds, the largest process's megabytes and the output."""
    allowed = ",".join(str(core) for core in sorted(os.sched_getaffinity(0))[first:][:cores])
    start = time.monotonic()
    child = subprocess.Popen(["taskset", "-c", allowed, *command], stdout=subprocess.PIPE)
    assert child.stdout
    output = child.stdout.read().decode()
    _, result, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(result):
        sys.exit(f"this failed: {' '.join(command)}")
    return time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6, output


def run_tree(n: int, cores: int, first: int = 0) -> Run:
    program = str(ROOT / "tests/bench/tree_program.cu")
    seconds, megabytes, output = on_cores(cores, [PROGRAM, "run", program, "--", str(n)], first)
    in_main, in_calls, own_megabytes = (float(word) for word in output.split())
    return Run(seconds, in_main, in_calls, megabytes + own_megabytes)


def compiling_aside(n: int, cores: int, runs: int) -> Run:
    pairs = [(run_tree(n, cores), run_tree(SMALL, cores)) for _ in range(runs)]
    return Run(
        statistics.median(large.seconds - small.seconds for large, small in pairs),
        statistics.median(large.in_main for large, _ in pairs),
        statistics.median(large.in_calls for large, _ in pairs),
        max(large.megabytes for large, _ in pairs),
    )


def calls_side_by_side(n: int, runs: int) -> float:
    with ThreadPoolExecutor(8) as pool:
        return statistics.median(
            run.in_calls
            for _ in range(runs)
            for run in pool.map(lambda first: run_tree(n, 2, first), range(0, 16, 2))
        )


def first_release(program: str, runs: int) -> float:
    file = str(ROOT / "lessons/01-tree-idea/reference.cu")
    launch = ["--kernel", "tree_sum", "--n", str(2**24), "--block", "256", "--device", "cpu"]
    return statistics.median(
        on_cores(2, [program, "inspect", file, *launch])[0] for _ in range(runs)
    )


def times(run: Run) -> str:
    return f"{run.seconds:.2f} s ({run.in_main:.2f} s; CUDA calls {run.in_calls:.2f} s)"


def ratios(longer: Run, shorter: Run) -> str:
    return (
        f"{longer.seconds / shorter.seconds:.1f}x ({longer.in_main / shorter.in_main:.1f}x; "
        f"CUDA calls {longer.in_calls / shorter.in_calls:.1f}x)"
    )


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    run_tree(SMALL, 2)  # whatever is built on first use
    yardstick, tree = first_release(sys.argv[1], runs), compiling_aside(2**24, 2, runs)
    ratio = tree.seconds / yardstick
    met = [
        report(
            "2^24 elements, 2 cores",
            f"{times(tree)}, {tree.megabytes:.0f} MB; inspect took {yardstick:.2f} s; "
            f"{ratio:.2f}x (target 0.25x, {MOST_MEGABYTES} MB)",
            0 < ratio <= 0.25 and tree.megabytes < MOST_MEGABYTES,
        )
    ]
    small, large = compiling_aside(2**22, 2, runs), compiling_aside(10 * 2**22, 2, runs)
    figure = f"{times(small)} to {times(large)}; {ratios(large, small)}, target 11x"
    met.append(report("2^22, and ten times that", figure, large.in_main <= 11 * small.in_main))
    if len(os.sched_getaffinity(0)) >= 16:
        for name, n, on_two in ("2^24", 2**24, tree), ("10 * 2^22", 10 * 2**22, large):
            wide = compiling_aside(n, 16, runs)
            figure = f"{times(wide)}; {ratios(on_two, wide)} as fast as on 2, target 6x"
            is_met = on_two.in_main >= 6 * wide.in_main
            met.append(report(f"{name} elements, 16 cores", figure, is_met))
        gain = 8 * large.in_calls / calls_side_by_side(10 * 2**22, runs)
        print(f"Eight programs at once get through their CUDA calls {gain:.1f}x as fast as one.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
