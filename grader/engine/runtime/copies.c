/* copies.c: cudaMemcpy and cudaMemset in all their forms. When each makes the host wait follows
 * "API synchronization behavior" in the CUDA Runtime API's manual. */
#include <string.h>

#include "base/say.h"
#include "engine/runtime/runtime.h"

/* cudaMemcpyKind. Its bits say which end is on the device. */
enum {
    TO_DEVICE = 1,
    FROM_DEVICE = 2,
    ANY_DIRECTION = 4
};

/* One end of a copy, looked up. */
struct side {
    struct copy_end end;
    struct area *area; /* NULL for ordinary, pageable memory */
    uint64_t offset;   /* in that area */
    bool is_target;
};

static struct side side_of(const struct runtime *rt, struct copy_end end, bool is_target)
{
    struct area *area = area_at(rt, end.address);
    return (struct side){end, area, area ? area_offset(area, end.address) : 0, is_target};
}

static bool is_on_device(const struct side *side)
{
    return side->area && !host_can_use(side->area);
}

/* From the first byte to the last; huge if that overflows. */
static uint64_t extent_of(const struct runtime *rt, const struct side *side)
{
    uint64_t extent;
    return __builtin_mul_overflow(rt->call->rows - 1, side->end.pitch, &extent) ||
                   __builtin_add_overflow(extent, rt->call->bytes, &extent)
               ? UINT64_MAX
               : extent;
}

static struct finding *refuse(struct runtime *rt, enum finding_code code, enum finding_cause cause,
                              const char *message)
{
    rt->reply.error = CUDA_INVALID_VALUE;
    rt->lost_work = true;
    return runtime_report(rt, code, cause, message);
}

static struct finding *refuse_once(struct runtime *rt, struct blame blame, enum finding_code code,
                                   enum finding_cause cause, const char *message)
{
    rt->reply.error = CUDA_INVALID_VALUE;
    rt->lost_work = true;
    return runtime_blame(rt, blame, code, cause, message);
}

static const char size_advice[] =
    SAY_LATER("Sizes are in bytes. Work this one out as the allocation's is, and use the same "
              "element type in both.");

static bool fits_host(struct runtime *rt, const struct side *side)
{
    uint64_t extent = extent_of(rt, side), room = host_room(rt, &side->end);
    if (!side->end.address) {
        refuse(rt, FINDING_COPY, CAUSE_NULL_POINTER,
               say(rt->arena, "%s is given a null pointer", rt->call->name))
            ->advice = say_text("Allocate the memory before this call.");
        return false;
    }
    if (side->end.is_freed) {
        refuse_once(rt, (struct blame){CAUSE_FREED_BUFFER, side->end.address}, FINDING_FREED,
                    CAUSE_FREED_BUFFER,
                    say(rt->arena, "%s uses host memory that has been freed", rt->call->name))
            ->advice = say_text("Free a buffer only after its last use.");
        rt->reply.error = CUDA_OK; /* CUDA cannot tell */
        return false;
    }
    if (!room || extent <= room)
        return true;
    struct finding *finding = refuse_once(
        rt, (struct blame){CAUSE_TOO_MANY_BYTES, side->end.address}, FINDING_COPY,
        CAUSE_TOO_MANY_BYTES,
        side->is_target ? say_count(rt->arena, extent,
                                    "%1$s writes %2$" PRIu64
                                    " byte to a host buffer that has room for at most %3$" PRIu64,
                                    "%1$s writes %2$" PRIu64
                                    " bytes to a host buffer that has room for at most %3$" PRIu64,
                                    rt->call->name, extent, room)
                        : say_count(rt->arena, extent,
                                    "%1$s reads %2$" PRIu64
                                    " byte from a host buffer that has at most %3$" PRIu64,
                                    "%1$s reads %2$" PRIu64
                                    " bytes from a host buffer that has at most %3$" PRIu64,
                                    rt->call->name, extent, room));
    finding->detail = say_text("CUDA cannot tell, and would use whatever lies behind that buffer. "
                               "Here the copy was left out.");
    finding->advice = say_text("Sizes are in bytes: check this one and the buffer's. Pass the "
                               "pointer itself, not its address.");
    rt->reply.error = CUDA_OK;
    return false;
}

/* A kernel that ran past an area which is too small for this copy too was not at fault itself. */
static bool explains_overrun(struct runtime *rt, const struct area *area)
{
    const struct finding_list *all = &rt->report->findings;
    for (struct finding *old = all->items; old != all->items + all->count; old++) {
        if (old->code != FINDING_OUT_OF_BOUNDS || old->region != area->region || area->shadow)
            continue;
        area_relate(rt, old, area);
        old->detail =
            say(rt->arena, "The buffer is also too small for a later %s.", rt->call->name);
        old->advice = say_text("Check the allocation's size. It is in bytes: the number of "
                               "elements times the size of one.");
        return true;
    }
    return false;
}

