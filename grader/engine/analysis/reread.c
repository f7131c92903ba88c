#include "engine/analysis/reread.h"

/* An atomic load, or the likes of atomicAdd(p, 0). */
static bool only_reads(const struct access_event *event)
{
    enum ptx_mode mode = event->insn->mode;
    return event->kind == ACCESS_LOAD ||
           ((mode == PTX_MODE_ADD || mode == PTX_MODE_OR || mode == PTX_MODE_MAX) &&
            !event->values[0][first_lane(event->at.lanes)]) ||
           (mode == PTX_MODE_CAS && event->values[0][first_lane(event->at.lanes)] ==
                                        event->values[1][first_lane(event->at.lanes)]);
}

static struct finding *describe_reread(const struct rereads *rereads,
                                       const struct access_event *event, int64_t offset)
{
    struct analysis_context aside = *rereads->context;
    struct arena *arena = aside.arena;
    unsigned line = site_line(aside.sim, rereads->update.site);
    aside.findings = (struct finding_list){0};
    struct finding *finding = context_report(
        &aside, FINDING_RACE, SEVERITY_ERROR, event->at.site,
        say(arena, "%1$s reads %2$s again, but other blocks may have changed it in the meantime",
            name_first_thread(&aside, &event->at),
            name_element(&aside, event->region, offset, event->element_bytes)));
    finding->cause = CAUSE_REREAD_COUNTER;
    involve_place(&aside, finding, THREAD_READS, &event->at);
    involve_element(&aside, finding, event->region, offset, event->element_bytes);
    finding->detail = say(arena,
                          "Several blocks can finish the atomic on line %u before any of them "
                          "reads here, and then they all see the same value.",
                          line);
    finding->advice = say(arena,
                          "Use the value that the atomic on line %u returns: it is the one from "
                          "just before this thread's own change.",
                          line);
    return finding;
}

static void look_for_reread(void *self, const struct access_event *event)
{
    struct rereads *rereads = self;
    if (!(event->insn->flags & PTX_STRONG) || event->region->space != PTX_GLOBAL ||
        event->kind == ACCESS_STORE || rereads->first)
        return;
    const struct sim *sim = rereads->context->sim;
    uint64_t address = event->addresses[first_lane(event->at.lanes)];
    if (!only_reads(event)) {
        rereads->update.address = address;
        rereads->update.site = event->at.site;
        return;
    }
    /* A read in a loop of its own waits for the other blocks, and expects them to come between. */
    if (address == rereads->update.address && context_grid_blocks(rereads->context) > 1 &&
        site_loop(sim, event->at.site) == site_loop(sim, rereads->update.site) &&
        site_order(sim, rereads->update.site, event->at.site).leads_to)
        rereads->first =
            describe_reread(rereads, event, (int64_t)(address - event->region->address));
}

static void forget_update(void *self, uint32_t block)
{
    (void)block;
    ((struct rereads *)self)->update.address = 0;
}

struct listener rereads_listener(struct rereads *rereads)
{
    return (struct listener){rereads, .on_block = forget_update, .on_access = look_for_reread};
}

void reread_blame(struct arena *arena, const struct finding *reread, const struct finding *seen,
                  struct finding_list *out)
{
    struct finding *finding = finding_copy(arena, out, reread);
    finding->severity = seen->severity;
    finding->related_line = seen->line;
    finding->related = say(arena, "in that order, %s", seen->message);
    if (seen->severity != SEVERITY_ERROR)
        finding_add_detail(arena, finding,
                           say_text("They only repeat one another's work, so this passes."));
}
