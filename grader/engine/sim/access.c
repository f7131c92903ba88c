/* access.c: loads, stores and atomics. A generic address names its region, and so does one in any
 * other space but the shared, which has 32 bits as on the card. */
#include "engine/sim/access.h"

#include "engine/sim/provenance.h"

enum {
    ATOMIC_LANE_WORK = 3
};

bool access_peek(const struct turn *turn, uint32_t lane, uint64_t address, void *out, size_t bytes)
{
    address = device_address(turn->sim, address);
    struct access access = access_in(turn, region_number_at(turn->sim, address));
    const struct region *region = access.region;
    if (region->released || access.storage->formula || bytes > region->bytes ||
        address - region->address > region->bytes - bytes)
        return false;
    memcpy(out, access.storage->bytes + store_index(&access, lane, address), bytes);
    return true;
}

tag_t access_peek_tag(const struct turn *turn, uint32_t lane, uint64_t address)
{
    char byte;
    if (!access_peek(turn, lane, address, &byte, 1))
        return TAG_UNWRITTEN;
    address = device_address(turn->sim, address);
    struct access access = access_in(turn, region_number_at(turn->sim, address));
    return storage_tag_at(access.storage, store_index(&access, lane, address));
}

/* A word counts as written if any byte of it is: the rest may be a struct's padding. */
static tag_t read_word_tag(const struct access *access, uint32_t lane, size_t index, unsigned bytes)
{
    const struct storage *storage = access->storage;
    tag_t tag = storage_tag_at(storage, index);
    for (unsigned i = 1; storage->shift == 0 && i < bytes; i++) {
        tag_t next = storage_tag_at(storage, index + i);
        if (tag & TAG_UNDEFINED)
            tag = next & TAG_UNDEFINED ? tag : next;
        else if (!(next & TAG_UNDEFINED))
            tag = provenance_join(access->turn, lane, tag, next);
    }
    if (tag != TAG_UNWRITTEN)
        return tag;
    uint64_t offset = index - store_index(access, lane, access->region->address);
    return provenance_undefined(access->turn, lane, NODE_UNSET_MEMORY, access->region_number,
                                (uint32_t)offset);
}

static struct tagged compute_word(const struct access *access, uint32_t lane, size_t index)
{
    const struct sim_formula *formula = access->storage->formula;
    uint32_t word = (uint32_t)(index / WORD_BYTES), bits;
    float value = formula->element(formula->self, word);
    memcpy(&bits, &value, sizeof bits);
    return (struct tagged){bits >> 8 * (index % WORD_BYTES),
                           formula->tracked ? provenance_formula_input(access->turn, lane, word)
                                            : 0};
}

static struct tagged compute_element(const struct access *access, uint32_t lane, size_t index)
{
    struct tagged value = compute_word(access, lane, index);
    if (access->event->element_bytes > WORD_BYTES) {
        struct tagged high = compute_word(access, lane, index + WORD_BYTES);
        value.bits |= high.bits << 32;
        value.tag = provenance_pair(access->turn, lane, value.tag, high.tag);
    }
    value.bits = extend(value.bits, access->event->insn->type);
    return value;
}

static struct tagged read_element(const struct access *access, uint32_t lane, size_t index)
{
    if (access->storage->formula)
        return compute_element(access, lane, index);
    unsigned bytes = access->event->element_bytes;
    struct tagged value = {
        .tag = read_word_tag(access, lane, index, bytes < WORD_BYTES ? bytes : WORD_BYTES)};
    if (bytes > WORD_BYTES)
        value.tag = provenance_pair(access->turn, lane, value.tag,
                                    read_word_tag(access, lane, index + WORD_BYTES, WORD_BYTES));
    value.bits =
        extend(load_bits(access->storage->bytes + index, bytes), access->event->insn->type);
    return value;
}

/* What a shuffle made is no longer this thread's own once other threads can see it. */
static tag_t kept_flags(const struct access *access)
{
    return access->region->space == PTX_LOCAL ? ~0u : ~TAG_SHUFFLED;
}

static bool admit(const struct access *access, size_t index, tag_t tag)
{
    struct sim *sim = access->turn->sim;
    sim->launch.stored_tag |= tag && access->storage->pages;
    return storage_admit(access->storage, index, tag != 0, sim->journal);
}

