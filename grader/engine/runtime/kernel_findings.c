/* kernel_findings.c: a launch's findings as part of a program's: one for each mistake, in the right
 * file, and moved to the host's line where it is the host that is at fault. */
#include <ctype.h>

#include "engine/runtime/runtime.h"

struct source_line kernel_start(const struct kernel *kernel)
{
    return (struct source_line){kernel->function->insns->file, kernel->function->insns->line};
}

/* Analyses give bare lines. It is that line in `file` if any launched code is there. */
struct source_line kernel_line(const struct runtime *rt, uint16_t file, unsigned line)
{
    uint16_t other = 0;
    for (uint32_t i = 0; i < sim_site_count(rt->sim); i++) {
        struct site site = sim_site(rt->sim, i);
        if (site.insn->line == line && site.insn->file == file)
            return (struct source_line){file, line};
        if (site.insn->line == line)
            other = site.insn->file;
    }
    return (struct source_line){other ? other : file, line};
}

static const struct kernel *kernel_of_site(const struct runtime *rt, uint32_t number)
{
    struct site site = sim_site(rt->sim, number);
    while (site.caller != PTX_NONE)
        site = sim_site(rt->sim, site.caller);
    const struct kernel *kernel = rt->kernels;
    while (kernel->function != site.function)
        kernel++;
    return kernel;
}

static void give_files(struct runtime *rt, struct finding *finding)
{
    const struct ptx_variable *variable =
        finding->region ? sim_region(rt->sim, finding->region)->variable : NULL;
    const struct ptx_insn *insn = finding->site == PTX_NONE ? sim_running_function(rt->sim)->insns
                                                            : site_source(rt->sim, finding->site);
    unsigned lines[] = {finding->line, finding->related_line};
    struct source_line at[2];
    for (size_t i = 0; i < 2; i++)
        at[i] = variable && variable->line && variable->line == lines[i]
                    ? (struct source_line){variable->file, lines[i]}
                    : kernel_line(rt, insn->file, lines[i]);
    places_put(rt->places, finding, finding->line ? at[0] : places_line(rt->places, rt->site));
    if (finding->related)
        places_relate(rt->places, finding, finding->related_line ? at[1] : at[0], finding->related);
}

/* What the kernel does becomes the note. */
static void move_to_host(struct runtime *rt, struct finding *finding, struct host_site *site,
                         enum finding_code code, const char *message)
{
    finding->related = finding->message;
    finding->related_file = finding->file;
    finding->related_line = finding->line;
    finding->related_line_text = finding->line_text;
    finding->code = code;
    finding->message = message;
    finding->column = 0;
    finding->detail = NULL;
    places_put(rt->places, finding, places_line(rt->places, site));
}

/* The latest launch's pointer that an address was most likely made from, or NULL. */
static const struct passed_pointer *pointer_behind(const struct runtime *rt, uint64_t address)
{
    const struct passed_pointer *best = NULL;
    for (const struct passed_pointer *p = rt->pointers; p != rt->pointers + rt->pointer_count; p++)
        if (p->value <= address && (address - p->value) >> 32 == 0 &&
            (!best || p->value > best->value))
            best = p;
    return best;
}

/* A type does not tell a reference from a pointer, so this looks where the kernel is declared. */
static bool is_declared_reference(struct runtime *rt, const char *name)
{
    const struct ptx_insn *first = sim_running_function(rt->sim)->insns;
    const char *text = places_text(rt->places, (struct source_line){first->file, first->line});
    while (text && *(text += strcspn(text, "&{")) == '&') {
        text += 1 + strspn(text + 1, " ");
        if (text_starts_with(text, name) && strchr(" ,)", text[strlen(name)]))
            return true;
    }
    return false;
}

