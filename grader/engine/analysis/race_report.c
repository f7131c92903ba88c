/* race_report.c: tells a race as a story: both accesses, why nothing orders them, what to change.
 */
#include "engine/analysis/race.h"

struct telling {
    struct analysis_context *context;
    const struct race *race;
    const struct race_clues *clues;
    const char *element;
    bool same_block;
};

static const char *who(const struct telling *telling, const struct race_access *access)
{
    if (telling->same_block)
        return name_thread_in_block(telling->context, access->thread);
    return name_thread(telling->context, access->moment.block, access->thread);
}

static const char *tell_access(const struct telling *telling, const struct race_access *access,
                               bool same_line)
{
    struct arena *arena = telling->context->arena;
    const char *thread = who(telling, access), *element = telling->element;
    if (access->kind == ACCESS_LOAD)
        return same_line ? say(arena, "%1$s reads %2$s on this same line", thread, element)
                         : say(arena, "%1$s reads %2$s here", thread, element);
    if (access->kind == ACCESS_STORE)
        return same_line ? say(arena, "%1$s writes %2$s on this same line", thread, element)
                         : say(arena, "%1$s writes %2$s here", thread, element);
    return same_line ? say(arena, "%1$s atomically updates %2$s on this same line", thread, element)
                     : say(arena, "%1$s atomically updates %2$s here", thread, element);
}

static uint32_t flags_of(const struct telling *telling, const struct race_access *access)
{
    return sim_site(telling->context->sim, access->site).insn->flags;
}

static bool is_volatile(const struct telling *telling)
{
    const struct race *race = telling->race;
    return (flags_of(telling, &race->earlier) | flags_of(telling, &race->later)) & PTX_VOLATILE;
}

/* Whether a step of the student's own has run, and stands between two sites. */
static bool lies_between(const struct telling *telling, const struct clue *step, uint32_t first,
                         uint32_t second)
{
    const struct sim *sim = telling->context->sim;
    return step->tick && !site_in_library(sim, step->site) &&
           site_order(sim, first, step->site).leads_to &&
           site_order(sim, step->site, second).leads_to;
}

static bool in_one_warp(const struct telling *telling)
{
    const struct race *race = telling->race;
    return telling->same_block &&
           race->earlier.thread / WARP_SIZE == race->later.thread / WARP_SIZE;
}

static void explain_unordered(const struct telling *telling, struct finding *finding)
{
    if (!telling->same_block)
        finding->detail = say_text("They are in different blocks. Blocks run in any order, and a "
                                   "barrier does not span blocks.");
    else if (in_one_warp(telling))
        finding->detail = say_text("No barrier comes between the two. Sharing a warp does not "
                                   "order them: its lanes are not in lockstep.");
    else
        finding->detail = say_text("No barrier comes between the two, and warps run in any order.");
    if (is_volatile(telling))
        finding_add_detail(
            telling->context->arena, finding,
            say_text("`volatile` keeps a value out of registers, but makes no thread wait."));
}

static struct finding *report(const struct telling *telling, const struct race_access *main,
                              const struct race_access *other, const char *message)
{
    struct analysis_context *context = telling->context;
    const struct race *race = telling->race;
    struct finding *finding = context_report(
        context, FINDING_RACE, race->kind == RACE_UNORDERED ? SEVERITY_ERROR : SEVERITY_WARNING,
        main->site, message);
    involve_thread(context, finding, action_of_access(main->kind), main->site, main->thread,
                   main->moment);
    involve_thread(context, finding, action_of_access(other->kind), other->site, other->thread,
                   other->moment);
    involve_element(context, finding, race->region, (int64_t)race->offset, race->bytes);
    finding->related_line = site_line(context->sim, other->site);
    finding->related = tell_access(telling, other, finding->related_line == finding->line);
    explain_unordered(telling, finding);
    return finding;
}

