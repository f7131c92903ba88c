/* quick_access.c: loads and stores whose lanes stay within one region, a whole warp at a time. Like
 * quick.c, it leaves whatever it cannot take to the general code. */
#include "engine/sim/access.h"
#include "engine/sim/rows.h"

/* How far the device's generic address lies from what an instruction gives, going by one lane. */
ROW_LOOP uint64_t address_change(const struct turn *turn, uint64_t given)
{
    const struct sim_kernel *kernel = turn->sim->launch.kernel;
    if (turn->insn->space != PTX_SHARED)
        return device_address(turn->sim, given) - given;
    if (turn->insn->sources[0].narrow)
        return kernel->shared_bases[given >> SHARED_REGION_SHIFT];
    return generic_of_shared(kernel, given) - given;
}

/* Most addresses need no change, and are read where they are. */
ROW_LOOP const uint64_t *find_addresses(const struct turn *turn, uint64_t room[WARP_SIZE])
{
    const struct ptx_operand *operand = &turn->insn->sources[0];
    const uint64_t *base = source_row(turn, 0, room);
    uint64_t offset = operand->kind == PTX_REGISTER ? operand->value : 0;
    uint64_t kept = turn->insn->space == PTX_SHARED && operand->narrow ? UINT32_MAX : UINT64_MAX;
    uint64_t change = address_change(turn, (base[first_lane(turn->lanes)] + offset) & kept);
    if (!(offset | change | ~kept) && !turn->decoded->overwrites_source)
        return base;
    FOR_QUARTETS (i)
        ((four_lanes *)room)[i] = ((((const four_lanes *)base)[i] + offset) & kept) + change;
    return room;
}

ROW_LOOP bool is_run(const uint64_t *addresses, const struct lane_masks *masks, uint64_t bytes)
{
    uint64_t first = first_lane(masks->lanes), last = WARP_SIZE - 1 - __builtin_clz(masks->lanes);
    if (first == last || addresses[last] - addresses[first] != (last - first) * bytes)
        return first == last;
    four_lanes step = {bytes, bytes, bytes, bytes}, strays = {0};
    four_lanes expected =
        quartet_product((four_lanes){0, 1, 2, 3}, step) + (addresses[first] - first * bytes);
    FOR_QUARTETS (i) {
        strays |= (((const four_lanes *)addresses)[i] ^ expected) & masks->quartets[i];
        expected += 4 * step;
    }
    return !quartet_any(strays);
}

/* Gives each lane's index into the storage, and to idle lanes the first one's. False if some lane's
 * access is outside the region, or misaligned. */
ROW_LOOP bool find_indices(const struct access *access, const struct lane_masks *masks,
                           uint64_t *restrict indices)
{
    const uint64_t *addresses = access->event->addresses;
    uint64_t bytes = access->event->bytes;
    const struct region *region = access->region;
    uint64_t most = region->bytes - bytes, start = region->address, step = access->lane_step;
    uint32_t lane = first_lane(masks->lanes);
    uint64_t first = addresses[lane], index = store_index(access, lane, first);
    four_lanes outside = {0}, bits = {0};
    if (masks->lanes == ALL_LANES && !step) {
        FOR_QUARTETS (i) {
            four_lanes own = ((const four_lanes *)addresses)[i];
            ((four_lanes *)indices)[i] = own - access->origin;
            outside |= (own - start) | (start + most - own);
            bits |= own;
        }
    } else {
        four_lanes origin = (four_lanes){0, step, 2 * step, 3 * step} - access->origin;
        FOR_QUARTETS (i) {
            four_lanes mask = masks->quartets[i], own = ((const four_lanes *)addresses)[i];
            ((four_lanes *)indices)[i] = index ^ (((own + origin) ^ index) & mask);
            own = first ^ ((own ^ first) & mask);
            outside |= (own - start) | (start + most - own);
            bits |= own;
            origin += 4 * step;
        }
    }
    return !quartet_any(outside >> 63 | (bits & (bytes - 1)));
}

/* A run of words that is allowed, and can be taken as a whole row. These are indices of bytes. */
struct word_row {
    size_t start;       /* where lane 0's word is, or would be */
    size_t first, last; /* those of the first lane and the last */
};

