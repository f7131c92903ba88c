/* areas.c: allocating and freeing, and finding what an address belongs to. Device memory has the
 * simulator's own addresses, which no host has. Managed and pinned memory lies in a window that
 * both processes map. A __managed__ variable or registered memory is copied in and out at each
 * launch. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/say.h"
#include "engine/runtime/runtime.h"

#define MOST_CARD_BYTES (UINT64_C(4) << 30)

enum {
    ALIGNMENT = 256,
    MEMORY_FOR_EACH_BYTE = 4, /* ours, with what is known of it */
    NEAR_DEVICE_SHIFT = 39,
};

static bool is_in_window(const struct area *area)
{
    return area->kind == AREA_MANAGED || area->kind == AREA_PINNED;
}

uint64_t area_margin(const struct area *area)
{
    return is_in_window(area) ? align_up(area->bytes + 1, ALIGNMENT) : 0;
}

static uint64_t key_of(const struct runtime *rt, const struct areas *list, const struct area *area)
{
    return list == &rt->on_host ? area->address - area_margin(area)
                                : area->device_address - (UINT64_C(1) << NEAR_DEVICE_SHIFT);
}

/* How many of them start at or below an address. */
static size_t count_below(const struct runtime *rt, const struct areas *list, uint64_t address)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (key_of(rt, list, list->items[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(struct runtime *rt, struct areas *list, struct area *area)
{
    size_t place = count_below(rt, list, key_of(rt, list, area));
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1;
        list->items = memory_resize(list->items, list->capacity, sizeof(struct area *));
    }
    memmove(&list->items[place + 1], &list->items[place],
            (list->count++ - place) * sizeof(struct area *));
    list->items[place] = area;
}

static void remove_from_host(struct runtime *rt, size_t first, size_t end)
{
    struct areas *list = &rt->on_host;
    if (first < end)
        memmove(&list->items[first], &list->items[end],
                (list->count - end) * sizeof(struct area *));
    list->count -= end - first;
}

static uint64_t area_end(const struct area *area)
{
    return area->address + area->bytes + area_margin(area);
}

struct area *area_at(const struct runtime *rt, uint64_t address)
{
    bool is_device = address >= FIRST_DEVICE_ADDRESS;
    const struct areas *list = is_device ? &rt->on_device : &rt->on_host;
    size_t below = count_below(rt, list, address);
    struct area *area = below ? list->items[below - 1] : NULL;
    if (area && is_device)
        return (address - key_of(rt, list, area)) >> (NEAR_DEVICE_SHIFT + 1) ? NULL : area;
    return area && address < area_end(area) ? area : NULL;
}

struct area *area_of_shadow(const struct runtime *rt, uint64_t address)
{
    for (size_t i = 0; i < rt->variables.count; i++)
        if (address - rt->variables.items[i]->shadow < rt->variables.items[i]->bytes)
            return rt->variables.items[i];
    return NULL;
}

uint64_t areas_translate(const void *self, uint64_t address)
{
    const struct area *area = area_at(self, address);
    return area ? area->device_address + (address - area->address) : address;
}

uint64_t area_offset(const struct area *area, uint64_t address)
{
    return address - (address >= FIRST_DEVICE_ADDRESS ? area->device_address : area->address);
}

static struct area *add_area(struct runtime *rt, enum area_kind kind, uint32_t region,
                             uint64_t host_address)
{
    const struct region *placed = sim_region(rt->sim, region);
    struct area *area = ARENA_NEW(rt->arena, struct area);
    *area = (struct area){.kind = kind,
                          .region = region,
                          .address = host_address ? host_address : placed->address,
                          .bytes = placed->bytes,
                          .device_address = placed->address,
                          .made_at = rt->site};
    insert(rt, &rt->on_device, area);
    if (host_address)
        insert(rt, &rt->on_host, area);
    if (area_is_mirrored(area))
        insert(rt, &rt->mirrors, area);
    return area;
}

enum status areas_begin(struct runtime *rt, struct error *err)
{
    uint64_t share = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) /
                         MEMORY_FOR_EACH_BYTE >>
                     28 << 28;
    rt->card_bytes = share && share < MOST_CARD_BYTES ? share : MOST_CARD_BYTES;
    rt->window_file = memfd_create("managed", MFD_CLOEXEC);
    return rt->window_file < 0 ? error_from_errno(err, "cannot make shared memory") : STATUS_OK;
}

void areas_end(struct runtime *rt)
{
    if (rt->window)
        munmap(rt->window, WINDOW_BYTES);
    close(rt->window_file);
    free(rt->on_device.items);
    free(rt->on_host.items);
    free(rt->variables.items);
    free(rt->mirrors.items);
}

static bool open_window(struct runtime *rt)
{
    if (rt->window || !rt->call->window || ftruncate(rt->window_file, WINDOW_BYTES) != 0)
        return rt->window != NULL;
    char *start = mmap(NULL, WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                       rt->window_file, 0);
    rt->window = start == MAP_FAILED ? NULL : start;
    rt->program_window = rt->call->window;
    return rt->window != NULL;
}

/* The program's address of free room, or 0. Room is used again only when all the rest has been. */
static uint64_t find_room(struct runtime *rt, uint64_t bytes)
{
    const struct areas *list = &rt->on_host;
    for (int laps = 0; laps < 2;) {
        if (rt->window_cursor + bytes > WINDOW_BYTES) {
            rt->window_cursor = 0;
            laps++;
            continue;
        }
        uint64_t start = rt->program_window + rt->window_cursor;
        size_t end = count_below(rt, list, start + bytes - 1), first = end;
        while (first && area_end(list->items[first - 1]) > start &&
               list->items[first - 1]->freed_at)
            first--;
        if (first && area_end(list->items[first - 1]) > start) {
            rt->window_cursor =
                align_up(area_end(list->items[first - 1]), ALIGNMENT) - rt->program_window;
            continue;
        }
        remove_from_host(rt, first, end);
        rt->window_cursor += align_up(bytes, ALIGNMENT);
        return start;
    }
    return 0;
}

static struct area *allocate_in_window(struct runtime *rt, enum area_kind kind, uint64_t bytes)
{
    uint64_t side = area_margin(&(struct area){.kind = kind, .bytes = bytes});
    uint64_t start = open_window(rt) ? find_room(rt, bytes + 2 * side) : 0;
    uint32_t region =
        start ? sim_allocate_in(rt->sim, bytes, rt->window + (start + side - rt->program_window))
              : 0;
    return region ? add_area(rt, kind, region, start + side) : NULL;
}

static void refuse_allocation(struct runtime *rt)
{
    uint64_t bytes = rt->call->bytes, beyond_any_card = UINT64_C(1) << 40;
    if (bytes >= beyond_any_card) {
        runtime_fail(rt, FINDING_FAILED_CALL, CUDA_OUT_OF_MEMORY,
                     say_count(rt->arena, bytes, "%1$s fails: no GPU has %2$" PRIu64 " byte",
                               "%1$s fails: no GPU has %2$" PRIu64 " bytes", rt->call->name, bytes))
            ->advice =
            say_text("Check how the size is worked out. An `int` that has overflowed, or "
                     "is negative, becomes a huge size.");
        return;
    }
    struct finding *finding = runtime_fail(
        rt, FINDING_UNSUPPORTED, CUDA_OUT_OF_MEMORY,
        say_count(rt->arena, bytes,
                  "%1$s fails: the simulator has no room for another %2$" PRIu64 " byte",
                  "%1$s fails: the simulator has no room for another %2$" PRIu64 " bytes",
                  rt->call->name, bytes));
    finding->detail =
        say(rt->arena, "Its card has %1$" PRIu64 " MiB, of which %2$" PRIu64 " are in use.",
            rt->card_bytes >> 20, rt->used_bytes >> 20);
    finding->advice =
        say_text("Run the program on a smaller input, and free what it is done with.");
}

void do_allocate(struct runtime *rt)
{
    enum area_kind kind = rt->call->flags;
    uint64_t bytes = rt->call->bytes;
    struct area *area = NULL;
    if (!rt->call->address) {
        struct finding *finding =
            runtime_fail(rt, FINDING_FAILED_CALL, CUDA_INVALID_VALUE,
                         say(rt->arena, "%s is given a null pointer", rt->call->name));
        finding->cause = CAUSE_NULL_POINTER;
        finding->advice = say_text("Pass the pointer's address, as in `cudaMalloc(&data, bytes)`.");
        return;
    }
    if (!bytes)
        return;
    if (kind == AREA_DEVICE && bytes <= rt->card_bytes - rt->used_bytes) {
        uint32_t region = sim_allocate(rt->sim, bytes, NULL, SIM_UNWRITTEN);
        area = region ? add_area(rt, kind, region, 0) : NULL;
    } else if (kind != AREA_DEVICE &&
               bytes <= rt->card_bytes - (kind == AREA_PINNED ? 0 : rt->used_bytes)) {
        area = allocate_in_window(rt, kind == AREA_PINNED ? kind : AREA_MANAGED, bytes);
    }
    if (!area) {
        refuse_allocation(rt);
        return;
    }
    rt->used_bytes += kind == AREA_PINNED ? 0 : bytes;
    area->pitch = rt->call->rows ? bytes / rt->call->rows : 0;
    area->unpadded_bytes = rt->call->other < bytes ? rt->call->other : 0;
    if (area->kind == AREA_MANAGED)
        unset_keep_pristine(rt, area);
    rt->reply.rewatch |= host_can_use(area);
    rt->reply.values[0] = area->address;
}

static void release(struct runtime *rt, struct area *area)
{
    unset_check_leftover(rt, area);
    area->freed_at = rt->site;
    if (host_can_use(area))
        unset_host_wrote(rt, area->address, area->address + area->bytes);
    sim_release(rt->sim, area->region);
    rt->used_bytes -= area->kind == AREA_DEVICE || area->kind == AREA_MANAGED ? area->bytes : 0;
    if (area->kind == AREA_REGISTERED) {
        size_t end = count_below(rt, &rt->on_host, area->address);
        remove_from_host(rt, end - 1, end);
    } else if (is_in_window(area)) {
        fallocate(rt->window_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)(area->address - rt->program_window), (off_t)area->bytes);
        rt->lately_freed[rt->freed_count++ % MOST_WATCHED_AREAS] = area;
        rt->reply.rewatch = true;
    }
}

