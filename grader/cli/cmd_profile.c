/* cmd_profile.c: `warplings profile LESSON` runs one kernel under ncu or nsys.
 */
#include <signal.h>
#include <sys/prctl.h>

#include "base/say.h"
#include "cli/command.h"
#include "engine/gpu/launch_file.h"
#include "student/progress_file.h"
#include "views/report/json.h"
#include "views/report/measurements.h"

static enum status read_tool(struct invocation *call, enum profiler *out)
{
    const char *name = cli_option(call, "tool");
    for (*out = 0; *out < PROFILER_COUNT; (*out)++) {
        if (!name || text_equal(name, profilers[*out].name))
            return STATUS_OK;
    }
    return error_set(&call->error, STATUS_BAD_INPUT, "--tool takes ncu or nsys, not `%s`", name);
}

static enum status read_request(struct invocation *call, struct profile_request *request)
{
    struct arena *arena = call->arena;
    struct course course;
    uint64_t block = 0;
    if (!call->operands.count)
        return error_set(&call->error, STATUS_BAD_INPUT, "which lesson? For example: %s",
                         cli_command_line(call, "profile 3"));
    enum status status = read_tool(call, &request->profiler);
    if (status == STATUS_OK)
        status = cli_number(call, "block", 1, PLAN_MOST_THREADS, &block);
    if (status == STATUS_OK)
        status = cli_subject(call, &course, &request->subject);
    const char *self;
    if (status == STATUS_OK)
        status = path_of_program(arena, &self, &call->error);
    if (status != STATUS_OK)
        return status;
    const char **replay = ARENA_ARRAY(arena, const char *, 3);
    replay[0] = path_for_display(arena, self);
    if (replay[0] == path_name(replay[0]))
        replay[0] = path_join(arena, ".", replay[0]);
    replay[1] = "profile";
    replay[2] = "--replay";
    request->replay = (struct string_list){replay, 3};
    request->block = (unsigned)block;
    request->folder = path_for_display(arena, state_folder_path(arena, &course, "profiles"));
    return STATUS_OK;
}

static enum exit_status replay(struct invocation *call, const char *path)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a profiler that is killed must not leave us on the card */
    if (launch_file_replay(call->arena, path, &call->error) != STATUS_OK)
        return cli_fail(call);
    return EXIT_PASSED;
}

static enum exit_status run(struct invocation *call)
{
    if (cli_option(call, "replay"))
        return replay(call, cli_option(call, "replay"));
    struct profile_request request = {0};
    struct profile profile;
    bool json = false;
    if (cli_wants_json(call, &json) != STATUS_OK || read_request(call, &request) != STATUS_OK)
        return cli_fail(call);
    enum status status = grade_profile(call->arena, &request, &profile, &call->error);
    struct buffer text = {0};
    if (json && status == STATUS_OK)
        report_json_write(&text, report_json_profile(&profile));
    else if (!json && profile.command.count)
        report_profile(&text, &call->terminal, &profile);
    else if (profile.command.count)
        cli_note("%s", profile.output);
    cli_print(&text);
    return status == STATUS_OK ? EXIT_PASSED : cli_fail(call);
}

const struct command cmd_profile = {
    .name = "profile",
    .summary = SAY_LATER("run one kernel under ncu or nsys (needs a GPU)"),
    .group = GROUP_MEASURE,
    .rank = 40,
    .operands = "[LESSON]",
    .most_operands = 1,
    .description = SAY_LATER(
        "Nsight Compute (ncu) shows the compute and memory workload of the kernel's first pass; "
        "Nsight Systems (nsys) records a timeline of all passes. The command is printed, so that "
        "you can change it and run it again, and the report is kept in .warplings/profiles."),
    .options =
        (const struct command_option[]){
            {"tool", "ncu|nsys", SAY_LATER("the profiler (default: ncu)")},
            {OPTION_MEASURED_PART},
            {OPTION_FILE},
            {OPTION_REFERENCE},
            {"n", "N", SAY_LATER("the elements to sum (default: 2^26)")},
            {"block", "B", SAY_LATER("threads a block (default: 256)")},
            {OPTION_SEED},
            {OPTION_FORMAT},
            {"replay", "FILE", SAY_LATER("only run a saved launch; the profiler is given this")},
            {0}},
    .run = run,
};