ROW_LOOP bool find_row(const struct access *access, struct word_row *row)
{
    const struct region *region = access->region;
    uint32_t lanes = access->event->at.lanes, lane = first_lane(lanes);
    size_t before = (size_t)lane * WORD_BYTES, most = region->bytes - WORD_BYTES;
    size_t span = (size_t)(WARP_SIZE - 1 - __builtin_clz(lanes)) * WORD_BYTES - before;
    size_t offset = access->event->addresses[lane] - region->address;
    size_t first = region->start + offset;
    *row = (struct word_row){first - before, first, first + span};
    return offset <= most && offset + span <= most && first % WORD_BYTES == 0 && first >= before &&
           row->start + (size_t)WARP_SIZE * WORD_BYTES <= access->storage->size;
}

/* One narrow access gives a tag to each byte of a storage, but most of its words stay plain. */
ROW_FUNCTION bool has_byte_tags(const tag_t *tags, uint32_t lanes)
{
    eight_words any = {0};
#pragma GCC unroll 16
    for (unsigned i = 0; i < WARP_SIZE * WORD_BYTES / 8; i++)
        any |= ((const eight_words *)tags)[i];
    FOR_LANES (lane, quartet_any((four_lanes)any) ? lanes : 0)
        for (unsigned byte = 0; byte < WORD_BYTES; byte++)
            if (tags[lane * WORD_BYTES + byte])
                return true;
    return false;
}

/* False if some word has a tag. */
ROW_LOOP bool load_row(const struct access *access, const struct lane_masks *masks,
                       struct word_row row)
{
    const struct turn *turn = access->turn;
    const struct storage *storage = access->storage;
    unsigned kind = storage_page_state(storage, row.first) & PAGE_KIND;
    if (kind != (storage_page_state(storage, row.last) & PAGE_KIND) || kind == PAGE_UNWRITTEN)
        return false;
    if (kind == PAGE_TAGGED && !storage->shift) {
        if (has_byte_tags(storage->tags + row.start, masks->lanes))
            return false;
    } else if (kind == PAGE_TAGGED) {
        const eight_words *tags = (const eight_words *)(storage->tags + row.start / WORD_BYTES);
        eight_words any = {0};
        FOR_OCTETS (i)
            any |= tags[i] & masks->octets[i];
        if (quartet_any((four_lanes)any))
            return false;
    }
    const four_words *words = (const four_words *)(storage->bytes + row.start);
    four_lanes *to = (four_lanes *)turn->registers.values[turn->insn->destinations[0].index];
    if (turn->decoded->may_fill_row || turn->lanes == turn->warp->alive) {
        FOR_QUARTETS (i)
            to[i] = quartet_widen(words[i]);
    } else {
        FOR_QUARTETS (i)
            to[i] ^= (to[i] ^ quartet_widen(words[i])) & masks->quartets[i];
    }
    return true;
}

/* One page state does for all the lanes if they are on one page, as in a block's own memory. */
ROW_LOOP bool is_one_kind(const struct storage *storage, const uint64_t *indices, unsigned kind)
{
    four_lanes apart = {0};
    if (!storage->pages)
        return true;
    FOR_QUARTETS (i)
        apart |= ((const four_lanes *)indices)[i] ^ indices[0];
    if (!quartet_any(apart / STORAGE_PAGE_BYTES))
        return true;
    for (unsigned lane = 1; lane < WARP_SIZE; lane++)
        if ((storage_page_state(storage, indices[lane]) & PAGE_KIND) != kind)
            return false;
    return true;
}

/* These two give the tags that they met, joined bit by bit. A word's tag is as far into the tags as
 * the word is into the bytes. */
ROW_LOOP tag_t gather(const struct storage *storage, const uint64_t *indices, size_t skip,
                      bool has_tags, unsigned bytes, uint64_t *to)
{
    const unsigned char *data = storage->bytes + skip;
    const unsigned char *tags = (const unsigned char *)storage->tags + skip;
    uint64_t any = 0;
    if (!has_tags) {
#pragma GCC unroll 16
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            to[lane] = load_bits(data + indices[lane], bytes);
        return 0;
    }
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t index = indices[lane];
        any |= load_bits(tags + index, bytes);
        to[lane] = load_bits(data + index, bytes);
    }
    return (tag_t)(any | any >> 32);
}