void areas_reset(struct runtime *rt)
{
    for (size_t i = 0; i < rt->on_device.count; i++) {
        struct area *area = rt->on_device.items[i];
        const struct ptx_variable *variable = sim_region(rt->sim, area->region)->variable;
        if (!variable && !area->freed_at) {
            release(rt, area);
            area->was_reset = true;
        } else if (variable && area->kind == AREA_VARIABLE && !variable->relocation_count) {
            sim_set_contents(rt->sim, area->region, 0, area->bytes, SIM_ZEROED);
            if (variable->initial)
                memcpy(sim_buffer_data(rt->sim, area->region), variable->initial, area->bytes);
        }
    }
}

void area_relate(struct runtime *rt, struct finding *finding, const struct area *area)
{
    const struct ptx_variable *variable = sim_region(rt->sim, area->region)->variable;
    if (variable && variable->line)
        places_relate(rt->places, finding, (struct source_line){variable->file, variable->line},
                      say_text("the variable is declared here"));
    else if (area->was_reset)
        runtime_relate(rt, finding, area->freed_at, say_text("this frees all memory"));
    else if (area->freed_at)
        runtime_relate(rt, finding, area->freed_at, say_text("it is freed here"));
    else if (!variable)
        runtime_relate(rt, finding, area->made_at,
                       say_count(rt->arena, area->bytes, "this allocates %" PRIu64 " byte for it",
                                 "this allocates %" PRIu64 " bytes for it", area->bytes));
}