static void advise_on_writes(const struct telling *telling, bool one_line, struct finding *finding)
{
    struct analysis_context *context = telling->context;
    if (!telling->same_block && telling->race->earlier.kind != telling->race->later.kind) {
        finding->cause = CAUSE_WRITES_ACROSS_BLOCKS;
        finding->advice =
            say_text("The plain store can wipe out what other blocks have added. If it sets a "
                     "starting value, do that before the launch, and not in the kernel.");
    } else if (!telling->same_block) {
        finding->cause = CAUSE_WRITES_ACROSS_BLOCKS;
        finding->advice =
            say(context->arena,
                "Keep each block to its own elements of %s, with an index that depends on "
                "blockIdx. If several have to update this one, use an atomic such as atomicAdd.",
                quote_region(context, telling->race->region));
    } else if (!one_line) {
        finding->cause = CAUSE_WRITES_ON_TWO_LINES;
        finding->advice =
            say_text("If one write is meant to come first, make the block wait between the two. "
                     "Otherwise give each thread a slot of its own.");
    } else {
        finding->cause = CAUSE_WRITES_ON_ONE_LINE;
        finding->advice =
            say(context->arena,
                "Decide which one thread should write %s, and let only that thread do it. If each "
                "thread has something to add, give each a slot of its own, or use an atomic such "
                "as atomicAdd.",
                telling->element);
    }
}

static void report_two_writes(const struct telling *telling)
{
    struct arena *arena = telling->context->arena;
    const struct race *race = telling->race;
    const char *first = who(telling, &race->earlier), *second = who(telling, &race->later);
    struct finding *finding =
        report(telling, &race->later, &race->earlier,
               race->kind == RACE_SAME_VALUE
                   ? say(arena, "%1$s and %2$s both write the same value to %3$s", first, second,
                         telling->element)
                   : say(arena, "%1$s and %2$s both write %3$s", first, second, telling->element));
    bool one_line = finding->related_line == finding->line;
    if (one_line) {
        finding->related_line = 0;
        finding->related = NULL;
    }
    if (race->kind == RACE_SAME_VALUE) {
        finding->cause = CAUSE_SAME_VALUE_WRITES;
        finding->detail =
            say_text("The result is the same whichever write lands last, so this passes.");
        finding->advice =
            say_text("If both always write it, one thread is enough: pick it with an `if`. For a "
                     "flag that any thread may set, use an atomic such as atomicExch.");
        return;
    }
    if (race->earlier.kind != race->later.kind)
        finding_add_detail(arena, finding,
                           say_text("An atomic is safe only against other atomics."));
    finding_add_detail(arena, finding,
                       say_text("Only one of the two values survives, and nothing says which."));
    advise_on_writes(telling, one_line, finding);
}

/* The read and the write are one statement, as in s[t] += s[t + stride]. */
static void report_one_statement(const struct telling *telling, const struct race_access *read,
                                 const struct race_access *write)
{
    struct analysis_context *context = telling->context;
    const struct ptx_loop *loop = site_loop(context->sim, read->site);
    const char *reader = who(telling, read), *writer = who(telling, write);
    if (!loop || loop->has_barrier || (in_one_warp(telling) && read == &telling->race->earlier)) {
        struct finding *finding =
            report(telling, read, write,
                   say(context->arena, "%1$s reads %2$s while %3$s may be overwriting it", reader,
                       telling->element, writer));
        finding->cause = CAUSE_READ_WRITE_ON_ONE_LINE;
        finding->advice =
            say_text("No thread may write an element while another reads it. Write to another "
                     "array, or have every thread read first, wait at a barrier, and then write.");
        return;
    }
    struct finding *finding =
        report(telling, read, write,
               say(context->arena, "%1$s may read %2$s before %3$s has finished with it", reader,
                   telling->element, writer));
    finding->cause = CAUSE_LOOP_WITHOUT_BARRIER;
    finding->advice =
        say(context->arena,
            "Each round of the loop on line %u needs the round before it to be finished, but the "
            "loop holds no barrier. (If you wrote one, check that it is inside the loop's braces.)",
            loop->line);
}

/* The loop in which one access comes after the last wait, and the other before it in the next lap;
 * or NULL. */
static const struct ptx_loop *loop_between(const struct telling *telling,
                                           const struct race_access *this_lap,
                                           const struct race_access *next_lap, uint32_t *wait)
{
    const struct sim *sim = telling->context->sim;
    const struct clue *syncwarp = &telling->clues->running->syncwarps[this_lap->thread / WARP_SIZE];
    *wait =
        in_one_warp(telling) && syncwarp->tick ? syncwarp->site : telling->clues->running->barrier;
    if (!telling->same_block || *wait == PTX_NONE)
        return NULL;
    struct site_order before = site_order(sim, next_lap->site, *wait);
    bool around = before.leads_to && site_order(sim, *wait, this_lap->site).leads_to &&
                  site_order(sim, next_lap->site, this_lap->site).loop;
    return around ? before.loop : NULL;
}