static tag_t gather_bytes(const struct storage *storage, const uint64_t *indices, size_t skip,
                          bool has_tags, unsigned bytes, uint64_t *to)
{
    tag_t any = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        for (unsigned i = 0; has_tags && i < bytes; i++)
            any |= storage->tags[indices[lane] + skip + i];
        to[lane] = load_bits(storage->bytes + indices[lane] + skip, bytes);
    }
    return any;
}

/* False if some value has a tag. The destinations may then hold anything. */
ROW_LOOP bool load_scattered(const struct access *access, const struct lane_masks *masks,
                             const uint64_t *indices)
{
    const struct turn *turn = access->turn;
    const struct storage *storage = access->storage;
    alignas(ROW_ALIGNMENT) uint64_t values[WARP_SIZE];
    unsigned kind = storage_page_state(storage, indices[0]) & PAGE_KIND;
    unsigned bytes = access->event->element_bytes;
    if (kind == PAGE_UNWRITTEN || !is_one_kind(storage, indices, kind))
        return false;
    bool has_tags = kind == PAGE_TAGGED,
         is_whole = turn->decoded->may_fill_row || turn->lanes == turn->warp->alive;
    for (unsigned d = 0; d < turn->insn->destination_count; d++) {
        uint64_t *to = turn->registers.values[turn->insn->destinations[d].index];
        uint64_t *into = is_whole ? to : values;
        size_t skip = (size_t)d * bytes;
        if (!storage->shift ? gather_bytes(storage, indices, skip, has_tags, bytes, into)
            : bytes == sizeof(uint32_t) ? gather(storage, indices, skip, has_tags, 4, into)
                                        : gather(storage, indices, skip, has_tags, 8, into))
            return false;
        if (!is_whole)
            row_blend(to, values, masks);
    }
    return true;
}

ROW_LOOP void finish_load(const struct turn *turn, unsigned count)
{
    const struct ptx_insn *insn = turn->insn;
    for (unsigned d = 0; d < count; d++) {
        uint64_t *to = turn->registers.values[insn->destinations[d].index];
        FOR_LANES (lane, ptx_type_is_signed(insn->type) ? turn->lanes : 0)
            to[lane] = extend(to[lane], insn->type);
        register_mark(&turn->registers.states[insn->destinations[d].index], turn->lanes, 0);
    }
}

ROW_LOOP void store_row(const struct access *access, const struct lane_masks *masks,
                        struct word_row row)
{
    struct storage *storage = access->storage;
    bool has_tags = true;
    if (storage->pages) {
        has_tags = storage_admit(storage, row.first, false, access->turn->sim->journal);
        has_tags |= storage_admit(storage, row.last, false, access->turn->sim->journal);
    }
    eight_words *words = (eight_words *)(storage->bytes + row.start);
    eight_words *tags = (eight_words *)(storage->tags + row.start / WORD_BYTES);
    const four_lanes *from = (const four_lanes *)access->event->values[0];
    if (masks->lanes == ALL_LANES) { /* a page that is read first is faulted in twice */
        FOR_OCTETS (i)
            words[i] = octet_narrow(from[2 * i], from[2 * i + 1]);
    } else {
        FOR_OCTETS (i)
            words[i] ^= (words[i] ^ octet_narrow(from[2 * i], from[2 * i + 1])) & masks->octets[i];
    }
    if (has_tags && storage->shift) {
        FOR_OCTETS (i)
            tags[i] &= ~masks->octets[i];
    } else if (has_tags) {
        FOR_LANES (lane, masks->lanes)
            ((four_words *)(storage->tags + row.start))[lane] = (four_words){0};
    }
}

ROW_LOOP void scatter(const struct access *access, const uint64_t *indices, unsigned element,
                      unsigned bytes, unsigned shift)
{
    const struct storage storage = *access->storage;
    struct journal *journal = access->turn->sim->journal;
    const uint64_t *from = access->event->values[element];
    FOR_LANES (lane, access->turn->lanes) {
        size_t index = indices[lane] + (size_t)element * bytes;
        bool has_tags = !storage.pages || storage_admit(access->storage, index, false, journal);
        store_bits(storage.bytes + index, bytes, from[lane]);
        for (unsigned i = 0; has_tags && i < bytes >> shift; i++)
            storage.tags[(index >> shift) + i] = 0;
    }
}

