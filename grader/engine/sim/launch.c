/* launch.c: runs a launch's blocks.
 *
 * They run one after another, in one slot, until one is proved to wait for a change in global
 * memory. From then on, and in a cooperative launch from the start, the resident blocks take turns:
 * one yields after each round in which it polled, and another starts whenever all have had a turn
 * and there is room. So each sees a grid's barrier open before any comes to the next. It is a
 * deadlock when no more can start, and every one has its proof with no change since. */
#include "engine/sim/operand.h"

enum {
    PROGRESS_WORK = 1 << 24,
    WORKSPACE_BYTES = 8, /* its own size, and the barrier */
    /* Of one multiprocessor. */
    RESIDENT_BLOCKS = 32,
    RESIDENT_WARPS = 64,
    RESIDENT_SHARED_BYTES = 228 << 10,
    RESERVED_SHARED_BYTES = 1 << 10 /* for each block */
};

struct sim_stop *machine_stop(const struct turn *turn, enum stop_kind kind, uint32_t lanes)
{
    turn->sim->launch.stop = (struct sim_stop){.kind = kind, .at = turn_place(turn, lanes)};
    return &turn->sim->launch.stop;
}

void machine_unsupported(const struct turn *turn, const char *what)
{
    machine_stop(turn, STOP_UNSUPPORTED, turn->lanes)->text = what;
}

uint32_t sim_resident_blocks(const struct sim_kernel *kernel, const struct launch_shape *shape)
{
    uint64_t by_warps = RESIDENT_WARPS / ((shape_block_threads(shape) + WARP_SIZE - 1) / WARP_SIZE);
    uint64_t by_memory = RESIDENT_SHARED_BYTES / (sim_kernel_shared_bytes(kernel) +
                                                  shape->shared_bytes + RESERVED_SHARED_BYTES);
    uint64_t most = by_warps < by_memory ? by_warps : by_memory;
    return SIM_MULTIPROCESSORS * (uint32_t)(most < RESIDENT_BLOCKS ? most : RESIDENT_BLOCKS);
}

void launch_tell_progress(struct sim *sim)
{
    struct launch *launch = &sim->launch;
    if (sim->work < launch->next_progress)
        return;
    launch->next_progress = sim->work + launch->progress_work;
    if (!launch->progress.tell(launch->progress.self, launch->blocks_ended))
        launch->stop = (struct sim_stop){STOP_ABANDONED, .at.site = PTX_NONE};
}

/* The resident blocks are the first of the device's slots, in the order of their turns. */
struct schedule {
    uint32_t blocks, started;
    size_t resident, prepared, room, next;
};

static void switch_to(struct sim *sim, struct block *block, uint32_t number)
{
    if (block != sim->block) {
        sim->block = block;
        ANNOUNCE(sim, on_switch, block->slot, number);
    }
}

static void add_slot(struct sim *sim)
{
    struct block *block = memory_zeroed(1, sizeof *block);
    *ARENA_PUSH(sim->arena, sim->slots, sim->slot_count) = block;
}

static void start_block(struct sim *sim, struct schedule *schedule)
{
    const struct launch *launch = &sim->launch;
    if (schedule->resident == sim->slot_count)
        add_slot(sim);
    struct block *block = sim->slots[schedule->resident++];
    if (schedule->resident > schedule->prepared) {
        block->slot = (uint32_t)schedule->prepared++;
        block_prepare(block, launch);
    }
    uint32_t place =
        launch->backward ? schedule->blocks - 1 - schedule->started : schedule->started;
    uint32_t number = launch->only_blocks ? launch->only_blocks[place] : place;
    schedule->started++;
    switch_to(sim, block, number);
    block_begin(sim, block, number);
}

static void end_block(struct sim *sim, struct schedule *schedule)
{
    struct block **place = &sim->slots[schedule->next];
    memmove(place, place + 1, (--schedule->resident - schedule->next) * sizeof(struct block *));
    sim->slots[schedule->resident] = sim->block;
    struct launch *launch = &sim->launch;
    launch->blocks_ended++;
    if (!launch->frugal || schedule->resident)
        return;
    if (launch->stored_tag)
        launch->kept_nodes = sim->graph.node_count;
    sim->graph.node_count = launch->kept_nodes;
    launch->stored_tag = false;
}

static void stop_at_deadlock(struct sim *sim, const struct schedule *schedule)
{
    switch_to(sim, sim->slots[0], sim->slots[0]->number);
    sim->launch.stop = sim->block->wait;
    sim->launch.stop.blocks_started = schedule->started;
    sim->launch.stop.blocks_ended = sim->launch.blocks_ended;
}

/* Makes the next block that can go on the running one. False if there is none. */
static bool pick_block(struct sim *sim, struct schedule *schedule)
{
    for (size_t stuck = 0;; schedule->next++, stuck++) {
        if (schedule->next == schedule->resident) {
            if (schedule->started < schedule->blocks && schedule->resident < schedule->room) {
                start_block(sim, schedule);
                return true;
            }
            schedule->next = 0;
        }
        if (stuck >= schedule->resident) {
            if (stuck)
                stop_at_deadlock(sim, schedule);
            return false;
        }
        struct block *block = sim->slots[schedule->next];
        if (!block->is_stuck || block->changes_seen != sim->launch.changes) {
            block->is_stuck = false;
            switch_to(sim, block, block->number);
            endless_resume_block(sim, block);
            return true;
        }
    }
}