/* A loop waits between its two halves, but not between one lap and the next. */
static bool report_across_laps(const struct telling *telling, const struct race_access *read,
                               const struct race_access *write)
{
    struct analysis_context *context = telling->context;
    uint32_t wait;
    const struct ptx_loop *refill = loop_between(telling, read, write, &wait);
    const struct ptx_loop *loop = refill ? refill : loop_between(telling, write, read, &wait);
    if (!loop)
        return false;
    const char *reader = who(telling, read), *writer = who(telling, write);
    struct finding *finding =
        refill ? report(telling, write, read,
                        say(context->arena, "%1$s may overwrite %2$s before %3$s has read it",
                            writer, telling->element, reader))
               : report(telling, read, write,
                        say(context->arena, "%1$s may read %2$s before %3$s has written it", reader,
                            telling->element, writer));
    finding->cause = refill ? CAUSE_EARLY_REFILL : CAUSE_READ_BEFORE_WRITE;
    finding_add_detail(
        context->arena, finding,
        say(context->arena,
            "The wait on line %1$u orders the two within a round of the loop on line %2$u, but a "
            "fast thread can start the next round while a slow one is still in this one.",
            site_line(context->sim, wait), loop->line));
    finding->advice = say(context->arena,
                          "Make the threads wait a second time in each round: after line %u, at "
                          "the end of the loop's body.",
                          finding->related_line);
    return true;
}

static void report_read_and_write(const struct telling *telling, const struct race_access *read,
                                  const struct race_access *write)
{
    struct analysis_context *context = telling->context;
    unsigned read_line = site_line(context->sim, read->site);
    unsigned write_line = site_line(context->sim, write->site);
    if (read_line != write_line && report_across_laps(telling, read, write))
        return;
    if (read_line == write_line && telling->same_block) {
        report_one_statement(telling, read, write);
        return;
    }
    /* With no barrier between them, the source shows which was meant to come first. */
    struct site_order order = site_order(context->sim, read->site, write->site);
    const struct ptx_loop *loop = site_loop(context->sim, read->site);
    bool read_first = order.leads_to;
    if (order.in_same_loop && loop && in_one_warp(telling))
        read_first = read == &telling->race->earlier;
    struct finding *finding;
    if (read_first)
        finding = report(telling, write, read,
                         say(context->arena, "%1$s may overwrite %2$s before %3$s has read it",
                             who(telling, write), telling->element, who(telling, read)));
    else
        finding = report(telling, read, write,
                         say(context->arena, "%1$s may read %2$s before %3$s has written it",
                             who(telling, read), telling->element, who(telling, write)));
    if (telling->same_block) {
        finding->cause = read_first ? CAUSE_WRITE_BEFORE_READ : CAUSE_READ_BEFORE_WRITE;
        finding->advice = say(context->arena,
                              "Every thread has to be done with line %1$u before any goes on to "
                              "line %2$u: make them wait for one another in between.",
                              finding->related_line, finding->line);
    } else {
        finding->cause = CAUSE_READ_WRITE_ACROSS_BLOCKS;
        finding->advice =
            say_text("Keep each block to its own part of the memory, or write to another array. "
                     "What one block needs from another can wait for the next launch.");
    }
}

static void report_unacquired(const struct telling *telling)
{
    struct arena *arena = telling->context->arena;
    const struct race *race = telling->race;
    struct finding *finding =
        report(telling, &race->later, &race->earlier,
               say(arena, "%1$s takes %2$s over from %3$s with no __threadfence() on its own side",
                   who(telling, &race->later), telling->element, who(telling, &race->earlier)));
    finding->cause = CAUSE_MISSING_ACQUIRE;
    finding->detail = say_text(
        "A handover needs a fence on both sides: before the atomic that signals, and after the "
        "atomic that sees the signal. Without the second, this thread may see an old value. "
        "NVIDIA's own examples leave it out too, so this passes.");
    finding->advice =
        say_text("Call __threadfence() after the atomic that sees the signal and before this line, "
                 "or give that atomic acquire order.");
}