static void write_element(const struct access *access, size_t index, struct tagged value)
{
    struct storage *storage = access->storage;
    unsigned bytes = access->event->element_bytes;
    bool has_tags = admit(access, index, value.tag);
    store_bits(storage->bytes + index, bytes, value.bits);
    for (unsigned i = 0; has_tags && i < bytes; i += 1u << storage->shift)
        storage->tags[(index + i) >> storage->shift] =
            provenance_half(access->turn->sim, value.tag, i / WORD_BYTES) & kept_flags(access);
}

static bool moves_whole_words(const struct access *access)
{
    return access->event->element_bytes == WORD_BYTES && access->storage->shift &&
           !access->storage->formula && !ptx_type_is_signed(access->event->insn->type);
}

static void load(const struct access *access, unsigned element)
{
    const struct turn *turn = access->turn;
    const struct access_event *event = access->event;
    if (turn->insn->destinations[element].kind != PTX_REGISTER)
        return;
    uint32_t to = turn->insn->destinations[element].index, tagged = 0;
    uint64_t *values = turn->registers.values[to];
    tag_t *tags = turn->registers.tags[to];
    const struct storage storage = *access->storage;
    bool whole_words = moves_whole_words(access);
    size_t skip = (size_t)element * event->element_bytes;
    FOR_LANES (lane, event->at.lanes) {
        size_t index = store_index(access, lane, event->addresses[lane]) + skip;
        struct tagged value = {.tag =
                                   whole_words ? storage_tag_at(&storage, index) : TAG_UNWRITTEN};
        if (value.tag == TAG_UNWRITTEN)
            value = read_element(access, lane, index);
        else
            memcpy(&value.bits, storage.bytes + index, WORD_BYTES);
        values[lane] = value.bits;
        tags[lane] = value.tag;
        tagged |= (uint32_t)(value.tag != 0) << lane;
    }
    register_mark(&turn->registers.states[to], event->at.lanes, tagged);
}

/* Blocks that wait can be woken only by a value that differs. */
static void note_change(const struct access *access, size_t index, uint64_t bits)
{
    struct launch *launch = &access->turn->sim->launch;
    if (launch->takes_turns && access->region->space == PTX_GLOBAL)
        launch->changes +=
            memcmp(access->storage->bytes + index, &bits, access->event->element_bytes) != 0;
}

static void store(const struct access *access, unsigned element)
{
    const struct access_event *event = access->event;
    const struct storage storage = *access->storage;
    const uint64_t *values = event->values[element];
    const tag_t *tags = event->tags[element];
    bool whole_words = moves_whole_words(access);
    tag_t kept = kept_flags(access);
    size_t skip = (size_t)element * event->element_bytes;
    FOR_LANES (lane, event->at.lanes) {
        size_t index = store_index(access, lane, event->addresses[lane]) + skip;
        tag_t tag = tags ? tags[lane] : 0;
        note_change(access, index, values[lane]);
        if (whole_words) {
            if (admit(access, index, tag))
                storage.tags[index / WORD_BYTES] = tag & kept;
            memcpy(storage.bytes + index, &values[lane], WORD_BYTES);
        } else {
            write_element(access, index, (struct tagged){values[lane], tag});
        }
    }
}

static struct tagged stored_operand(const struct access_event *event, unsigned k, uint32_t lane)
{
    if (!event->values[k])
        return (struct tagged){0};
    return (struct tagged){event->values[k][lane], event->tags[k] ? event->tags[k][lane] : 0};
}

/* Updates words for as long as no tag is involved, and gives the lanes that are left. */
static uint32_t update_plain_words(const struct access *access)
{
    const struct turn *turn = access->turn;
    const struct access_event *event = access->event;
    const struct ptx_operand *result = &turn->insn->destinations[0];
    bool has_result = turn->insn->destination_count && result->kind == PTX_REGISTER;
    uint32_t left = event->at.lanes;
    if (event->tags[0] || event->values[1] || event->bytes != WORD_BYTES ||
        !access->storage->shift || turn->sim->launch.takes_turns)
        return left;
    for (; left; left &= left - 1) {
        uint32_t lane = first_lane(left);
        size_t index = store_index(access, lane, event->addresses[lane]);
        if (storage_tag_at(access->storage, index))
            break;
        storage_admit(access->storage, index, false, turn->sim->journal);
        unsigned char *word = access->storage->bytes + index;
        uint64_t old = extend(load_bits(word, WORD_BYTES), turn->insn->type);
        store_bits(word, WORD_BYTES,
                   alu_atomic(turn->insn, event->region->space, old, event->values[0][lane], 0));
        if (has_result)
            turn->registers.values[result->index][lane] = old;
    }
    if (has_result)
        register_mark(&turn->registers.states[result->index], event->at.lanes & ~left, 0);
    return left;
}

