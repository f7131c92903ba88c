/* launches.c: a program's kernels, what a card would refuse of a launch, and running the rest. */
#include <ctype.h>
#include <string.h>

#include "base/child.h"
#include "base/say.h"
#include "engine/analysis/checked_launch.h"
#include "engine/runtime/runtime.h"

enum {
    WORK_A_NANOSECOND = 100
};

enum status kernels_load(struct runtime *rt, struct error *err)
{
    struct sim_module *module;
    rt->host = (struct sim_host){rt, areas_translate};
    enum status status =
        sim_module_load(rt->arena, rt->ptx, &(struct sim_options){.host = &rt->host}, &module, err);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < rt->ptx->function_count; i++) {
        const struct ptx_function *function = &rt->ptx->functions[i];
        if (!function->is_kernel || !function->insn_count)
            continue;
        struct kernel *kernel = ARENA_PUSH(rt->arena, rt->kernels, rt->kernel_count);
        struct error why;
        kernel->function = function;
        if (sim_kernel_load(rt->arena, module, function->name, &kernel->code, &why) != STATUS_OK)
            kernel->refusal = arena_strdup(rt->arena, why.message);
        uint64_t own = kernel->code ? sim_kernel_shared_bytes(kernel->code) : 0;
        kernel->most_dynamic_shared = own < CARD_SHARED_BYTES ? CARD_SHARED_BYTES - own : 0;
    }
    rt->sim = sim_new(module);
    sim_allow(rt->sim, SIM_NO_LIMIT);
    return STATUS_OK;
}

void do_register_kernel(struct runtime *rt)
{
    const char *name = runtime_read_name(rt);
    if (rt->call->handle > 1) /* as join_modules names it */
        name = arena_printf(rt->arena, "%s@%" PRIu64, name, rt->call->handle - 1);
    for (size_t i = 0; i < rt->kernel_count; i++)
        if (text_equal(rt->kernels[i].function->name, name))
            rt->kernels[i].stub = rt->call->address;
}

const char *kernel_plain_name(struct arena *arena, const char *mangled)
{
    const char *name = mangled, *at = mangled + strlen("_Z");
    size_t length = strcspn(name, "@");
    if (!text_starts_with(mangled, "_Z"))
        return arena_copy(arena, name, length);
    bool is_nested = *at == 'N';
    for (at += strspn(at, "NL"); isdigit((unsigned char)*at); at += *at == 'L') {
        char *start;
        length = strtoul(at, &start, 10);
        name = start;
        length = strnlen(name, length);
        at = name + length;
        if (!is_nested)
            break;
    }
    return arena_copy(arena, name, length);
}

static struct kernel *find_kernel(struct runtime *rt)
{
    struct kernel *kernel = rt->kernels, *end = rt->kernels + rt->kernel_count;
    while (kernel != end && kernel->stub != rt->call->address)
        kernel++;
    if (kernel == end) {
        runtime_fail(rt, FINDING_LAUNCH, CUDA_INVALID_FUNCTION,
                     say_text("this needs a __global__ function, and is given something else"));
        rt->lost_work |= rt->call->operation == DO_LAUNCH;
        return NULL;
    }
    if (kernel->code)
        return kernel;
    runtime_report(rt, FINDING_UNSUPPORTED, CAUSE_NONE,
                   say(rt->arena, "the simulator cannot load this kernel: %s", kernel->refusal))
        ->advice = say_text(advice_on_our_limit);
    rt->reply.must_end = true;
    return NULL;
}

static unsigned most_threads(const struct kernel *kernel)
{
    unsigned bound = kernel->function->most_threads;
    return bound && bound < CARD_BLOCK_THREADS ? bound : CARD_BLOCK_THREADS;
}

void do_describe_kernel(struct runtime *rt)
{
    const struct kernel *kernel = find_kernel(rt);
    if (!kernel)
        return;
    rt->reply.values[0] = most_threads(kernel);
    rt->reply.values[1] = sim_kernel_shared_bytes(kernel->code);
    rt->reply.values[2] = kernel->most_dynamic_shared;
}

void do_allow_shared(struct runtime *rt)
{
    struct kernel *kernel = find_kernel(rt);
    unsigned most = multiprocessor_of(rt->request->arch).shared_bytes;
    if (kernel && rt->call->bytes <= most - sim_kernel_shared_bytes(kernel->code))
        kernel->most_dynamic_shared = rt->call->bytes;
    else if (kernel)
        runtime_fail(rt, FINDING_FAILED_CALL, CUDA_INVALID_VALUE,
                     say(rt->arena,
                         "cudaFuncSetAttribute fails: on sm_%1$u a block has at most %2$u bytes of "
                         "shared memory",
                         rt->request->arch, most))
            ->advice = say_text("Ask for less, or choose a newer card with --arch.");
}