/* False if the pointer has been found at fault already. */
static bool explain_wild(struct runtime *rt, struct finding *finding)
{
    uint64_t address = sim_last_stop(rt->sim)->address;
    const struct passed_pointer *pointer = pointer_behind(rt, address);
    char byte;
    bool is_host = runtime_read(rt, pointer && pointer->value ? pointer->value : address, &byte, 1);
    if (pointer && !area_at(rt, pointer->value) &&
        !runtime_add_blame(rt, blame_host_pointer(pointer->value)))
        return false;
    if (!is_host && pointer && !area_at(rt, pointer->value)) {
        move_to_host(
            rt, finding, rt->site, FINDING_HOST_POINTER,
            pointer->value
                ? say(rt->arena, "the kernel's `%s` is given a pointer to nothing", pointer->name)
                : say(rt->arena, "the kernel's `%s` is given a null pointer", pointer->name));
        finding->advice = say_text("Allocate it with cudaMalloc before the launch. A function that "
                                   "does so for its caller needs the pointer's address.");
    }
    if (!is_host)
        return true;
    bool is_passed = pointer && pointer->value;
    finding->message = say_text("the kernel uses it here");
    move_to_host(rt, finding, rt->site, FINDING_HOST_POINTER,
                 is_passed ? say(rt->arena, "the kernel's `%s` is given a pointer to host memory",
                                 pointer->name)
                           : say_text("this launch follows a pointer to host memory"));
    finding->cause = CAUSE_NONE;
    finding->detail =
        say_text("A kernel cannot reach the host's own variables, or what `malloc` or "
                 "`new` gave. It is aborted, and every later CUDA call fails.");
    if (area_of_shadow(rt, address))
        finding->advice = say_text("A __device__ or __constant__ variable has no address in host "
                                   "code. Use it by name in the kernel, or pass what "
                                   "cudaGetSymbolAddress gives.");
    else if (is_passed && is_declared_reference(rt, pointer->name))
        finding->advice = say_text(
            "A reference is a pointer too, to the host's own variable. Take this parameter by "
            "value or, if the kernel is to change it, as a pointer from cudaMalloc.");
    else if (is_passed)
        finding->advice = say_text("Allocate a copy with cudaMalloc, fill it with cudaMemcpy, and "
                                   "pass the pointer to that.");
    else
        finding->advice = say_text("Copying a struct or an array of pointers does not copy what "
                                   "they point to. Give each its own cudaMalloc, and store those "
                                   "pointers in the device's copy.");
    return true;
}

static void explain_freed(struct runtime *rt, struct finding *finding, const struct area *area)
{
    const char *what = finding->message;
    unsigned line = finding->line;
    move_to_host(rt, finding, rt->site, FINDING_FREED,
                 say_text("this launch uses memory that has been freed"));
    area_relate(rt, finding, area);
    finding->detail = say(rt->arena, "On line %1$u, %2$s.", line, what);
    finding->advice = area_advise_on_freed(rt, area, finding->advice);
}

static const char *tell_fill(struct runtime *rt, const struct area *area)
{
    return say(rt->arena, "this fills only %1$" PRIu64 " of the buffer's %2$" PRIu64 " bytes",
               area->filled_bytes, area->bytes);
}

static void explain_never_set(struct runtime *rt, struct finding *finding, const struct area *area)
{
    const struct value_type *type = sim_region(rt->sim, area->region)->element;
    bool is_past_fill =
        !area->pitch && area->fill_count == 1 && area->filled_at &&
        (!type || ((uint64_t)finding->index + 1) * type->bytes > area->filled_bytes);
    const char *fills = tell_fill(rt, area);
    finding->detail = say_text("Newly allocated memory is not cleared: it holds whatever was there "
                               "before, although that is often zero.");
    finding->advice = say_text("Before the launch, copy its input in with cudaMemcpy, or clear it "
                               "with cudaMemset.");
    if (area->pitch && area->fill_count == 1 && area->filled_at && type && type->bytes > 1 &&
        area->filled_bytes * type->bytes ==
            (area->unpadded_bytes ? area->unpadded_bytes : area->bytes)) {
        move_to_host(rt, finding, area->filled_at, FINDING_COPY, fills);
        finding->cause = CAUSE_TOO_FEW_BYTES;
        finding->advice =
            say(rt->arena, "The width is in bytes: multiply the number of columns by `sizeof(%s)`.",
                type->name);
    } else if (is_past_fill && is_size_slip(rt, area, area->filled_bytes)) {
        move_to_host(rt, finding, area->filled_at, FINDING_COPY, fills);
        finding->cause = CAUSE_TOO_FEW_BYTES;
        finding->advice = advise_on_size_slip(rt, area, area->filled_bytes);
    } else if (area->emptied_at && !area->fill_count) {
        move_to_host(rt, finding, area->emptied_at, FINDING_UNINITIALIZED,
                     say_text("this copies device memory that nothing has written"));
        finding->cause = CAUSE_UNSET_COPIED;
        finding->advice = say_text("If this copy is to bring the kernel its input, swap its two "
                                   "pointers and say cudaMemcpyHostToDevice.");
    } else if (is_past_fill) {
        runtime_relate(rt, finding, area->filled_at, fills);
        finding->advice = say_text("Check the size there, which is in bytes, and the index here.");
    } else {
        area_relate(rt, finding, area);
    }
}

