#include "engine/runtime/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/say.h"
#include "engine/runtime/join.h"
#include "engine/runtime/keeper.h"
#include "engine/runtime/runtime.h"

enum {
    SIGNAL_STATUS = 128,
    QUIET_SECONDS = 1,             /* before any progress is shown */
    PATIENCE_MICROSECONDS = 250000 /* between looks at whether we are interrupted */
};

/* False once the program has ended, or we are to. */
static bool receive_call(const struct runtime *rt, int line, struct stand_in_call *call)
{
    for (size_t done = 0; done < sizeof *call;) {
        ssize_t got = recv(line, (char *)call + done, sizeof *call - done, 0);
        if (*rt->request->interrupted || got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN))
            return false;
        if (got < 0)
            activity_tell(&rt->request->activity, NULL);
        done += got > 0 ? (size_t)got : 0;
    }
    call->name[sizeof call->name - 1] = '\0';
    return true;
}

static void send_reply(struct runtime *rt, int line)
{
    struct spans watches[2] = {0};
    struct buffer message = {0};
    bool cut;
    const struct buffer *printed = sim_printed(rt->sim, &cut);
    if (rt->reply.rewatch)
        host_list_watches(rt, watches);
    rt->reply.printed_bytes = rt->has_waited ? printed->size : 0;
    for (size_t i = 0; i < 2; i++)
        rt->reply.watch_counts[i] = watches[i].count;
    buffer_add(&message, &rt->reply, sizeof rt->reply);
    if (rt->reply.printed_bytes) {
        buffer_add(&message, printed->data, printed->size);
        sim_clear_printed(rt->sim);
        rt->printed_at = NULL;
    }
    for (size_t i = 0; i < 2; i++) {
        if (watches[i].count)
            buffer_add(&message, watches[i].items, watches[i].count * sizeof *watches[i].items);
        spans_free(&watches[i]);
    }
    activity_tell(&rt->request->activity, NULL);
    file_write_all(line, message.data, message.size);
    buffer_free(&message);
}

static enum status serve(struct runtime *rt, int line, struct error *err)
{
    struct stand_in_call *call = ARENA_NEW(rt->arena, struct stand_in_call);
    rt->call = call;
    rt->next_progress = clock_seconds() + QUIET_SECONDS;
    while (receive_call(rt, line, call)) {
        if (call->operation == DO_BEGIN) {
            const char *path = arena_printf(rt->arena, "/proc/%" PRIu64 "/mem", call->handle);
            rt->memory = open(path, O_RDWR | O_CLOEXEC);
            if (rt->memory < 0)
                return error_from_errno(err, "cannot open %s", path);
        }
        runtime_answer(rt);
        if (rt->reply.must_end)
            rt->report->end = PROGRAM_STOPPED;
        send_reply(rt, line);
    }
    return STATUS_OK;
}

static void report_lost_output(struct runtime *rt)
{
    struct finding finding = {
        FINDING_UNSYNCHRONIZED, SEVERITY_WARNING, CAUSE_LOST_OUTPUT,
        .message = say_text("what this launch prints is lost, since the program ends with no wait "
                            "for it"),
        .advice = say_text("Call cudaDeviceSynchronize() after the launch.")};
    places_put(rt->places, &finding, places_line(rt->places, rt->printed_at));
    runtime_keep(rt, &finding);
}

static void conclude(struct runtime *rt, int status)
{
    struct program_report *report = rt->report;
    if (*rt->request->interrupted)
        report->end = PROGRAM_INTERRUPTED;
    else if (report->end != PROGRAM_STOPPED)
        report->end = WIFSIGNALED(status) ? PROGRAM_KILLED : PROGRAM_EXITED;
    report->exit_status =
        WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
    if (rt->printed_at && report->end == PROGRAM_EXITED)
        report_lost_output(rt);
    for (size_t i = 0; i < rt->on_device.count && report->end == PROGRAM_EXITED; i++)
        unset_check_leftover(rt, rt->on_device.items[i]);
    runtime_settle_failures(rt);
}

