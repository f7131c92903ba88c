format: 2
title: Softmax

parts:
  - kernel: row_softmax
    title: The maximum first
    kind: launch
    buffers: &buffers
      in:  {shape: [rows, cols]}
      out: {shape: [rows, cols], role: out, rtol: 0.0001, atol: 2^-60}
    # Each six rows are: plain, high, low, one spike, masked, and very low.
    setup: &setup
      - {kernel: roughen, block: 256, grid: rows, args: [in, cols]}
    launches:
      - {kernel: row_softmax, block: 256, grid: rows, args: [in, out, cols]}
    # Small, so that a kernel whose every thread reads the whole row is judged.
    cases:
      - {rows: 1, cols: 1}
      - {rows: 1, cols: 3}
      - {rows: 10, cols: 2}
      - {rows: 6, cols: 33}
      - {rows: 4, cols: 250}
      - {rows: 1, cols: 601}
    large_cases: &large
      - {rows: 16384, cols: 1024}
      - {rows: 8192, cols: 4096}
      - {rows: 4096, cols: 16384}
    cost_launch: {rows: 4, cols: 416}
    rules:
      shared-work: &shared-work steps <= 3 * reference.steps
      three-reads: global_load_sectors <= 3 * rows * cols / 8
      write-once: &write-once global_store_sectors <= rows * cols / 8
    points: {correct: 6, shared-work: 2, three-reads: 1, write-once: 1}
    hints:
      - text: >-
          Work the row 200, 201 by hand, as floats, and then -200, -199. What do
          you subtract, what does your maximum start from, and does every thread
          end up with the same one?
        for: [wrong-result]
      - text: >-
          Write one function, with the operator as a template parameter, that
          gives every thread the block's result. A __shared__ array declared
          inside it is separate for Max and for Sum, so the second call cannot
          overwrite what a slow warp still has to read from the first.
        for: [race, shared-work]
      - text: >-
          Move `in` and `out` on by blockIdx.x * cols. Then make three loops in
          which i starts at threadIdx.x and steps by blockDim.x. The first finds
          a maximum, the second adds expf(in[i] - top), and the third stores.
          Reduce across the block after the first and the second.
        for: [three-reads, write-once, no-output, out-of-bounds]

  - kernel: online_softmax
    title: Both in one pass
    kind: launch
    buffers: *buffers
    setup: *setup
    launches:
      - {kernel: online_softmax, block: 256, grid: rows, args: [in, out, cols]}
    cases:
      - {rows: 1, cols: 1}
      - {rows: 1, cols: 3}
      - {rows: 10, cols: 2}
      - {rows: 6, cols: 33}
      - {rows: 1, cols: 601}
      - {rows: 18, cols: 200}
      - {rows: 6, cols: 1001}
      - {rows: 1, cols: 13001}
    large_cases: *large
    cost_launch: {rows: 2, cols: 2048}
    rules:
      shared-work: *shared-work
      two-reads: global_load_sectors <= 2 * rows * cols / 8
      write-once: *write-once
    points: {correct: 4, shared-work: 1, two-reads: 4, write-once: 1}
    hints:
      - text: >-
          Let each thread keep the largest value that it has seen, and a sum
          that is measured from that value. When the largest rises by 2, what
          has to happen to the terms that are already in the sum?
        for: [two-reads, write-once]
      - text: >-
          A sum needs rescaling in two places: in the loop, and again before
          threads add their sums together, since each has a maximum of its own.
          If you get NaN, start the maximum at LOWEST and not at -INFINITY.
        for: [wrong-result]
      - >-
        For each x, find the new maximum, multiply the sum by expf(old - new),
        and add expf(x - new). After the loop, reduce the maxima to `top`, but
        keep your own. Then reduce sum * expf(own - top), and store as in part 1.

  - kernel: register_softmax
    title: One read
    kind: launch
    buffers: *buffers
    setup: *setup
    launches:
      - {kernel: register_softmax, block: 32 * ceil(cols / 1024), grid: rows,
         args: [in, out, cols]}
    cases:
      - {rows: 1, cols: 4}
      - {rows: 22, cols: 4}
      - {rows: 6, cols: 132}
      - {rows: 6, cols: 1024}
      - {rows: 6, cols: 1028}
      - {rows: 10, cols: 2500}
      - {rows: 1, cols: 16384}
    large_cases: *large
    cost_launch: {rows: 2, cols: 4096}
    rules:
      shared-work: *shared-work
      one-read: global_load_sectors <= rows * cols / 8
      narrow-loads: global_load_requests <= rows * cols / 128
      in-registers: local_load_requests == 0
      write-once: *write-once
    points: {correct: 3, shared-work: 1, one-read: 3, narrow-loads: 1,
             in-registers: 1, write-once: 1}
    hints:
      - text: >-
          See the row as cols / 4 float4s, and give each thread an array of
          eight. Which eight keep neighboring lanes on neighboring float4s, in
          every load and every store?
        for: [one-read, narrow-loads, in-registers, write-once, misaligned]
      - text: >-
          Some of a thread's eight lie past the row's end. Fill those with a
          value that cannot be the maximum and whose exponential is 0, and do
          not store them. Also check that your block reduction copes with one
          warp, and with three.
        for: [wrong-result, out-of-bounds, uninitialized, race]
      - >-
        Use four loops from 0 to 8, with i = threadIdx.x + k * blockDim.x. Load,
        or pad with -INFINITY. Take the maximum, and reduce it. Replace each
        value by its exponential while adding them up, and reduce that. Last,
        scale each float4 and store it whole.