/* The earlier thread went on to set a flag, which the later one's block has seen. */
static bool advise_on_handover(const struct telling *telling, struct finding *finding)
{
    struct analysis_context *context = telling->context;
    const struct race_access *earlier = &telling->race->earlier;
    uint32_t read_site;
    const struct clue *flag =
        race_clues_flag(telling->clues, earlier->thread / WARP_SIZE, earlier->moment, &read_site);
    /* No fence helps an access that is itself the atomic that would see the signal. */
    if (!flag || read_site == telling->race->later.site ||
        site_in_library(context->sim, earlier->site) ||
        (telling->same_block && !site_loop(context->sim, read_site)))
        return false;
    unsigned line = site_line(context->sim, flag->site);
    finding->cause = CAUSE_MISSING_RELEASE;
    finding_add_detail(
        context->arena, finding,
        say(context->arena, "The atomic on line %u does not order other memory by itself.", line));
    const struct clue *narrow = &telling->clues->block_fence;
    if (!telling->same_block && lies_between(telling, narrow, earlier->site, flag->site))
        finding_add_detail(context->arena, finding,
                           say(context->arena, "The fence on line %u holds only within its block.",
                               site_line(context->sim, narrow->site)));
    finding->advice = say(context->arena,
                          "To hand %1$s over, finish with it and call __threadfence() before the "
                          "atomic on line %2$u. Call it again after the atomic that sees the "
                          "signal, on line %3$u.",
                          telling->element, line, site_line(context->sim, read_site));
    return true;
}

/* The reader has drawn a ticket, but goes on although the writer's block has yet to. */
static bool advise_on_early_reader(const struct telling *telling, struct finding *finding)
{
    const struct race *race = telling->race;
    const struct race_clues *clues = telling->clues;
    uint32_t block = race->earlier.moment.block;
    if (telling->same_block || race->earlier.kind != ACCESS_LOAD ||
        race->later.kind != ACCESS_STORE || !clues->fence.tick || block >= clues->block_count)
        return false;
    const struct clue *ticket = &clues->atomic_writes[block];
    if (!ticket->tick || ticket->tick > race->earlier.moment.tick ||
        !site_order(telling->context->sim, race->later.site, ticket->site).leads_to)
        return false;
    finding->advice = say(telling->context->arena,
                          "This block goes on from the atomic on line %u before the other has come "
                          "to it. Check the test that decides which block may go on.",
                          site_line(telling->context->sim, ticket->site));
    return true;
}

static bool advise_on_update(const struct telling *telling, struct finding *finding)
{
    const struct race *race = telling->race;
    if (!race_clues_one_update(telling->clues, race->earlier.site, race->later.site, race->region))
        return false;
    if (telling->same_block)
        finding->cause = CAUSE_LOST_UPDATE;
    finding->advice = say(
        telling->context->arena,
        "Both threads read %s, change it and write it back, so one update can be lost. Do all "
        "three at once with an atomic such as atomicAdd, or give each thread a slot of its own.",
        telling->element);
    return true;
}

/* A __syncwarp came between the two accesses, but they are in different warps. */
static void advise_on_syncwarp(const struct telling *telling, struct finding *finding)
{
    struct analysis_context *context = telling->context;
    const struct race_access *earlier = &telling->race->earlier;
    const struct clue *wait = &telling->clues->running->syncwarps[earlier->thread / WARP_SIZE];
    bool came_after = wait->tick > earlier->moment.tick;
    if (!telling->same_block || in_one_warp(telling) ||
        !(came_after ? !site_in_library(context->sim, wait->site)
                     : lies_between(telling, wait, telling->race->later.site, earlier->site)))
        return;
    finding_add_detail(context->arena, finding,
                       say(context->arena,
                           "The __syncwarp() on line %u makes only the lanes of one warp wait, and "
                           "these two threads are in different warps.",
                           site_line(context->sim, wait->site)));
    const struct ptx_loop *loop = site_loop(context->sim, wait->site);
    if (!loop || loop != site_order(context->sim, earlier->site, telling->race->later.site).loop ||
        finding->related_line != finding->line)
        return;
    finding->cause = CAUSE_SYNCWARP_ACROSS_WARPS;
    finding->advice = say_text("Use __syncthreads() after every round whose results another warp "
                               "reads. __syncwarp() is enough only once both the writers and the "
                               "readers are in one warp.");
}