static bool refuse_launch(struct runtime *rt, enum cuda_error error, const char *message,
                          const char *advice)
{
    struct finding *finding = runtime_fail(rt, FINDING_LAUNCH, error, message);
    finding->detail = say_text("The kernel does not run at all.");
    finding->advice = advice;
    rt->lost_work = true;
    return false;
}

static bool has_valid_shape(struct runtime *rt, const struct kernel *kernel)
{
    const uint32_t *grid = rt->call->grid, *block = rt->call->block;
    enum cuda_error bad_shape = rt->call->flags;
    struct arena *arena = rt->arena;
    double threads = (double)block[0] * block[1] * block[2];
    if (!grid[0] || !grid[1] || !grid[2])
        return refuse_launch(
            rt, bad_shape, say_text("the launch fails: it has no blocks"),
            say_text("Round the number of blocks up, as in `(n + threads - 1) / threads`, "
                     "and skip the launch if `n` is 0."));
    if (threads == 0)
        return refuse_launch(rt, bad_shape,
                             say_text("the launch fails: its blocks have no threads"), NULL);
    if (threads > CARD_BLOCK_THREADS)
        return refuse_launch(
            rt, bad_shape,
            say_count(arena, (unsigned long)threads,
                      "the launch fails: it has %1$.0f thread a block, and the most is %2$d",
                      "the launch fails: it has %1$.0f threads a block, and the most is %2$d",
                      threads, CARD_BLOCK_THREADS),
            say_text("Use more blocks of fewer threads, such as 256. The number of blocks "
                     "comes first, as in `<<<blocks, threads>>>`."));
    if (block[2] > CARD_BLOCK_DEPTH)
        return refuse_launch(rt, bad_shape,
                             say(arena,
                                 "the launch fails: blockDim.z is %1$u, and the most is %2$d",
                                 block[2], CARD_BLOCK_DEPTH),
                             NULL);
    if (grid[0] > INT32_MAX || grid[1] > CARD_GRID_HEIGHT || grid[2] > CARD_GRID_HEIGHT)
        return refuse_launch(
            rt, bad_shape,
            say(arena,
                "the launch fails: its grid is %1$u x %2$u x %3$u, and the most is "
                "2147483647 x 65535 x 65535",
                grid[0], grid[1], grid[2]),
            say_text("Put the longest side in x, or let each block do more of the work."));
    return threads <= most_threads(kernel) ||
           refuse_launch(rt, CUDA_INVALID_VALUE,
                         say_count(arena, (unsigned long)threads,
                                   "the launch fails: it has %1$.0f thread a block, and the "
                                   "kernel's __launch_bounds__ allow only %2$u",
                                   "the launch fails: it has %1$.0f threads a block, and the "
                                   "kernel's __launch_bounds__ allow only %2$u",
                                   threads, most_threads(kernel)),
                         say_text("Raise the bound to the largest block size, or leave it out."));
}

static bool has_room(struct runtime *rt, const struct kernel *kernel,
                     const struct launch_shape *shape)
{
    uint64_t own = sim_kernel_shared_bytes(kernel->code);
    if (own > CARD_SHARED_BYTES || rt->call->bytes > kernel->most_dynamic_shared)
        return refuse_launch(
            rt, CUDA_INVALID_VALUE,
            say_count(rt->arena, own + rt->call->bytes,
                      "the launch fails: a block needs %1$" PRIu64
                      " byte of shared memory, and may have %2$" PRIu64,
                      "the launch fails: a block needs %1$" PRIu64
                      " bytes of shared memory, and may have %2$" PRIu64,
                      own + rt->call->bytes,
                      own > CARD_SHARED_BYTES ? CARD_SHARED_BYTES
                                              : own + kernel->most_dynamic_shared),
            say_text("That is the memory of one block, not of the whole grid. Use smaller "
                     "tiles; or ask for more dynamic shared memory with "
                     "cudaFuncSetAttribute."));
    unsigned most =
        CARD_MULTIPROCESSORS *
        resident_blocks(rt->request->arch, shape_block_threads(shape), own + shape->shared_bytes);
    return !rt->call->is_cooperative || shape_blocks(shape) <= most ||
           refuse_launch(
               rt, CUDA_COOPERATIVE_TOO_LARGE,
               say_count(rt->arena, shape_blocks(shape),
                         "the cooperative launch fails: it has %1$" PRIu64
                         " block, and this card holds %2$u of them at once",
                         "the cooperative launch fails: it has %1$" PRIu64
                         " blocks, and this card holds %2$u of them at once",
                         shape_blocks(shape), most),
               say_text("Launch at most multiProcessorCount times what "
                        "cudaOccupancyMaxActiveBlocksPerMultiprocessor gives, and let each "
                        "thread loop over the data."));
}

