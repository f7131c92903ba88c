/* execute.c: the interpreter's inner loop, with operands, arithmetic and branches.
 * Lanes that part at a branch wait at its immediate post-dominator until nothing else in the warp
 * can run, and then go on with whoever has come. */
#include "engine/sim/operand.h"
#include "engine/sim/provenance.h"

static uint64_t special_value(const struct turn *turn, enum ptx_special special, uint32_t lane)
{
    const struct sim *sim = turn->sim;
    uint32_t own = 1u << lane, below = own - 1;
    switch (special) {
    case PTX_LANEID:
        return lane;
    case PTX_WARPID:
        return turn->warp->index;
    case PTX_LANEMASK_EQ:
        return own;
    case PTX_LANEMASK_LT:
        return below;
    case PTX_LANEMASK_LE:
        return below | own;
    case PTX_LANEMASK_GT:
        return ~(below | own);
    case PTX_LANEMASK_GE:
        return ~below;
    case PTX_DYNAMIC_SMEM_SIZE:
        return sim->launch.shape.shared_bytes;
    case PTX_WORKSPACE_HIGH:
        return sim->launch.workspace >> 32;
    case PTX_WORKSPACE_LOW:
        return (uint32_t)sim->launch.workspace;
    default:
        return sim->work; /* the clock, which must be the same on every run */
    }
}

const uint64_t *operand_varying_row(const struct turn *turn, const struct ptx_operand *operand,
                                    uint64_t scratch[WARP_SIZE])
{
    if (operand->kind == PTX_VARIABLE) {
        const struct frame *frame = turn->frame;
        uint32_t local = operand->index - frame->function->first_local;
        if (local >= frame->function->local_count)
            return row_fill(scratch, 0);
        return row_fill(scratch,
                        turn->sim->regions[frame->first_region + local]->address + operand->value);
    }
    if (operand->index <= PTX_TID_Z)
        return turn->warp->thread_index[operand->index - PTX_TID_X];
    if (operand->index <= PTX_NCTAID_Z)
        return turn->warp->block->rows[operand->index - PTX_NTID_X];
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        scratch[lane] = special_value(turn, operand->index, lane);
    return scratch;
}

tag_t register_unset(const struct turn *turn, uint32_t index, uint32_t lane)
{
    if (turn->sim->worker)
        turn->sim->hooks->note_unset_register(turn->sim);
    return provenance_undefined(turn, lane, NODE_UNSET_REGISTER, index, 0);
}

bool operand_steers(const struct turn *turn, const struct ptx_operand *operand,
                    enum stop_kind if_undefined)
{
    FOR_LANES (lane, operand_marked(turn, operand)) {
        tag_t tag = operand_tag(turn, operand, lane);
        turn->sim->data_steered |= tag_is_derived(tag);
        if ((tag & TAG_UNDEFINED) && !turn->sim->module->options.optimized) {
            machine_stop(turn, if_undefined, 1u << lane)->tag = tag;
            return false;
        }
    }
    return true;
}

void strand_add(struct warp *warp, const struct strand *strand)
{
    assert(strand->lanes && warp->strand_count < WARP_SIZE);
    warp->strands[warp->strand_count++] = *strand;
}

static void strand_remove(struct warp *warp, struct strand *strand)
{
    *strand = warp->strands[--warp->strand_count];
}

struct strand *strand_split(struct warp *warp, struct strand *strand, uint32_t lanes)
{
    assert(lanes && lanes != strand->lanes && !(lanes & ~strand->lanes));
    strand_add(warp, strand);
    struct strand *rest = &warp->strands[warp->strand_count - 1];
    rest->lanes &= ~lanes;
    strand->lanes = lanes;
    return rest;
}

/* There is one join for each site within each outer join, so equal pointers mean the same nest. */
static struct join *join_at(struct sim *sim, struct join *outer, uint32_t site)
{
    if (site == outer->site || site == PTX_NONE)
        return outer;
    for (struct join *join = outer->first_inner; join; join = join->next_inner)
        if (join->site == site)
            return join;
    struct join *join = ARENA_NEW(sim->arena, struct join);
    *join = (struct join){
        .site = site, .depth = outer->depth + 1, .outer = outer, .next_inner = outer->first_inner};
    outer->first_inner = join;
    return join;
}