static void update(const struct access *access)
{
    const struct turn *turn = access->turn;
    const struct access_event *event = access->event;
    const struct ptx_insn *insn = turn->insn;
    struct tracker tracker = tracker_begin(turn, insn->type);
    turn->sim->work += (uint64_t)ATOMIC_LANE_WORK * lane_count(event->at.lanes);
    if (turn->sim->worker && access->storage->pages && turn->sim->hooks->puts_off(access))
        return;
    FOR_LANES (lane, update_plain_words(access)) {
        size_t index = store_index(access, lane, event->addresses[lane]);
        struct tagged old = read_element(access, lane, index), next;
        struct tagged b = stored_operand(event, 0, lane), c = stored_operand(event, 1, lane);
        next.bits = alu_atomic(insn, event->region->space, old.bits, b.bits, c.bits);
        if (insn->mode == PTX_MODE_EXCH)
            next.tag = b.tag;
        else if (insn->mode == PTX_MODE_CAS)
            next.tag = old.bits == extend(b.bits, insn->type) ? c.tag : old.tag;
        else
            next.tag =
                track_binary(&tracker, lane, insn->mode == PTX_MODE_ADD ? NODE_ADD : NODE_MIX, old,
                             b, next.bits);
        turn->frame->records[turn->pc].took_data |=
            tag_is_derived(old.tag) || tag_is_derived(b.tag);
        note_change(access, index, next.bits);
        write_element(access, index, next);
        destination_set(turn, 0, lane, old.bits, old.tag);
    }
    tracker_end(&tracker);
}

void access_move(const struct access *access)
{
    const struct access_event *event = access->event;
    for (unsigned element = 0; element * event->element_bytes < event->bytes; element++) {
        if (event->kind == ACCESS_LOAD)
            load(access, element);
        else if (event->kind == ACCESS_STORE)
            store(access, element);
        else
            update(access);
    }
}

static bool refuse(const struct access *access, enum stop_kind kind, uint32_t lanes)
{
    struct sim_stop *stop = machine_stop(access->turn, kind, lanes);
    stop->region = access->region_number ? access->region : NULL;
    stop->access = access->event->kind;
    stop->address = access->event->addresses[first_lane(lanes)];
    stop->bytes = access->event->bytes;
    return false;
}

/* What some lanes' addresses have in common. It usually settles every check for all of them. */
struct spread {
    uint64_t lowest, highest, bits; /* the last has those that are set in any */
};

static struct spread spread_of(const uint64_t addresses[WARP_SIZE], uint32_t lanes)
{
    struct spread spread = {.lowest = UINT64_MAX};
    FOR_LANES (lane, lanes) {
        uint64_t address = addresses[lane];
        spread.lowest = address < spread.lowest ? address : spread.lowest;
        spread.highest = address > spread.highest ? address : spread.highest;
        spread.bits |= address;
    }
    return spread;
}

static bool is_allowed(const struct access *access, struct spread spread)
{
    const struct access_event *event = access->event;
    const struct region *region = event->region;
    if (region->released)
        return refuse(access, STOP_OUT_OF_BOUNDS, event->at.lanes);
    uint64_t size = region->bytes;
    if (access->turn->sim->module->options.optimized && region->space == PTX_SHARED &&
        event->kind == ACCESS_LOAD)
        size += -(region->start + size) % WIDEST_ACCESS;
    uint64_t starts = size >= event->bytes ? size - event->bytes + 1 : 0;
    bool all_fit = spread.lowest - region->address < starts &&
                   spread.highest - region->address < starts && !(spread.bits & (event->bytes - 1));
    uint32_t outside = 0, misaligned = 0;
    FOR_LANES (lane, all_fit ? 0 : event->at.lanes) {
        outside |= (uint32_t)(event->addresses[lane] - region->address >= starts) << lane;
        misaligned |= (uint32_t)((event->addresses[lane] & (event->bytes - 1)) != 0) << lane;
    }
    if (misaligned && access->region_number)
        return refuse(access, STOP_MISALIGNED, misaligned);
    if (outside)
        return refuse(access, STOP_OUT_OF_BOUNDS, outside);
    if (region->read_only && event->kind != ACCESS_LOAD)
        return refuse(access, STOP_READ_ONLY, event->at.lanes);
    return true;
}