static const char *advise_on_freeing(const struct area *area)
{
    if (!area || area->kind == AREA_REGISTERED)
        return say_text("Give each pointer back where it came from: `malloc` to `free`, `new` to "
                        "`delete`, cudaMalloc to cudaFree, cudaMallocHost to cudaFreeHost.");
    if (area->kind == AREA_PINNED)
        return say_text("It is pinned memory, so free it with cudaFreeHost.");
    return area->shadow ? say_text("It is a variable, which lasts as long as the program does.")
                        : say_text("Free it with cudaFree.");
}

const char *area_advise_on_freed(struct runtime *rt, const struct area *area, const char *otherwise)
{
    if (area->was_reset)
        return say_text("Call cudaDeviceReset last of all.");
    return places_is_in_destructor(rt->places, area->freed_at)
               ? say_text("A destructor frees it. Check when that object ends, and whether it is a "
                          "copy: passing an object by value, to a kernel too, makes one that "
                          "shares the pointer.")
               : otherwise;
}

static void report_freed_twice(struct runtime *rt, const struct area *area)
{
    const char *name = rt->call->name;
    if (runtime_has_blamed(rt, blame_freed(area)))
        return;
    struct finding *finding =
        area->was_reset
            ? runtime_fail(rt, FINDING_FAILED_CALL, CUDA_INVALID_VALUE,
                           say(rt->arena, "%s fails: the memory has been freed already", name))
            : runtime_report(rt, FINDING_FREED, CAUSE_FREED_TWICE,
                             say(rt->arena, "%s frees memory that has been freed already", name));
    area_relate(rt, finding, area);
    finding->advice =
        area_advise_on_freed(rt, area,
                             say_text("Free each allocation once. Look for a name that is "
                                      "repeated, or two pointers to the same memory."));
}