struct strand *strand_diverge(struct sim *sim, struct warp *warp, struct strand *strand,
                              uint32_t lanes, uint32_t join_pc)
{
    const struct frame *frame = strand->frame;
    uint32_t site = PTX_NONE;
    if (join_pc != PTX_NONE)
        site = frame->first_site + join_pc;
    else if (frame->caller)
        site = frame->caller->first_site + frame->call_pc + 1;
    strand->join = join_at(sim, strand->join, site);
    return strand_split(warp, strand, lanes);
}

void strands_merge(struct warp *warp)
{
    for (size_t i = 0; i < warp->strand_count; i++) {
        struct strand *kept = &warp->strands[i];
        for (size_t k = warp->strand_count - 1; k > i; k--) {
            struct strand *other = &warp->strands[k];
            if (other->frame == kept->frame && other->pc == kept->pc && other->join == kept->join &&
                other->state == kept->state) {
                kept->lanes |= other->lanes;
                strand_remove(warp, other);
            }
        }
    }
}

bool strands_leave_join(struct warp *warp)
{
    strands_merge(warp);
    struct strand *innermost = NULL;
    for (size_t i = 0; i < warp->strand_count; i++) {
        struct strand *strand = &warp->strands[i];
        if (strand->state == STRAND_AT_JOIN &&
            (!innermost || strand->join->depth > innermost->join->depth))
            innermost = strand;
    }
    if (!innermost)
        return false;
    assert(innermost->join->site == innermost->frame->first_site + innermost->pc);
    innermost->join = innermost->join->outer;
    innermost->state = STRAND_READY;
    return true;
}

/* Writes the results of the lanes whose operands are tagged. */
static void write_tagged(const struct turn *turn, const struct alu_rows *rows, uint32_t lanes)
{
    const struct ptx_insn *insn = turn->insn;
    struct tracker tracker = tracker_begin(turn, insn->type);
    struct tagged sources[PTX_MOST_SOURCES] = {0};
    bool took_data = false;
    turn->sim->work += lane_count(lanes) / 2;
    FOR_LANES (lane, lanes) {
        for (unsigned k = 0; k < insn->source_count; k++) {
            sources[k] =
                (struct tagged){rows->sources[k][lane], operand_tag(turn, &insn->sources[k], lane)};
            took_data |= tag_is_derived(sources[k].tag);
        }
        for (unsigned d = 0; d < insn->destination_count; d++) {
            uint64_t result = rows->destinations[d][lane];
            destination_set(turn, d, lane, result,
                            track_compute(&tracker, lane, sources, d, result));
        }
    }
    turn->frame->records[turn->pc].took_data |= took_data;
    tracker_end(&tracker);
}

/* Most such instructions carry no tag, and cost one ALU call. */
static void execute_compute(const struct turn *turn)
{
    const struct ptx_insn *insn = turn->insn;
    const struct registers *registers = &turn->registers;
    uint64_t scratch[PTX_MOST_SOURCES][WARP_SIZE], results[PTX_MOST_DESTINATIONS][WARP_SIZE];
    struct alu_rows rows = {0};
    uint32_t marked = 0;
    for (unsigned k = 0; k < insn->source_count; k++) {
        rows.sources[k] = source_row(turn, k, scratch[k]);
        marked |= operand_marked(turn, &insn->sources[k]);
    }
    /* The ALU may write every lane, so it writes in place only if no other lane has a value there.
     */
    for (unsigned d = 0; d < insn->destination_count; d++) {
        const struct ptx_operand *to = &insn->destinations[d];
        bool in_place = to->kind == PTX_REGISTER && !turn->decoded->overwrites_source &&
                        !(registers->states[to->index].written & ~turn->lanes);
        rows.destinations[d] = in_place ? registers->values[to->index] : results[d];
    }
    turn->decoded->compute(insn, &rows, turn->lanes);
    if (marked)
        write_tagged(turn, &rows, marked);
    uint32_t plain = turn->lanes & ~marked;
    for (unsigned d = 0; d < insn->destination_count; d++) {
        const struct ptx_operand *to = &insn->destinations[d];
        if (to->kind != PTX_REGISTER)
            continue;
        if (rows.destinations[d] == results[d])
            row_copy(registers->values[to->index], results[d], plain);
        register_mark(&registers->states[to->index], plain, 0);
    }
}