ROW_LOOP void store_scattered(const struct access *access, const uint64_t *indices)
{
    unsigned bytes = access->event->element_bytes, shift = access->storage->shift;
    for (unsigned element = 0; element < access->turn->insn->source_count - 1u; element++) {
        if (shift && bytes == sizeof(uint32_t))
            scatter(access, indices, element, 4, 2);
        else if (shift)
            scatter(access, indices, element, 8, 2);
        else
            scatter(access, indices, element, bytes, 0);
    }
}

ROW_LOOP void announce(const struct access *access)
{
    struct sim *sim = access->turn->sim;
    enum ptx_space space = access->region->space;
    sim->work += ACCESS_WORK + lane_count(access->event->at.lanes) / 2;
    if (space == PTX_GLOBAL || space == PTX_SHARED)
        ANNOUNCE(sim, on_access, access->event);
    if (space == PTX_CONST)
        ANNOUNCE(sim, on_constant_access, access->event);
}

/* These two are false, with nothing done, if they do not apply. */
ROW_FUNCTION bool move_row(const struct access *access, const struct lane_masks *masks)
{
    struct word_row row;
    bool is_store = access->event->kind == ACCESS_STORE;
    /* In global memory, the words between a partial warp's may be another core's to write. */
    if ((is_store && access->storage->pages && masks->lanes != ALL_LANES) ||
        !find_row(access, &row))
        return false;
    announce(access);
    if (is_store)
        store_row(access, masks, row);
    else if (load_row(access, masks, row))
        finish_load(access->turn, 1);
    else
        access_move(access);
    return true;
}

ROW_FUNCTION bool move_scattered(const struct access *access, const struct lane_masks *masks)
{
    alignas(ROW_ALIGNMENT) uint64_t indices[WARP_SIZE];
    if ((access->event->element_bytes < WORD_BYTES && access->storage->shift) ||
        !find_indices(access, masks, indices))
        return false;
    announce(access);
    if (access->event->kind == ACCESS_STORE)
        store_scattered(access, indices);
    else if (load_scattered(access, masks, indices))
        finish_load(access->turn, access->turn->insn->destination_count);
    else
        access_move(access);
    return true;
}

VECTORIZED bool quick_access(const struct turn *turn)
{
    const struct lane_masks *masks = masks_of(turn->lanes);
    const struct ptx_insn *insn = turn->insn;
    if (turn->warp->block->in_flight || turn->frame->copying ||
        operand_marked(turn, &insn->sources[0]))
        return false;
    uint64_t room[1 + PTX_MOST_DESTINATIONS][WARP_SIZE];
    struct access_event event; /* to clear it first would take a tenth of the time */
    memset(event.values, 0, sizeof event.values);
    memset(event.tags, 0, sizeof event.tags);
    for (unsigned k = 1; k < insn->source_count; k++) {
        if (operand_marked(turn, &insn->sources[k]))
            return false;
        event.values[k - 1] = source_row(turn, k, room[k]);
    }
    event.at = turn_place(turn, turn->lanes);
    event.insn = insn;
    event.kind = insn->op == PTX_ST ? ACCESS_STORE : ACCESS_LOAD;
    event.continues = false;
    event.element_bytes = ptx_type_bytes(insn->type);
    event.bytes = turn->decoded->access_bytes;
    event.addresses = find_addresses(turn, room[0]);
    event.is_run = is_run(event.addresses, masks, event.bytes);
    struct access access =
        access_in(turn, region_number_at(turn->sim, event.addresses[first_lane(turn->lanes)]));
    const struct region *region = event.region = access.region;
    event.storage = access.storage->bytes;
    access.event = &event;
    if (region->bytes < event.bytes || region->released || access.storage->formula ||
        (event.kind == ACCESS_STORE &&
         (region->read_only || (region->space == PTX_GLOBAL && turn->sim->launch.takes_turns))))
        return false;
    bool is_row = event.is_run && turn->decoded->moves_a_word && region->space != PTX_LOCAL;
    if (!(is_row && move_row(&access, masks)) && !move_scattered(&access, masks))
        return false;
    if (event.kind == ACCESS_STORE) {
        if (region->space == PTX_GLOBAL && region->variable)
            turn->sim->keeps_state = true;
    } else if (access_polls(turn->insn)) {
        turn->warp->polled = true;
        if (region->space == PTX_GLOBAL)
            note_global_poll(turn, region);
    }
    return true;
}