static void perform(struct access *access)
{
    const struct access_event *event = access->event;
    /* The lanes are inside the region, so this keeps them inside our own memory. */
    assert(access->storage->formula ||
           event->region->start + event->region->bytes <=
               (access->lane_step ? access->lane_step : access->storage->size));
    if (event->kind != ACCESS_LOAD && event->region->space == PTX_GLOBAL && event->region->variable)
        access->turn->sim->keeps_state = true;
    if (event->element_bytes < WORD_BYTES && access->storage->shift) {
        if (access->turn->sim->worker && access->storage->pages &&
            !access->turn->sim->hooks->want_byte_tags(access->turn->sim, access->storage))
            return;
        storage_tag_bytes(access->storage);
    }
    if (event->region->space == PTX_SHARED || event->region->space == PTX_GLOBAL)
        ANNOUNCE(access->turn->sim, on_access, event);
    if (event->region->space == PTX_CONST)
        ANNOUNCE(access->turn->sim, on_constant_access, event);
    if (access->turn->sim->launch.is_stepped && event->region->space == PTX_LOCAL)
        ANNOUNCE(access->turn->sim, on_local_access, event);
    access_move(access);
}

static uint64_t shared_of_generic(const struct sim_kernel *kernel, uint64_t address)
{
    uint64_t number = address >> REGION_SHIFT;
    bool is_shared = number - kernel->first_shared < kernel->shared_count;
    return is_shared ? address - region_address((uint32_t)number) : address;
}

void access_convert_shared(const struct turn *turn)
{
    const struct sim_kernel *kernel = turn->sim->launch.kernel;
    uint64_t *row = turn->registers.values[turn->insn->destinations[0].index];
    if (turn->insn->flags & PTX_FROM_GENERIC) {
        FOR_LANES (lane, turn->lanes)
            row[lane] = shared_of_generic(kernel, row[lane]);
    } else if (turn->lanes == ALL_LANES && !memcmp(row, row + 1, (WARP_SIZE - 1) * sizeof *row)) {
        /* The -G build converts an array's start at every use. */
        uint64_t generic = generic_of_shared(kernel, row[0]);
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            row[lane] = generic;
    } else {
        FOR_LANES (lane, turn->lanes)
            row[lane] = generic_of_shared(kernel, row[lane]);
    }
}

static void find_addresses(const struct turn *turn, uint64_t addresses[WARP_SIZE])
{
    const struct ptx_operand *operand = &turn->insn->sources[0];
    uint64_t scratch[WARP_SIZE];
    const uint64_t *base = source_row(turn, 0, scratch);
    uint64_t offset = operand->kind == PTX_REGISTER ? operand->value : 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        addresses[lane] = base[lane] + offset;
    if (turn->insn->space != PTX_SHARED)
        return;
    const struct sim_kernel *kernel = turn->sim->launch.kernel;
    if (!operand->narrow) {
        FOR_LANES (lane, turn->lanes)
            addresses[lane] = generic_of_shared(kernel, addresses[lane]);
        return;
    }
    FOR_LANES (lane, turn->lanes) {
        uint32_t low = (uint32_t)addresses[lane];
        addresses[lane] = kernel->shared_bases[low >> SHARED_REGION_SHIFT] + low;
    }
}

/* The values that a store or an atomic brings, with room for those that no register holds. */
struct payload {
    uint64_t values[PTX_MOST_DESTINATIONS][WARP_SIZE];
    tag_t tags[PTX_MOST_DESTINATIONS][WARP_SIZE];
};