/* A strand pauses after this many laps, in case it is waiting for another thread. */
enum {
    PLAIN_LAPS = 1024,
    POLLING_LAPS = 4
};

/* The strand's lanes whose guard holds. */
static uint32_t guarded_lanes(const struct turn *turn)
{
    const struct ptx_operand *guard = &turn->insn->guard;
    if (operand_marked(turn, guard) && !operand_steers(turn, guard, STOP_UNDEFINED_BRANCH))
        return 0;
    const uint64_t *row = turn->registers.values[guard->index];
    /* Even and odd lanes side by side, since every branch comes through here. */
    typedef uint64_t two_lanes __attribute__((vector_size(16)));
    two_lanes both = {0};
#pragma GCC unroll 16
    for (unsigned lane = WARP_SIZE; lane > 0; lane -= 2) {
        two_lanes next;
        memcpy(&next, row + lane - 2, sizeof next);
        both = both << 2 | (next & 1);
    }
    uint32_t set = (uint32_t)(both[0] | both[1] << 1);
    return turn->lanes & (guard->negated ? ~set : set);
}

static void execute_in_line(const struct turn *turn)
{
    const struct ptx_insn *insn = turn->insn;
    switch (turn->decoded->action) {
    case ACTION_COMPUTE:
    case ACTION_CONVERT_SHARED:
        execute_compute(turn);
        if (turn->decoded->action == ACTION_CONVERT_SHARED)
            access_convert_shared(turn);
        break;
    case ACTION_COPY:
        register_copy(&turn->registers, insn->destinations[0].index, &turn->registers,
                      insn->sources[0].index, turn->lanes);
        break;
    case ACTION_ACCESS:
        if (!turn->decoded->access_bytes || turn->insn->guard.kind == PTX_ABSENT ||
            turn->sim->launch.is_stepped || !quick_access(turn))
            execute_access(turn);
        break;
    case ACTION_LOAD_PARAM:
        execute_load_param(turn);
        break;
    case ACTION_STORE_PARAM:
        execute_store_param(turn);
        break;
    case ACTION_TEST_SPACE:
        execute_test_space(turn);
        break;
    case ACTION_FENCE: {
        struct place at = turn_place(turn, turn->lanes);
        ANNOUNCE(turn->sim, on_fence, &at, insn->flags & PTX_BLOCK_SCOPE);
        break;
    }
    case ACTION_COMMIT_COPIES:
        async_commit(turn);
        break;
    case ACTION_AWAIT_COPIES:
        async_wait(turn, (uint32_t)insn->sources[0].value);
        break;
    case ACTION_HAND_ON_COPIES:
        async_hand_on(turn);
        break;
    case ACTION_ACTIVEMASK:
        FOR_LANES (lane, turn->lanes)
            destination_set(turn, 0, lane, turn->lanes, TAG_ACTIVEMASK);
        break;
    default:
        break;
    }
}

void runner_note_lap(struct runner *runner, const struct turn *turn)
{
    const struct ptx_function *function = turn->frame->function;
    uint32_t header = turn->insn->target, loop = function->insns[header].loop;
    turn->frame->records[header].last_lap = turn->sim->work;
    if (loop != PTX_NONE && function->loops[loop].has_barrier) {
        struct place at = turn_place(turn, turn->lanes);
        ANNOUNCE(turn->sim, on_lap, &at);
    }
    if (++runner->laps >= (turn->warp->polled ? POLLING_LAPS : PLAIN_LAPS))
        runner->strand->state = STRAND_PAUSED;
}