/* A proof that the block waits for global memory stops only that block. */
static void set_aside(struct sim *sim, struct block *block)
{
    struct launch *launch = &sim->launch;
    block->left_at = sim->work;
    block->changes_seen = launch->changes;
    if (launch->stop.kind != STOP_ENDLESS || !launch->stop.loop.polls)
        return;
    block->is_stuck = true;
    block->wait = launch->stop;
    if (!launch->takes_turns)
        launch->first_wait = launch->stop;
    launch->takes_turns = true;
    launch->stop = (struct sim_stop){0};
    endless_forget(block);
}

void launch_run_blocks(struct sim *sim)
{
    struct launch *launch = &sim->launch;
    uint32_t room = sim_resident_blocks(launch->kernel, &launch->shape);
    struct schedule schedule = {.blocks =
                                    (uint32_t)(launch->only_blocks ? launch->only_block_count
                                                                   : shape_blocks(&launch->shape)),
                                .started = launch->first_block,
                                .room = launch->one_by_one || !room ? 1 : room};
    while (!stopped(sim) && pick_block(sim, &schedule)) {
        if (block_run(sim, sim->block)) {
            end_block(sim, &schedule);
            launch_tell_progress(sim);
        } else {
            set_aside(sim, sim->block);
            schedule.next++;
        }
    }
    sim->graph.passes[sim->graph.pass_count - 1].took_turns = schedule.prepared > 1;
}

/* What the driver gives a cooperative launch. */
static uint64_t clear_workspace(struct sim *sim)
{
    if (!sim->workspace) {
        sim->workspace = sim_allocate(sim, WORKSPACE_BYTES, NULL, SIM_ZEROED);
        if (!sim->workspace)
            return 0;
        sim->regions[sim->workspace]->is_grid_barrier = true;
    }
    sim_set_contents(sim, sim->workspace, 0, WORKSPACE_BYTES, SIM_ZEROED);
    return sim->regions[sim->workspace]->address;
}

static void refuse_launch(struct sim *sim, const char *what)
{
    sim->launch.stop = (struct sim_stop){STOP_UNSUPPORTED, .at.site = PTX_NONE, .text = what};
}

bool launch_begin(struct sim *sim, const struct sim_launch *launch,
                  const struct listener *listeners, size_t listener_count)
{
    const struct sim_kernel *kernel = launch->kernel;
    assert(kernel->module == sim->module && kernel->number < sim->kernel_count);
    assert(shape_block_threads(&launch->shape) - 1 < MOST_THREADS);
    struct kernel_state *state = &sim->kernels[kernel->number];
    sim->launch = (struct launch){
        .kernel = kernel,
        .state = state,
        .shape = launch->shape,
        .parameters = launch->parameters,
        .backward = launch->backward,
        .lanes_apart = launch->lanes_apart,
        .interleaved = launch->interleaved,
        .zeroed_shared = launch->zeroed_shared,
        .only_blocks = launch->only_blocks,
        .only_block_count = launch->only_block_count,
        .first_block = launch->first_block,
        .blocks_ended = launch->first_block,
        .kept_nodes = sim->graph.node_count,
        .progress_work = PROGRESS_WORK,
        .one_by_one = launch->one_by_one && !launch->interleaved,
        .frugal = launch->frugal,
        .progress = launch->progress,
        .next_progress = launch->progress.tell ? sim->work + PROGRESS_WORK : UINT64_MAX,
        .workspace = launch->cooperative ? clear_workspace(sim) : 0,
        .takes_turns = launch->cooperative || launch->interleaved,
        .listeners = listeners,
        .listeners_end = listener_count ? listeners + listener_count : listeners};
    for (size_t i = 0; i < listener_count; i++)
        sim->launch.is_stepped |= listeners[i].on_step != NULL;
    *ARENA_PUSH(sim->arena, sim->graph.passes, sim->graph.pass_count) =
        (struct graph_pass){.first_node = sim->graph.node_count, .shape = launch->shape};
    if (!sim->slot_count)
        add_slot(sim);
    sim->block = sim->slots[0];
    if (!state->is_placed) {
        device_place_variables(sim, kernel);
        *state = (struct kernel_state){
            .is_placed = true, .frame = frame_of_kernel(sim), .outermost.site = PTX_NONE};
    }
    if (kernel->dynamic_region)
        sim->regions[kernel->dynamic_region]->bytes = launch->shape.shared_bytes;
    if (!state->frame)
        refuse_launch(sim, say_text(frame_too_large));
    else if (shape_blocks(&launch->shape) > UINT32_MAX / shape_block_threads(&launch->shape))
        refuse_launch(sim, say_text("a launch of so many threads"));
    else if (launch->cooperative &&
             shape_blocks(&launch->shape) > sim_resident_blocks(kernel, &launch->shape))
        sim->launch.stop = (struct sim_stop){STOP_GRID_TOO_LARGE, .at.site = PTX_NONE};
    return !stopped(sim);
}

const struct sim_stop *sim_run(struct sim *sim, const struct sim_launch *launch,
                               const struct listener *listeners, size_t listener_count)
{
    if (launch_begin(sim, launch, listeners, listener_count))
        launch_run_blocks(sim);
    return &sim->launch.stop;
}

const struct sim_stop *sim_last_stop(const struct sim *sim)
{
    return &sim->launch.stop;
}

const struct sim_stop *sim_first_wait(const struct sim *sim)
{
    return sim->launch.first_wait.kind == STOP_ENDLESS ? &sim->launch.first_wait : NULL;
}