/* A fence stands where a barrier is needed. */
static void mention_fence(const struct telling *telling, struct finding *finding)
{
    struct analysis_context *context = telling->context;
    const struct race *race = telling->race;
    const struct clue *fence = &telling->clues->fence;
    if (telling->same_block && fence->tick &&
        (fence->tick > race->earlier.moment.tick
             ? !site_in_library(context->sim, fence->site)
             : lies_between(telling, fence, race->later.site, race->earlier.site)))
        finding_add_detail(context->arena, finding,
                           say(context->arena,
                               "The fence on line %u is no barrier: it makes no thread wait for "
                               "another.",
                               site_line(context->sim, fence->site)));
}

static void report_split_update(const struct telling *telling)
{
    struct arena *arena = telling->context->arena;
    const struct race *race = telling->race;
    struct finding *finding =
        report(telling, &race->later, &race->earlier,
               say(arena, "%1$s and %2$s both update %3$s in two steps, so one update can be lost",
                   who(telling, &race->earlier), who(telling, &race->later), telling->element));
    finding->cause = CAUSE_SPLIT_UPDATE;
    finding->related_line = 0;
    finding->related = NULL;
    finding->detail =
        say_text("Each reads the old value, and then writes a new one that is made from it. The "
                 "write is atomic, but another thread can come between the two steps.");
    finding->advice =
        say_text("Make the whole update one atomic, such as atomicAdd. With atomicCAS, test what "
                 "it returns, and try again until the swap succeeds.");
}

/* The student has used an atomic, so "use an atomic" would not help. */
static bool advise_on_atomic(const struct telling *telling, struct finding *finding)
{
    const struct race *race = telling->race;
    uint32_t first = flags_of(telling, &race->earlier), second = flags_of(telling, &race->later);
    bool has_atomic = race->earlier.kind == ACCESS_ATOMIC || race->later.kind == ACCESS_ATOMIC;
    bool has_load = race->earlier.kind == ACCESS_LOAD || race->later.kind == ACCESS_LOAD;
    const struct sim *sim = telling->context->sim;
    if (first & second & PTX_STRONG) {
        finding->advice = say_text(
            "An atomic with block scope, such as atomicAdd_block, is atomic only among the threads "
            "of one block. Use the one for the whole device, such as atomicAdd.");
    } else if (has_atomic && has_load && !telling->same_block) {
        finding_add_detail(telling->context->arena, finding,
                           say_text("An atomic is safe only against other atomics."));
        finding->advice = say_text(
            "Do without the plain read. An atomic such as atomicAdd reads, changes and writes in "
            "one step, and returns the old value. What needs the final value can wait for the next "
            "launch.");
    } else if (has_atomic && !has_load &&
               site_line(sim, race->earlier.site) == site_line(sim, race->later.site) &&
               site_order(sim, first & PTX_STRONG ? race->earlier.site : race->later.site,
                          first & PTX_STRONG ? race->later.site : race->earlier.site)
                   .leads_to) {
        finding->advice = say_text("An atomic stores its result itself, and returns the old value. "
                                   "Do not store to that element again after it.");
    } else {
        return false;
    }
    return true;
}

void race_report(struct analysis_context *context, const struct race *race,
                 const struct race_clues *clues)
{
    struct telling telling = {
        .context = context,
        .race = race,
        .clues = clues,
        .element = name_element(context, race->region, (int64_t)race->offset, race->bytes),
        .same_block = race->earlier.moment.block == race->later.moment.block};
    if (race->is_split_update) {
        report_split_update(&telling);
        return;
    }
    if (race->kind == RACE_UNACQUIRED)
        report_unacquired(&telling);
    else if (race->earlier.kind == ACCESS_LOAD)
        report_read_and_write(&telling, &race->earlier, &race->later);
    else if (race->later.kind == ACCESS_LOAD)
        report_read_and_write(&telling, &race->later, &race->earlier);
    else
        report_two_writes(&telling);
    struct finding *finding = &context->findings.items[context->findings.count - 1];
    if (race->kind != RACE_UNORDERED || advise_on_handover(&telling, finding) ||
        advise_on_early_reader(&telling, finding) || advise_on_update(&telling, finding) ||
        advise_on_atomic(&telling, finding))
        return;
    mention_fence(&telling, finding);
    advise_on_syncwarp(&telling, finding);
    if (!in_one_warp(&telling) || !is_volatile(&telling))
        return;
    finding->cause = CAUSE_VOLATILE_WARP;
    finding->advice =
        say_text("Counting on a warp's lanes to keep in step has been unsafe since 2017's GPUs. "
                 "Make the lanes wait with __syncwarp() between every read and the next write, and "
                 "between that write and the next read; or pass the values with shuffles.");
}