static bool was_refused(const struct runtime *rt, const struct side *side)
{
    return side->area && side->area->refused_bytes == extent_of(rt, side);
}

static bool fits(struct runtime *rt, const struct side *side, const struct side *other)
{
    struct area *area = side->area;
    const char *name = rt->call->name;
    uint64_t extent = extent_of(rt, side);
    struct finding *finding;
    if (rt->call->rows > 1 && side->end.pitch < rt->call->bytes) {
        refuse(rt, FINDING_COPY, CAUSE_SHORT_PITCH,
               say_count(rt->arena, rt->call->bytes,
                         "%1$s is given rows of %2$" PRIu64 " byte, but a pitch of only %3$" PRIu64,
                         "%1$s is given rows of %2$" PRIu64
                         " bytes, but a pitch of only %3$" PRIu64,
                         name, rt->call->bytes, side->end.pitch))
            ->advice =
            say_text("Both are in bytes. A pitch is the distance from one row to the next.");
        rt->reply.error = CUDA_INVALID_PITCH;
        return false;
    }
    if (!area)
        return fits_host(rt, side);
    if (area->freed_at) {
        finding = refuse_once(rt, blame_freed(area), FINDING_FREED, CAUSE_FREED_BUFFER,
                              say(rt->arena, "%s uses memory that has been freed", name));
        finding->advice =
            area_advise_on_freed(rt, area, say_text("Free a buffer only after its last use."));
    } else if (side->offset > area->bytes || extent > area->bytes - side->offset) {
        if (was_refused(rt, side) || (side->offset && was_refused(rt, other)) ||
            (extent > area->bytes && explains_overrun(rt, area))) { /* the same mistake */
            rt->reply.error = CUDA_INVALID_VALUE;
            return false;
        }
        uint64_t room = side->offset > area->bytes ? 0 : area->bytes - side->offset;
        finding =
            refuse(rt, FINDING_COPY, CAUSE_TOO_MANY_BYTES,
                   side->is_target
                       ? say_count(rt->arena, extent,
                                   "%1$s writes %2$" PRIu64
                                   " byte where there is room for only %3$" PRIu64,
                                   "%1$s writes %2$" PRIu64
                                   " bytes where there is room for only %3$" PRIu64,
                                   name, extent, room)
                       : say_count(rt->arena, extent,
                                   "%1$s reads %2$" PRIu64 " byte where there are only %3$" PRIu64,
                                   "%1$s reads %2$" PRIu64 " bytes where there are only %3$" PRIu64,
                                   name, extent, room));
        finding->detail = say_text("The call fails with cudaErrorInvalidValue, and moves nothing.");
        finding->advice =
            side->offset && extent <= area->bytes
                ? say_text("The pointer is not to the start of its buffer. Check the size, which "
                           "is in bytes, and what is added to the pointer, which counts elements.")
                : say_text(size_advice);
        area->refused_bytes = extent;
    } else {
        return true;
    }
    area_relate(rt, finding, area);
    return false;
}

static void report_host_pointer(struct runtime *rt, const struct side *side)
{
    const char *name = rt->call->name;
    if (!side->end.address) {
        refuse(rt, FINDING_COPY, CAUSE_NULL_POINTER,
               say(rt->arena, "%s is given a null pointer", name))
            ->advice = say_text("Allocate it with cudaMalloc before this call. A function that "
                                "does so for its caller needs the pointer's address.");
        return;
    }
    struct finding *finding = refuse_once(
        rt, blame_host_pointer(side->end.address), FINDING_COPY, CAUSE_WRONG_DIRECTION,
        side->is_target
            ? say(rt->arena, "%s is to write to the device, but its destination is not there", name)
            : say(rt->arena, "%s is to read from the device, but its source is not there", name));
    finding->detail = say_text("The call fails with cudaErrorInvalidValue, and moves nothing.");
    finding->advice =
        area_of_shadow(rt, side->end.address)
            ? say_text("A __device__ or __constant__ variable has no address in host code. Use "
                       "cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or get one with "
                       "cudaGetSymbolAddress.")
            : say_text("Pass the pointer that cudaMalloc has filled in, with no `&` before it, and "
                       "check that it has been allocated by now.");
}

static bool is_misplaced(const struct side *side, bool said_device)
{
    return said_device ? !side->area : is_on_device(side);
}