static struct access_event describe(const struct turn *turn, struct payload *payload)
{
    const struct ptx_insn *insn = turn->insn;
    struct access_event event = {.insn = insn, .element_bytes = ptx_type_bytes(insn->type)};
    event.kind = insn->op == PTX_LD   ? ACCESS_LOAD
                 : insn->op == PTX_ST ? ACCESS_STORE
                                      : ACCESS_ATOMIC;
    unsigned stored = insn->source_count - 1u;
    event.bytes = event.element_bytes * (event.kind == ACCESS_LOAD    ? insn->destination_count
                                         : event.kind == ACCESS_STORE ? stored
                                                                      : 1);
    for (unsigned k = 0; k < stored; k++) {
        const struct ptx_operand *operand = &insn->sources[k + 1];
        event.values[k] = source_row(turn, k + 1, payload->values[k]);
        if (!operand_marked(turn, operand))
            continue;
        FOR_LANES (lane, turn->lanes)
            payload->tags[k][lane] = operand_tag(turn, operand, lane);
        event.tags[k] = payload->tags[k];
    }
    return event;
}

/* Gives the first lane in each region all the lanes in it. */
static void group_by_region(const uint64_t addresses[WARP_SIZE], uint32_t lanes,
                            uint32_t groups[WARP_SIZE])
{
    uint8_t firsts[2 * WARP_SIZE] = {0}; /* a hash table of those lanes, from 1 */
    FOR_LANES (lane, lanes) {
        uint64_t region = addresses[lane] >> REGION_SHIFT;
        size_t slot = region * UINT64_C(0x9e3779b97f4a7c15) >> 58;
        while (firsts[slot] && addresses[firsts[slot] - 1] >> REGION_SHIFT != region)
            slot = (slot + 1) % COUNT_OF(firsts);
        groups[lane] = 0;
        if (!firsts[slot])
            firsts[slot] = (uint8_t)(lane + 1);
        groups[firsts[slot] - 1] |= 1u << lane;
    }
}

void execute_access(const struct turn *turn)
{
    if (!operand_steers(turn, &turn->insn->sources[0], STOP_UNDEFINED_ADDRESS))
        return;
    turn->sim->work += ACCESS_WORK + lane_count(turn->lanes) / 2;
    bool polls = access_polls(turn->insn);
    turn->warp->polled |= polls;
    uint64_t addresses[WARP_SIZE];
    struct payload payload;
    find_addresses(turn, addresses);
    struct access_event event = describe(turn, &payload);
    event.addresses = addresses;
    struct spread spread = spread_of(addresses, turn->lanes);
    if (turn->sim->module->options.host && spread.lowest < SIM_HOST_END) {
        FOR_LANES (lane, turn->lanes)
            addresses[lane] = device_address(turn->sim, addresses[lane]);
        spread = spread_of(addresses, turn->lanes);
    }
    struct block *block = turn->warp->block;
    bool is_strong = turn->insn->flags & PTX_STRONG;
    bool is_copy = turn->insn->flags & PTX_ASYNC ||
                   (turn->frame->copying && event.kind == ACCESS_STORE && !is_strong);
    if (block->copies_handed_on && is_strong && event.kind == ACCESS_LOAD)
        async_await_barrier(turn->sim, block);
    bool in_one_region = (spread.lowest ^ spread.highest) >> REGION_SHIFT == 0;
    uint32_t groups[WARP_SIZE];
    if (!in_one_region)
        group_by_region(addresses, turn->lanes, groups);
    for (uint32_t rest = turn->lanes; rest; rest &= ~event.at.lanes) {
        uint64_t first = addresses[first_lane(rest)];
        uint32_t together = in_one_region ? rest : groups[first_lane(rest)];
        struct access access = access_in(turn, region_number_at(turn->sim, first));
        event.at = turn_place(turn, together);
        event.region = access.region;
        event.storage = access.storage->bytes;
        event.continues = rest != turn->lanes;
        access.event = &event;
        bool is_shared = event.region->space == PTX_SHARED;
        if (!is_allowed(&access, in_one_region ? spread : spread_of(addresses, together)) ||
            (is_shared && block->in_flight && !async_allows(turn, &event)))
            return;
        perform(&access);
        if (polls && event.region->space == PTX_GLOBAL)
            note_global_poll(turn, event.region);
        if (is_shared && is_copy)
            async_begin_copy(turn, &event);
    }
}

void execute_test_space(const struct turn *turn)
{
    uint64_t scratch[WARP_SIZE];
    const uint64_t *addresses = source_row(turn, 0, scratch);
    FOR_LANES (lane, turn->lanes) {
        uint64_t address = device_address(turn->sim, addresses[lane]);
        const struct region *region = turn->sim->regions[region_number_at(turn->sim, address)];
        destination_set(turn, 0, lane, region->space == turn->insn->space, 0);
    }
}