static void report_wrong_free(struct runtime *rt, const struct area *area, const char *message)
{
    if (!area && runtime_has_blamed(rt, blame_host_pointer(rt->call->address)))
        return;
    struct finding *finding = runtime_report(rt, FINDING_FREED, CAUSE_WRONG_FREE, message);
    finding->advice = advise_on_freeing(area);
    if (area)
        area_relate(rt, finding, area);
}

void do_free(struct runtime *rt)
{
    const struct stand_in_call *call = rt->call;
    struct area *area = area_at(rt, call->address);
    struct stream_step step;
    if (!call->address || (call->is_async && !stream_take_step(rt, &step)))
        return;
    if (!call->is_async)
        do_await_device(rt);
    if (rt->reply.error)
        return;
    bool is_its_kind = area && (area->kind == call->flags ||
                                (area->kind == AREA_MANAGED && call->flags == AREA_DEVICE));
    rt->reply.error = CUDA_INVALID_VALUE;
    if (area && area->freed_at) {
        report_freed_twice(rt, area);
    } else if (!is_its_kind) {
        report_wrong_free(
            rt, area, say(rt->arena, "%s is given a pointer that is not its to free", call->name));
    } else if (call->address != area->address) {
        struct finding *finding = runtime_report(
            rt, FINDING_FREED, CAUSE_WRONG_FREE,
            say(rt->arena, "%s is given a pointer that is not to the start of its allocation",
                call->name));
        finding->advice = say_text("Keep the pointer as it was allocated, and move a copy of it.");
        area_relate(rt, finding, area);
    } else {
        if (call->is_async)
            stream_use(rt, &step, area, ACCESS_STORE, spans_of_rows(0, 0, area->bytes, 1));
        release(rt, area);
        rt->reply.error = CUDA_OK;
    }
}

void do_host_free(struct runtime *rt)
{
    const struct area *area = area_at(rt, rt->call->address);
    rt->reply.values[0] = area != NULL;
    if (area && area->freed_at)
        report_freed_twice(rt, area);
    else if (area)
        report_wrong_free(rt, area,
                          say_text("`free` or `delete` is given memory that CUDA allocated"));
}