static bool has_right_direction(struct runtime *rt, const struct side *to, const struct side *from)
{
    static const char *const kinds[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                        "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
    unsigned said = rt->call->flags;
    if (said > ANY_DIRECTION) {
        refuse(rt, FINDING_COPY, CAUSE_WRONG_DIRECTION,
               say(rt->arena, "%1$s is given %2$u as its direction, which is none", rt->call->name,
                   said));
        rt->reply.error = CUDA_INVALID_DIRECTION;
        return false;
    }
    bool to_is_wrong = is_misplaced(to, said & TO_DEVICE);
    bool from_is_wrong = is_misplaced(from, said & FROM_DEVICE);
    if (said == ANY_DIRECTION || !(to_is_wrong || from_is_wrong))
        return true;
    if (!is_on_device(to) && !is_on_device(from) && !(to_is_wrong && from_is_wrong)) {
        report_host_pointer(rt, to_is_wrong ? to : from);
        return false;
    }
    unsigned meant = (is_on_device(to) ? TO_DEVICE : 0) | (is_on_device(from) ? FROM_DEVICE : 0);
    struct finding *finding =
        refuse(rt, FINDING_COPY, CAUSE_WRONG_DIRECTION,
               say(rt->arena, "this copy says %1$s, but its pointers are those of a %2$s",
                   kinds[said], kinds[meant]));
    finding->advice =
        say_text("The destination comes first, as in an assignment, and then the source. Check "
                 "their order, which of them is the device's copy, and the direction.");
    bool fails = (to_is_wrong && !to->area) || (from_is_wrong && !from->area);
    finding->detail =
        fails ? say_text("The call fails with cudaErrorInvalidValue, and moves nothing.")
              : say_text("What CUDA then does is undefined.");
    rt->reply.error = fails ? CUDA_INVALID_VALUE : CUDA_OK;
    return !fails;
}

static struct spans rows_of(const struct runtime *rt, const struct side *side)
{
    return spans_of_rows(side->offset, side->end.pitch, rt->call->bytes, rt->call->rows);
}

static void use(struct runtime *rt, const struct stream_step *step, const struct side *side)
{
    struct area *area = side->area;
    if (area)
        stream_use(rt, step, area, side->is_target ? ACCESS_STORE : ACCESS_LOAD, rows_of(rt, side));
    if (area && side->is_target && !area->fill_count++ && !side->offset &&
        (rt->call->rows == 1 || area->pitch)) {
        area->filled_at = rt->site;
        area->filled_bytes = rt->call->bytes * rt->call->rows;
        rt->wants_next_footprint |= area->shadow && is_size_slip(rt, area, area->filled_bytes);
    }
    if (area && side->is_target) {
        area->shadow_set_at = NULL;
        if (area->unpadded_bytes && rt->call->rows > 1 && !area->is_copied_by_rows)
            area->is_copied_by_rows = rt->wants_next_footprint = true;
    }
    struct area *variable = area ? NULL : area_of_shadow(rt, side->end.address);
    if (variable && side->is_target) { /* the program uses the shadow as its own copy */
        variable->is_shadow_watched = false;
        rt->reply.rewatch = true;
    }
    if (side->is_target && !is_on_device(side))
        unset_host_wrote(rt, side->end.address, side->end.address + extent_of(rt, side));
}

static char *data_of(const struct runtime *rt, const struct side *side, uint64_t row)
{
    return (char *)sim_buffer_data(rt->sim, side->area->region) + side->offset +
           row * side->end.pitch;
}

static bool move_row(struct runtime *rt, const struct side *to, const struct side *from,
                     uint64_t row, uint64_t bytes)
{
    uint64_t to_row = row * to->end.pitch, from_row = row * from->end.pitch;
    if (is_on_device(to) && is_on_device(from)) {
        sim_copy(rt->sim, to->area->region, to->offset + to_row, from->area->region,
                 from->offset + from_row, bytes);
        return true;
    }
    if (is_on_device(from))
        return runtime_write(rt, to->end.address + to_row, data_of(rt, from, row), bytes);
    if (is_on_device(to)) {
        sim_set_contents(rt->sim, to->area->region, to->offset + to_row, bytes, SIM_OVERWRITTEN);
        return runtime_read(rt, from->end.address + from_row, data_of(rt, to, row), bytes);
    }
    char *held = memory_resize(NULL, bytes, 1);
    bool moved = runtime_read(rt, from->end.address + from_row, held, bytes) &&
                 runtime_write(rt, to->end.address + to_row, held, bytes);
    free(held);
    return moved;
}

static bool copy_makes_host_wait(const struct runtime *rt, const struct side *to,
                                 const struct side *from)
{
    bool is_within_host = !is_on_device(to) && !is_on_device(from);
    if (!rt->call->is_async)
        return !(is_on_device(to) && is_on_device(from));
    bool is_managed = (to->area && to->area->kind == AREA_MANAGED) ||
                      (from->area && from->area->kind == AREA_MANAGED);
    return !to->area || (is_within_host && !is_managed);
}

static void pass_time(struct runtime *rt, unsigned bytes_a_nanosecond)
{
    rt->time += rt->call->bytes * rt->call->rows / bytes_a_nanosecond;
}

void do_copy(struct runtime *rt)
{
    enum {
        BUS_RATE = 12,
        MEMORY_RATE = 160
    };
    const struct stand_in_call *call = rt->call;
    struct side to = side_of(rt, call->to, true), from = side_of(rt, call->from, false);
    struct stream_step step;
    if (!call->bytes || !call->rows || !has_right_direction(rt, &to, &from) ||
        !fits(rt, &to, &from) || !fits(rt, &from, &to) || !stream_take_step(rt, &step))
        return;
    if (!is_on_device(&to) && !is_on_device(&from))
        unset_host_read(rt, from.end.address, from.end.address + extent_of(rt, &from),
                        HOST_IN_BULK);
    use(rt, &step, &from);
    use(rt, &step, &to);
    if (copy_makes_host_wait(rt, &to, &from))
        host_await_stream(rt, step.slot);
    if (rt->fault)
        return;
    for (uint64_t row = 0; row < call->rows; row++) {
        if (!move_row(rt, &to, &from, row, call->bytes)) {
            refuse(rt, FINDING_COPY, CAUSE_WILD_ADDRESS,
                   say(rt->arena, "%s reaches host memory that does not exist", call->name))
                ->advice = say_text("Check where the host's pointer gets its value, and the size.");
            return;
        }
    }
    pass_time(rt, is_on_device(&to) && is_on_device(&from) ? MEMORY_RATE : BUS_RATE);
    if (!is_on_device(&from) || is_on_device(&to))
        return;
    struct delivery_route route = {from.area, from.offset, from.end.pitch, to.end.address,
                                   to.end.pitch};
    struct spans rows = rows_of(rt, &from);
    unset_deliver(rt, &route, &rows);
    spans_free(&rows);
    uint64_t room = to.area ? to.area->bytes - to.offset : host_room(rt, &to.end);
    if (call->rows == 1 && !from.offset)
        unset_suspect_short_copy(rt, &route, call->bytes, room);
}

static void check_set_value(struct runtime *rt, const struct area *area)
{
    const uint32_t each_byte = 0x01010101;
    uint32_t value = rt->call->flags, byte = value & UINT8_MAX;
    if (value == byte * each_byte || (value == UINT8_MAX && !rt->call->bytes))
        return;
    if (!rt->call->bytes && value == area->bytes) {
        rt->lost_work = true;
        runtime_report(rt, FINDING_COPY, CAUSE_TOO_FEW_BYTES,
                       say(rt->arena, "%s sets nothing: its size is 0", rt->call->name))
            ->advice = say_text("The value comes before the size, as in "
                                "`cudaMemset(data, 0, bytes)`.");
    } else if (rt->call->bytes && ((int32_t)value > UINT8_MAX || (int32_t)value < INT8_MIN)) {
        struct finding finding = {
            FINDING_COPY, SEVERITY_WARNING,
            .message = say(rt->arena, "%1$s is given the value %2$d, but sets each byte to %3$u",
                           rt->call->name, (int32_t)value, byte),
            .advice = say_text("It sets bytes, not elements. Fill the buffer in a kernel, or copy "
                               "the values from the host.")};
        places_put(rt->places, &finding, places_line(rt->places, rt->site));
        runtime_keep(rt, &finding);
    }
}

void do_set(struct runtime *rt)
{
    enum {
        MEMORY_RATE = 320
    };
    const struct stand_in_call *call = rt->call;
    struct side to = side_of(rt, call->to, true);
    struct stream_step step;
    if (to.area)
        check_set_value(rt, to.area);
    if (!call->bytes || !call->rows)
        return;
    if (!to.area) {
        report_host_pointer(rt, &to);
        return;
    }
    if (!fits(rt, &to, &to) || !stream_take_step(rt, &step))
        return;
    use(rt, &step, &to);
    if (!call->is_async && !is_on_device(&to))
        host_await_stream(rt, step.slot);
    for (uint64_t row = 0; row < call->rows; row++) {
        sim_set_contents(rt->sim, to.area->region, to.offset + row * to.end.pitch, call->bytes,
                         SIM_OVERWRITTEN);
        memset(data_of(rt, &to, row), (int)call->flags, call->bytes);
        if (area_is_mirrored(to.area))
            runtime_write(rt, to.end.address + row * to.end.pitch, data_of(rt, &to, row),
                          call->bytes);
    }
    pass_time(rt, MEMORY_RATE);
}