static enum status run_child(struct runtime *rt, struct error *err)
{
    const struct program_request *request = rt->request;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno(err, "cannot start %s", request->files.items[0]);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO,
               &(struct timeval){.tv_usec = PATIENCE_MICROSECONDS}, sizeof(struct timeval));
    struct command_line command = {.image = rt->places->image,
                                   .passed = {ends[1], rt->window_file},
                                   .keeps_output = request->keeps_output};
    const char *file = request->files.items[0];
    command_add(rt->arena, &command,
                arena_copy(rt->arena, file, (size_t)(strrchr(file, '.') - file)));
    for (size_t i = 0; i < request->arguments.count; i++)
        command_add(rt->arena, &command, request->arguments.items[i]);
    *ARENA_PUSH(rt->arena, command.settings.items, command.settings.count) = arena_printf(
        rt->arena, STAND_IN_VARIABLE "=%d %d %u", ends[1], rt->window_file, request->arch);
    /* Faulting a large array in by small pages takes longer than many a launch on all cores. */
    if (!getenv("GLIBC_TUNABLES"))
        *ARENA_PUSH(rt->arena, command.settings.items, command.settings.count) =
            "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
    struct keeper keeper;
    enum status status = keeper_start(rt->arena, &command, &keeper, err);
    close(ends[1]);
    if (status == STATUS_OK) {
        status = serve(rt, ends[0], err);
        if (status != STATUS_OK || *request->interrupted)
            keeper_stop(&keeper);
        conclude(rt, keeper_finish(rt->arena, &keeper,
                                   request->keeps_output ? &rt->report->output : NULL));
    }
    close(ends[0]);
    return status;
}

/* The assembler would refuse these, but it is not run. */
static void check_sizes(struct runtime *rt)
{
    size_t first = 0;
    for (size_t m = 0; m < rt->module_count; first += rt->modules[m++]->variable_count) {
        uint64_t bytes = 0;
        for (size_t i = 0; i < rt->modules[m]->variable_count; i++) {
            const struct ptx_variable *variable = &rt->ptx->variables[first + i];
            bytes += variable->space == PTX_CONST && variable->line ? variable->bytes : 0;
            if (bytes <= CARD_CONSTANT_BYTES)
                continue;
            struct finding finding = {
                FINDING_COMPILE, SEVERITY_ERROR,
                .message = say(rt->arena,
                               "with this one, the file's __constant__ variables take more than "
                               "the %d bytes that a GPU has",
                               CARD_CONSTANT_BYTES),
                .advice =
                    say_text("Make them smaller, or declare the largest `__device__` instead.")};
            places_put(rt->places, &finding, (struct source_line){variable->file, variable->line});
            runtime_keep(rt, &finding);
            break;
        }
    }
}

extern const char asset_runtime_heap_ptx[];

static enum status join_program(struct runtime *rt, struct error *err)
{
    const struct ptx_module **parts =
        ARENA_ARRAY(rt->arena, const struct ptx_module *, rt->module_count + 1);
    bool needs_heap = false;
    for (size_t m = 0; m < rt->module_count; m++) {
        parts[m] = rt->modules[m];
        for (size_t i = 0; i < parts[m]->function_count; i++)
            needs_heap |= text_equal(parts[m]->functions[i].name, "malloc") ||
                          text_equal(parts[m]->functions[i].name, "free");
        rt->heap_variable += (uint32_t)parts[m]->variable_count;
    }
    enum status status =
        needs_heap ? ptx_parse(rt->arena, asset_runtime_heap_ptx, "", &parts[rt->module_count], err)
                   : STATUS_OK;
    return status == STATUS_OK
               ? join_modules(rt->arena, parts, rt->module_count + needs_heap, &rt->ptx, err)
               : status;
}

static enum status run_built(struct runtime *rt, struct error *err)
{
    enum status status = join_program(rt, err);
    if (status == STATUS_OK)
        check_sizes(rt);
    if (status != STATUS_OK || rt->report->findings.count)
        return status;
    status = kernels_load(rt, err);
    if (status != STATUS_OK)
        return status;
    streams_begin(rt);
    status = areas_begin(rt, err);
    if (status == STATUS_OK)
        status = run_child(rt, err);
    unset_end(rt);
    streams_end(rt);
    sim_free(rt->sim);
    arena_free(rt->launch_arena);
    areas_end(rt);
    if (rt->memory > 0)
        close(rt->memory);
    return status;
}

enum status program_run(struct arena *arena, const struct program_request *request,
                        struct program_report *out, struct error *err)
{
    struct places places = {.arena = arena};
    struct built_program built = {0};
    *out = (struct program_report){.output.data = ""};
    enum status status = build_program(request, &places, &built, &out->findings, err);
    if (*request->interrupted) {
        *out = (struct program_report){.end = PROGRAM_INTERRUPTED, .output.data = ""};
        status = STATUS_OK;
    } else if (status == STATUS_OK && !out->findings.count) {
        struct runtime runtime = {request,
                                  out,
                                  arena,
                                  &places,
                                  .modules = built.modules,
                                  .module_count = built.module_count,
                                  .has_free_streams = built.sets_stream_flags};
        status = run_built(&runtime, err);
    }
    if (places.image > 0)
        close(places.image);
    places_free(&places);
    return status;
}