/* A buffer goes by the name, and has the type, of the first parameter that points into it. */
static void note_pointers(struct runtime *rt, struct arena *arena, const struct ptx_param *param,
                          const char *bytes)
{
    const struct value_type *type = param->type;
    for (size_t i = 0; type && type->bytes == param->bytes && i < type->field_count; i++) {
        const struct type_field *field = &type->fields[i];
        uint64_t value;
        if (field->number != NUMBER_POINTER || !param->name)
            continue;
        memcpy(&value, bytes + field->offset, sizeof value);
        const char *name =
            *field->path ? arena_printf(arena, "%s%s", param->name, field->path) : param->name;
        struct area *area = area_at(rt, value);
        bool is_named = false;
        for (size_t k = 0; k < rt->pointer_count; k++)
            is_named |= area_at(rt, rt->pointers[k].value) == area;
        *ARENA_PUSH(arena, rt->pointers, rt->pointer_count) = (struct passed_pointer){name, value};
        if (!area || area->shadow || is_named)
            continue;
        area->is_mapped |= area->kind == AREA_REGISTERED;
        if (value != area->address) /* indices count from the buffer's start */
            name = arena_printf(
                arena, "(%s - %" PRId64 ")", name,
                (int64_t)area_offset(area, value) /
                    (field->target && field->target->bytes ? field->target->bytes : 1));
        if (!text_equal(sim_region(rt->sim, area->region)->name, name))
            sim_label(rt->sim, area->region, arena_strdup(rt->arena, name), false);
        sim_set_element(rt->sim, area->region, field->target);
    }
}

static const void *const *read_arguments(struct runtime *rt, struct arena *arena,
                                         const struct ptx_function *function)
{
    uint64_t *addresses = ARENA_ARRAY(arena, uint64_t, function->param_count);
    const void **arguments = ARENA_ARRAY(arena, const void *, function->param_count);
    bool is_readable =
        runtime_read(rt, rt->call->other, addresses, function->param_count * sizeof *addresses);
    for (size_t i = 0; i < function->param_count && is_readable; i++) {
        char *bytes = arena_alloc(arena, function->params[i].bytes, 1);
        is_readable = runtime_read(rt, addresses[i], bytes, function->params[i].bytes);
        note_pointers(rt, arena, &function->params[i], bytes);
        arguments[i] = bytes;
    }
    if (!is_readable)
        refuse_launch(
            rt, CUDA_INVALID_VALUE, say_text("the launch fails: its arguments cannot be read"),
            say_text("Give it an array with the address of each argument, pointers included, as "
                     "in `void *args[] = {&d_in, &n}`."));
    return is_readable ? arguments : NULL;
}

static struct launched_kernel *count_launch(struct runtime *rt, struct kernel *kernel)
{
    struct program_report *report = rt->report;
    if (!kernel->report_place) {
        *ARENA_PUSH(rt->arena, report->kernels, report->kernel_count) =
            (struct launched_kernel){.name = kernel_plain_name(rt->arena, kernel->function->name),
                                     .file = places_path(rt->places, kernel_start(kernel).file),
                                     .line = kernel_start(kernel).line};
        kernel->report_place = report->kernel_count;
    }
    rt->running = &report->kernels[kernel->report_place - 1];
    rt->running->launches++;
    report->launches++;
    return rt->running;
}

static void keep_costs(struct runtime *rt, const struct kernel *kernel, const struct costs *costs)
{
    struct launched_kernel *launched = rt->running;
    launched->has_costs = true;
    launched->shape = rt->launch.shape;
    launched->metrics = costs->metrics;
    launched->lines = ARENA_ARRAY(rt->arena, struct costed_line, costs->line_count);
    launched->line_count = costs->line_count;
    for (size_t i = 0; i < costs->line_count; i++) {
        struct source_line at = kernel_line(rt, kernel_start(kernel).file, costs->lines[i].line);
        launched->lines[i] = (struct costed_line){places_path(rt->places, at.file),
                                                  places_text(rt->places, at), costs->lines[i]};
    }
}

static bool tell_progress(void *self, uint64_t blocks_done)
{
    const double between_seconds = 0.05;
    struct runtime *rt = self;
    if (clock_seconds() >= rt->next_progress) {
        struct arena *arena = arena_new();
        activity_tell(&rt->request->activity,
                      say(arena, "launch %1$" PRIu64 ", of %2$s: block %3$" PRIu64 " of %4$" PRIu64,
                          rt->report->launches, rt->running->name, blocks_done + 1,
                          shape_blocks(&rt->launch.shape)));
        arena_free(arena);
        rt->next_progress = clock_seconds() + between_seconds;
    }
    return !*rt->request->interrupted;
}