/* The name of the launch's integer argument that has this value, or NULL. */
static const char *argument_equal_to(const struct runtime *rt, uint64_t value)
{
    const struct ptx_function *function = sim_running_function(rt->sim);
    for (size_t i = 0; i < function->param_count; i++) {
        const struct value_type *type = function->params[i].type;
        if (type && type->field_count == 1 && type->bytes == function->params[i].bytes &&
            type->fields->number != NUMBER_POINTER && !number_is_real(type->fields->number) &&
            number_read(type->fields->number, rt->launch.parameters[i]) == (long double)value)
            return function->params[i].name;
    }
    return NULL;
}

/* If bytes and elements are mixed up, the kernel's test of its index is not at fault. */
static void explain_overrun(struct runtime *rt, struct finding *finding, struct area *area)
{
    const struct value_type *type = sim_region(rt->sim, area->region)->element;
    const char *count =
        type && type->bytes > 1 && finding->index > 0 ? argument_equal_to(rt, area->bytes) : NULL;
    if (count || !finding->related)
        area_relate(rt, finding, area);
    else if (finding->index > 0 &&
             (finding->cause == CAUSE_PAST_BUFFER || finding->cause == CAUSE_STORE_PAST_BUFFER))
        finding->advice = text_sentences(rt->arena, finding->advice,
                                         say_text("If the condition is right, check the size that "
                                                  "was allocated."));
    if (area->pitch && type && type->bytes > 1 && argument_equal_to(rt, area->pitch))
        finding->advice = text_sentences(
            rt->arena,
            say_text("A pitch is in bytes, so row `y` starts at `(char *)data + y * pitch`."),
            finding->advice);
    if (!count)
        return;
    finding->detail = say(rt->arena,
                          "The kernel's `%1$s` is %2$" PRIu64
                          ", which is the buffer's size in bytes, not in elements.",
                          count, area->bytes);
    finding->advice = say(rt->arena,
                          "Give the kernel the number of elements, and allocate that number times "
                          "`sizeof(%s)` bytes.",
                          type->name);
    area->refused_bytes = area->bytes * type->bytes; /* a copy of them all is the same mistake */
}

/* A lesson's launch is not the student's to change, but this one is. */
static bool lacks_dynamic_shared(const struct runtime *rt, const struct finding *finding)
{
    const struct region *region = finding->region ? sim_region(rt->sim, finding->region) : NULL;
    return finding->code == FINDING_OUT_OF_BOUNDS && region && region->variable &&
           region->variable->is_dynamic &&
           (!rt->launch.shape.shared_bytes || finding->cause == CAUSE_WIDE_ELEMENTS);
}

static void explain_dynamic_shared(struct runtime *rt, struct finding *finding)
{
    runtime_relate(rt, finding, rt->site, say_text("this launch sets the array's size"));
    finding->advice = say_text("Give the size in bytes as the launch's third value, as in "
                               "`<<<blocks, threads, threads * sizeof(float)>>>`.");
}

/* A function of C++ that has no body is the program's own, and nvcc's assembler would miss it. */
static void explain_unsupported(struct runtime *rt, struct finding *finding)
{
    const struct ptx_insn *insn =
        finding->site == PTX_NONE ? NULL : sim_site(rt->sim, finding->site).insn;
    const struct ptx_function *callee =
        insn && insn->call && insn->source_count && insn->sources->kind == PTX_FUNCTION
            ? &rt->ptx->functions[insn->sources->index]
            : NULL;
    finding->advice = say_text(advice_on_our_limit);
    if (callee && text_equal(callee->name, "malloc_past_64_MiB")) { /* of assets/heap.ptx */
        finding->message = say_text("the simulator gives kernels only 64 MiB from `malloc` and "
                                    "`new`, and none of it twice");
        finding->detail = NULL;
    }
    if (!callee || callee->insn_count || !text_starts_with(callee->name, "_Z") ||
        islower((unsigned char)callee->name[2])) /* an operator, such as `new` */
        return;
    finding->code = FINDING_COMPILE;
    finding->message = say(rt->arena, "none of the files defines `%s`",
                           kernel_plain_name(rt->arena, callee->name));
    finding->advice = say_text("Name the .cu file that defines it too, and check that the "
                               "definition has the same parameters.");
}