sections:
  wrong-result: When the check fails
  race: Everyone needs the answer
  shuffle: Everyone needs the answer
  shared-work: Everyone needs the answer
  three-reads: A block for each row
  write-once: A block for each row
  two-reads: One pass for both
  one-read: Keep the row
  narrow-loads: Keep the row
  in-registers: Keep the row
  misaligned: Keep the row
  barrier: When the check fails
  steps: When the check fails
  uninitialized: When the check fails
  out-of-bounds: When the check fails
  no-output: When the check fails
  input-modified: When the check fails
  hang: When the check fails
  assertion: When the check fails
  launch: When the check fails
  compile: When the check fails
  signature: When the check fails

quiz:
  - question: Which row has the same softmax as 1, 2, 3?
    choices:
      - text: 2, 4, 6
        why: Doubling widens the gaps, and the largest gets a greater share.
      - text: -2, -1, 0
        why: Only the differences matter. This is the row less its maximum.
        right: true
      - text: -1, -2, -3
        why: That gives the same three shares, but in the reverse order.
  - question: >-
      Once the maximum is subtracted, what can the sum of a row's 1,000
      exponentials be?
    choices:
      - text: From 1 to 1,000
        why: No term is above 1, and the maximum's own term is exactly 1.
        right: true
      - text: From 0 to 1
        why: The results add up to 1, but only after dividing by this sum.
      - text: Anything up to infinity
        why: No exponent is above 0, so no term is above 1.
  - question: Why shuffle with xor here, and not down?
    choices:
      - text: It takes fewer rounds
        why: Both take five for a warp.
      - text: It reaches into other warps
        why: No shuffle does. That still takes shared memory and a barrier.
      - text: Every lane ends with the result
        why: And every thread needs it, to work out its own elements.
        right: true
  - question: >-
      A thread has a maximum of 3 and a sum of 2. It reads a 5. What is its sum
      now?
    choices:
      - text: 2 + 1
        why: The 2 was measured from 3, and the new term from 5.
      - text: 2 * exp(-2) + 1
        why: The old terms shrink by exp(3 - 5), and the 5 adds exp(0).
        right: true
      - text: 2 + exp(2)
        why: That is still measured from 3, so a large value would overflow it.
  - question: >-
      Your softmax takes as long as copying the matrix. What would a faster
      exponential gain?
    choices:
      - text: Next to nothing
        why: >-
          Every element must still be read and written, and the arithmetic is
          already hidden behind that.
        right: true
      - text: About half, since exponentials are most of the instructions
        why: They run while other warps wait for memory.