/* What a GPU would make of a launch that stops. Where it would hang or go on with a value that
 * nobody knows, the program cannot go on here. */
static void take_stop(struct runtime *rt, enum stop_kind stop)
{
    if (stop == STOP_OUT_OF_BOUNDS || stop == STOP_READ_ONLY || stop == STOP_TOO_DEEP)
        rt->fault = CUDA_ILLEGAL_ADDRESS;
    else if (stop == STOP_MISALIGNED)
        rt->fault = CUDA_MISALIGNED_ADDRESS;
    else if (stop == STOP_ASSERTION)
        rt->fault = CUDA_ASSERTION;
    else if (stop == STOP_TRAP)
        rt->fault = CUDA_LAUNCH_FAILURE;
    else if (stop != STOP_FINISHED)
        rt->reply.must_end = rt->has_waited = true;
    rt->lost_work |= stop != STOP_FINISHED;
}

static void bring_in_mirrors(struct runtime *rt)
{
    for (size_t i = 0; i < rt->mirrors.count; i++) {
        const struct area *area = rt->mirrors.items[i];
        if (area->is_mapped && !area->freed_at)
            runtime_read(rt, area->address, sim_buffer_data(rt->sim, area->region), area->bytes);
    }
}

static void run(struct runtime *rt, struct arena *arena, struct kernel *kernel,
                const struct stream_step *step)
{
    const struct launch_shape *shape = &rt->launch.shape, *costed = &rt->running->shape;
    struct launch_request request = {.launch = rt->launch,
                                     .count_costs =
                                         rt->request->counts_costs &&
                                         shape_blocks(shape) * shape_block_threads(shape) >
                                             shape_blocks(costed) * shape_block_threads(costed)};
    bool may_overlap = step->slot || rt->has_free_streams || rt->on_host.count;
    struct touches *touches = may_overlap || rt->wants_next_footprint || host_has_set_shadow(rt)
                                  ? touches_begin(rt, &request.footprint)
                                  : NULL;
    rt->wants_next_footprint = false;
    uint64_t work = sim_work(rt->sim);
    tell_progress(rt, 0);
    bring_in_mirrors(rt);
    unset_before_launch(rt);
    struct launch_report report = checked_launch(arena, rt->sim, &request);
    rt->time += (sim_work(rt->sim) - work) / WORK_A_NANOSECOND;
    rt->report->is_partly_checked |= report.race_gaps > 0;
    if (rt->heap_variable < rt->ptx->variable_count &&
        sim_kernel_reaches(kernel->code, rt->heap_variable)) {
        rt->report->is_partly_checked = true;
        runtime_note(
            rt, say_text("Memory from `malloc` or `new` in a kernel was checked only for races "
                         "within a launch: not for its bounds, unset values or use after free."));
    }
    rt->streams[step->slot].last_launch = *step;
    kernel_findings_keep(rt, kernel, &report.findings);
    take_stop(rt, report.stop);
    if (touches)
        touches_end(touches, step);
    if (request.count_costs && report.stop == STOP_FINISHED)
        keep_costs(rt, kernel, &report.costs);
    bool cut;
    if (sim_printed(rt->sim, &cut)->size && !rt->printed_at)
        rt->printed_at = rt->site;
}

void do_launch(struct runtime *rt)
{
    const struct stand_in_call *call = rt->call;
    struct kernel *kernel = find_kernel(rt);
    struct launch_shape shape = {.shared_bytes = (unsigned)call->bytes};
    memcpy(shape.grid, call->grid, sizeof shape.grid);
    memcpy(shape.block, call->block, sizeof shape.block);
    struct stream_step step;
    if (!kernel || !has_valid_shape(rt, kernel) || !has_room(rt, kernel, &shape) ||
        !stream_take_step(rt, &step) || rt->fault)
        return;
    struct arena *arena = arena_new();
    rt->pointers = NULL;
    rt->pointer_count = 0;
    const void *const *arguments = read_arguments(rt, arena, kernel->function);
    if (!arguments) {
        arena_free(arena);
        return;
    }
    arena_free(rt->launch_arena);
    rt->launch_arena = arena;
    rt->launch = (struct sim_launch){.kernel = kernel->code,
                                     .shape = shape,
                                     .parameters = arguments,
                                     .cooperative = call->is_cooperative,
                                     .progress = {rt, tell_progress}};
    step.kernel = count_launch(rt, kernel)->name;
    run(rt, arena, kernel, &step);
}