static void stop_unsupported(const struct turn *turn)
{
    const struct ptx_insn *insn = turn->insn;
    struct arena *arena = turn->sim->arena;
    const char *text = arena_copy(arena, turn->sim->module->ptx->text + insn->text_start,
                                  insn->text_end - insn->text_start);
    machine_unsupported(turn, say(arena, "the instruction `%s`", text));
}

/* Runs an instruction that moves or blocks the turn's lanes. False if they have exited. */
static bool execute_control(const struct turn *turn, struct runner *runner)
{
    struct strand *strand = runner->strand;
    enum action action = turn->decoded->action;
    if (turn->lanes != strand->lanes) {
        uint32_t join = action == ACTION_BRANCH   ? turn->insn->join
                        : action == ACTION_RETURN ? PTX_NONE
                                                  : turn->pc + 1;
        strand_diverge(turn->sim, turn->warp, strand, turn->lanes, join)->pc++;
    }
    if (turn->insn->body_start || action == ACTION_EXIT) {
        struct place at = turn_place(turn, turn->lanes);
        ANNOUNCE(turn->sim, on_return, &at);
    }
    if (action == ACTION_EXIT || (action == ACTION_RETURN && !turn->frame->caller)) {
        turn->warp->alive &= ~strand->lanes;
        strand_remove(turn->warp, strand);
        return false;
    }
    switch (action) {
    case ACTION_BRANCH:
        strand->pc = turn->insn->target;
        if (turn->insn->flags & PTX_BACK_EDGE)
            runner_note_lap(runner, turn);
        break;
    case ACTION_EXCHANGE:
        exchange_arrive(turn, strand);
        break;
    case ACTION_BARRIER:
        barrier_arrive(turn, strand);
        break;
    case ACTION_CALL:
        execute_call(turn, strand);
        break;
    case ACTION_RETURN:
        execute_return(turn, strand);
        break;
    case ACTION_TRAP:
        machine_stop(turn, STOP_TRAP, turn->lanes);
        break;
    default:
        stop_unsupported(turn);
        break;
    }
    return true;
}

/* Runs on to the strand's join or its next control instruction, which it leaves in `turn`. */
static bool execute_straight(struct turn *turn, struct runner *runner)
{
    struct sim *sim = turn->sim;
    for (; !stopped(sim); turn->pc++, turn->insn++, turn->decoded++) {
        turn->lanes = runner->strand->lanes;
        bool is_quick =
            (turn->decoded->stretch || turn->decoded->access_bytes) && !sim->launch.is_stepped;
        bool branches = is_quick && quick_run(turn, runner);
        struct strand *strand = runner->strand;
        strand->pc = turn->pc;
        if (branches || stopped(sim) || strand->state != STRAND_READY)
            return branches;
        if (turn->pc == strand_join_pc(strand)) {
            strand->state = STRAND_AT_JOIN;
            return false;
        }
        if (sim->launch.is_stepped)
            ANNOUNCE(sim, on_step, &(struct step_event){turn_place(turn, strand->lanes), turn});
        sim->work += turn->decoded->work;
        if (turn->insn->guard.kind == PTX_REGISTER)
            turn->lanes = guarded_lanes(turn);
        if (!turn->lanes)
            continue;
        turn->frame->records[turn->pc].runs++;
        if (turn->decoded->action >= ACTION_EXCHANGE)
            return true;
        execute_in_line(turn);
        if (sim->launch.interleaved && turn->warp->block->watch.last_global_poll == sim->work) {
            strand->pc++;
            strand->state = STRAND_PAUSED;
            return false;
        }
    }
    return false;
}

void execute_strand(struct sim *sim, struct warp *warp, struct strand *strand)
{
    assert(strand->pc < strand->frame->function->insn_count);
    assert(strand->frame->first_register + strand->frame->function->register_count <=
           warp->register_capacity);
    struct runner runner = {strand, 0};
    while (runner.strand->state == STRAND_READY && !stopped(sim)) {
        struct turn turn = strand_turn(sim, warp, runner.strand);
        if (!execute_straight(&turn, &runner))
            return;
        if (sim->work > sim->launch.checkpoint)
            endless_checkpoint(&turn, runner.strand);
        if (stopped(sim) || !execute_control(&turn, &runner))
            return;
    }
}