void do_register_variable(struct runtime *rt)
{
    const struct stand_in_call *call = rt->call;
    const char *name = runtime_read_name(rt);
    uint32_t first = 0;
    for (size_t m = 0; m < rt->module_count; first += (uint32_t)rt->modules[m++]->variable_count) {
        for (uint32_t i = 0; m + 1 == call->handle && i < rt->modules[m]->variable_count; i++) {
            const struct ptx_variable *variable = &rt->ptx->variables[first + i];
            if (variable->is_extern || !text_equal(variable->symbol, name))
                continue;
            uint32_t region = sim_variable_buffer(rt->sim, first + i, variable->element);
            if (!region)
                return;
            struct area *area = call->flags
                                    ? add_area(rt, AREA_MANAGED_VARIABLE, region, call->address)
                                    : add_area(rt, AREA_VARIABLE, region, 0);
            area->shadow = call->address;
            area->is_mapped = call->flags;
            area->is_shadow_watched = !call->flags && !call->is_const && variable->line;
            rt->reply.rewatch = true;
            if (call->flags)
                runtime_write(rt, area->address, sim_buffer_data(rt->sim, region), area->bytes);
            insert(rt, &rt->variables, area);
        }
    }
}

void do_find_symbol(struct runtime *rt)
{
    const struct area *area = area_of_shadow(rt, rt->call->address);
    if (area && area->shadow == rt->call->address) {
        rt->reply.values[0] = area->address;
        rt->reply.values[1] = area->bytes;
        return;
    }
    rt->reply.error = CUDA_INVALID_SYMBOL;
    rt->lost_work = true;
    runtime_report(
        rt, FINDING_COPY, CAUSE_NO_SYMBOL,
        say(rt->arena, "%s is not given a __device__ or __constant__ variable", rt->call->name))
        ->advice = say_text("Write the variable's bare name, with no `&`, index or quotes. For "
                            "memory from cudaMalloc, use cudaMemcpy.");
}

void do_register_host(struct runtime *rt)
{
    const struct stand_in_call *call = rt->call;
    size_t below = count_below(rt, &rt->on_host, call->address + call->bytes - 1);
    bool is_known = below && area_end(rt->on_host.items[below - 1]) > call->address;
    bool is_valid = call->address && call->address < FIRST_DEVICE_ADDRESS && call->bytes;
    uint32_t region =
        is_valid && !is_known ? sim_allocate(rt->sim, call->bytes, NULL, SIM_ZEROED) : 0;
    if (region)
        add_area(rt, AREA_REGISTERED, region, call->address);
    else if (is_valid && !is_known)
        refuse_allocation(rt);
    else
        runtime_fail(
            rt, FINDING_FAILED_CALL, is_valid ? CUDA_ALREADY_REGISTERED : CUDA_INVALID_VALUE,
            say_text("cudaHostRegister fails: it needs host memory that is not pinned yet"));
}

void do_unregister_host(struct runtime *rt)
{
    struct area *area = area_at(rt, rt->call->address);
    do_await_device(rt);
    if (area && area->kind == AREA_REGISTERED && area->address == rt->call->address)
        release(rt, area);
    else
        runtime_fail(rt, FINDING_FAILED_CALL, CUDA_NOT_REGISTERED,
                     say_text("cudaHostUnregister fails: that memory is not registered"));
}

void do_describe_pointer(struct runtime *rt)
{
    struct area *area = area_at(rt, rt->call->address);
    bool is_inside = area && !area->freed_at && area_offset(area, rt->call->address) < area->bytes;
    rt->reply.values[0] = is_inside ? area->kind : 0;
    rt->reply.values[1] = rt->call->address;
    if (rt->call->flags && is_inside && host_can_use(area))
        area->is_mapped |= area->kind == AREA_REGISTERED;
    else if (rt->call->flags)
        runtime_fail(rt, FINDING_FAILED_CALL, CUDA_INVALID_VALUE,
                     say(rt->arena, "%s fails: that memory is not pinned", rt->call->name));
}

void do_advise(struct runtime *rt)
{
    const struct area *area = area_at(rt, rt->call->address);
    uint64_t offset = area ? area_offset(area, rt->call->address) : 0;
    if (!area || area->freed_at ||
        (area->kind != AREA_MANAGED && area->kind != AREA_MANAGED_VARIABLE) ||
        offset >= area->bytes || rt->call->bytes > area->bytes - offset)
        runtime_fail(
            rt, FINDING_FAILED_CALL, CUDA_INVALID_VALUE,
            say(rt->arena, "%s fails: not all of those bytes are managed memory", rt->call->name));
}