void kernel_check_pitch(struct runtime *rt, struct area *area, const struct spans *used)
{
    if (!area->is_copied_by_rows || used->count != 1 || used->items->start ||
        used->items->end != area->unpadded_bytes)
        return;
    struct finding *finding =
        runtime_report(rt, FINDING_OUT_OF_BOUNDS, CAUSE_NONE,
                       say_text("this launch uses pitched memory as if its rows had no padding"));
    area_relate(rt, finding, area);
    finding->advice = say_text("Give the kernel the pitch, which is in bytes. Row `y` starts at "
                               "`(char *)data + y * pitch`.");
    rt->lost_work = true;
}

/* A variable starts as zeros, so what a short copy leaves out is not unset, only wrong. */
void kernel_check_fill(struct runtime *rt, const struct area *area, const struct spans *read)
{
    const struct region *region = sim_region(rt->sim, area->region);
    if (area->kind != AREA_VARIABLE || region->variable->initial || area->fill_count != 1 ||
        !area->filled_at || !is_size_slip(rt, area, area->filled_bytes) ||
        !spans_find(read, area->filled_bytes, area->bytes))
        return;
    const char *rest = (char *)sim_buffer_data(rt->sim, area->region) + area->filled_bytes;
    if (!is_all_zeros(rest, area->bytes - area->filled_bytes))
        return;
    struct finding finding = {FINDING_COPY, SEVERITY_ERROR, CAUSE_TOO_FEW_BYTES,
                              .message = tell_fill(rt, area),
                              .advice = advise_on_size_slip(rt, area, area->filled_bytes)};
    /* The zeros may be meant, unless the size is just the number of elements. */
    if (area->filled_bytes * region->element->bytes != area->bytes)
        finding.severity = SEVERITY_WARNING;
    places_put(rt->places, &finding, places_line(rt->places, area->filled_at));
    runtime_relate(rt, &finding, rt->site, say_text("this launch reads on past what was copied"));
    runtime_keep(rt, &finding);
}

bool kernel_finding_complete(struct runtime *rt, struct finding *finding)
{
    struct area *area =
        finding->region ? area_at(rt, sim_region(rt->sim, finding->region)->address) : NULL;
    bool is_of_value = finding->code == FINDING_UNINITIALIZED || finding->code == FINDING_ASSERTION;
    const struct kernel *kernel = is_of_value ? kernel_of_site(rt, finding->site) : NULL;
    if (kernel && (rt->lost_work || (finding->cause == CAUSE_UNSET_GLOBAL ? kernel->has_global_race
                                                                          : kernel->has_race)))
        return false;
    if (area && (area->refused_bytes || area->was_overrun) &&
        finding->code == FINDING_OUT_OF_BOUNDS && !area->freed_at)
        return false;
    if (area && finding->cause == CAUSE_FREED_BUFFER && !runtime_add_blame(rt, blame_freed(area)))
        return false;
    give_files(rt, finding);
    if (finding->cause == CAUSE_WILD_ADDRESS || finding->cause == CAUSE_NULL_POINTER)
        return explain_wild(rt, finding);
    if (area && finding->cause == CAUSE_FREED_BUFFER)
        explain_freed(rt, finding, area);
    else if (area && finding->cause == CAUSE_UNSET_GLOBAL)
        explain_never_set(rt, finding, area);
    else if (area && !area->shadow && finding->code == FINDING_OUT_OF_BOUNDS)
        explain_overrun(rt, finding, area);
    else if (lacks_dynamic_shared(rt, finding))
        explain_dynamic_shared(rt, finding);
    else if (finding->code == FINDING_UNSUPPORTED)
        explain_unsupported(rt, finding);
    return true;
}

static bool is_of_order(const struct finding *finding)
{
    return finding->code == FINDING_RACE || finding->code == FINDING_BARRIER ||
           finding->code == FINDING_SHUFFLE;
}

void kernel_findings_keep(struct runtime *rt, struct kernel *kernel,
                          const struct finding_list *findings)
{
    /* Threads that skip a barrier race on their way to being noticed, and after it. */
    const struct finding *barrier = finding_find(findings, FINDING_BARRIER, SEVERITY_ERROR);
    bool has_error = kernel->has_race || finding_first_error(findings);
    for (size_t i = 0; i < findings->count; i++) {
        struct finding finding = findings->items[i];
        bool is_error = finding.severity == SEVERITY_ERROR;
        if (finding.severity == SEVERITY_WARNING && has_error)
            continue;
        if (is_error && is_of_order(&finding)) {
            if (kernel->has_race)
                continue;
            finding = barrier ? *barrier : finding;
            kernel->has_race = true;
            kernel->has_global_race =
                !finding.region || sim_region(rt->sim, finding.region)->space != PTX_SHARED;
        }
        if (kernel_finding_complete(rt, &finding))
            runtime_keep(rt, &finding);
    }
}
