/* host.c: the stand-in's line to the simulator, and its watch on the host's own code.
 * That code is compiled with -fsanitize=thread, but only for the call that this puts before each
 * access: the functions called are these, and no sanitizer is linked. */
#include <errno.h>
#include <fcntl.h>
#include <printf.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include "stand_in.h"

enum {
    INITIALIZATION_ERROR = 3,
    SIGNAL_STACK_BYTES = 1 << 16,
    MOST_FREED_BLOCKS = 64,
    MOST_PRINTED_VALUES = 32,
};

/* glibc's own, which ours stand in front of. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t line_lock = PTHREAD_MUTEX_INITIALIZER, heap_lock = PTHREAD_MUTEX_INITIALIZER;
static int line = -1, window_file = -1; /* a forked child has no line, as it has no CUDA */
static unsigned arch;
static uint32_t sticky_error;
static uint64_t window;
static __thread bool is_asking, is_in_heap;

/* Other threads read these with no lock, so the spans are never freed. At worst a thread announces
 * an access for nothing, or misses one that raced with a CUDA call. */
static struct watch_list {
    struct span *spans;
    size_t count, capacity;
    uint64_t low, high;
} watched[2];

static void transfer(void *data, size_t size, bool sends)
{
    for (char *at = data, *end = at + size; at < end;) {
        ssize_t done = sends ? send(line, at, (size_t)(end - at), MSG_NOSIGNAL)
                             : recv(line, at, (size_t)(end - at), 0);
        if (done <= 0 && !(done < 0 && errno == EINTR))
            _exit(EXIT_FAILURE);
        at += done > 0 ? done : 0;
    }
}

static void receive_watches(struct watch_list *list, size_t count)
{
    list->high = list->count = 0;
    if (count > list->capacity) {
        list->capacity = 2 * count;
        list->spans = __libc_calloc(list->capacity, sizeof *list->spans);
    }
    transfer(list->spans, count * sizeof *list->spans, false);
    __atomic_store_n(&list->count, count, __ATOMIC_RELEASE);
    list->low = count ? list->spans[0].start : 0;
    list->high = count ? list->spans[count - 1].end : 0;
}

static struct stand_in_reply exchange(struct stand_in_call *call)
{
    struct stand_in_reply reply;
    char text[4096];
    transfer(call, sizeof *call, true);
    transfer(&reply, sizeof reply, false);
    for (uint64_t left = reply.printed_bytes, size; left; left -= size) {
        size = left < sizeof text ? left : sizeof text;
        transfer(text, size, false);
        fwrite(text, 1, size, stdout);
    }
    for (size_t i = 0; i < 2 && reply.rewatch; i++)
        receive_watches(&watched[i], reply.watch_counts[i]);
    if (reply.printed_bytes || reply.must_end)
        fflush(stdout);
    if (reply.must_end)
        _exit(EXIT_FAILURE);
    sticky_error = reply.sticky_error;
    return reply;
}

static void report_crash(int number, siginfo_t *info, void *context)
{
    struct stand_in_call call = {
        .operation = DO_CRASH, .flags = (uint32_t)number, .address = (uintptr_t)info->si_addr};
#ifdef __x86_64__
    if (number == SIGSEGV && info->si_code == SI_KERNEL) { /* it names no address that high */
        call.other = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs;
        call.bytes = REG_RSP * sizeof(greg_t);
    }
#else
    (void)context;
#endif
    stand_in_ask(&call, "");
    fflush_unlocked(stdout); /* what it printed helps to find the place */
    raise(number);
}

static void lock_heap(void)
{
    pthread_mutex_lock(&heap_lock);
}

static void unlock_heap(void)
{
    pthread_mutex_unlock(&heap_lock);
}

static void leave_child_alone(void)
{
    unlock_heap();
    close(line);
    line = -1;
}

static void begin(void)
{
    static char signal_stack[SIGNAL_STACK_BYTES];
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    char *numbers = getenv(STAND_IN_VARIABLE);
    if (!numbers)
        return;
    line = (int)strtol(numbers, &numbers, 10);
    window_file = (int)strtol(numbers, &numbers, 10);
    arch = (unsigned)strtol(numbers, NULL, 10);
    unsetenv(STAND_IN_VARIABLE);
    fcntl(line, F_SETFD, FD_CLOEXEC);
    fcntl(window_file, F_SETFD, FD_CLOEXEC);
    pthread_atfork(lock_heap, unlock_heap, leave_child_alone);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    struct sigaction action = {.sa_sigaction = report_crash,
                               .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigaction(crashes[i], &action, NULL);
    exchange(&(struct stand_in_call){.operation = DO_BEGIN, .handle = (uint64_t)getpid()});
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *self)
{
    struct stand_in_call *call = self;
    int is_exact = 0; /* where a signal struck; any other address is that after a call */
    uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
    call->trail[call->depth++] = address - !is_exact;
    return call->depth < MOST_TRAIL ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void stand_in_trace(struct stand_in_call *call)
{
    _Unwind_Backtrace(add_frame, call);
}

struct stand_in_reply stand_in_ask(struct stand_in_call *call, const char *name)
{
    struct stand_in_reply reply = {.error = INITIALIZATION_ERROR};
    if (is_asking)
        return reply;
    int old_errno = errno;
    is_asking = true;
    pthread_once(&once, begin);
    if (line >= 0) {
        if (!call->depth)
            stand_in_trace(call);
        snprintf(call->name, sizeof call->name, "%s", name);
        call->thread = (uint64_t)syscall(SYS_gettid);
        pthread_mutex_lock(&line_lock);
        reply = exchange(call);
        pthread_mutex_unlock(&line_lock);
    }
    is_asking = false;
    errno = old_errno;
    return reply;
}

unsigned stand_in_arch(void)
{
    pthread_once(&once, begin);
    return arch;
}

uint32_t stand_in_sticky_error(void)
{
    return sticky_error;
}

static void map_window(void)
{
    void *start = mmap(NULL, WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                       window_file, 0);
    window = start == MAP_FAILED ? 0 : (uintptr_t)start;
}

uint64_t stand_in_window(void)
{
    static pthread_once_t mapped = PTHREAD_ONCE_INIT;
    pthread_once(&once, begin);
    pthread_once(&mapped, map_window);
    return window;
}

static bool is_watched(const struct watch_list *list, uint64_t address, uint64_t bytes)
{
    size_t count = __atomic_load_n(&list->count, __ATOMIC_ACQUIRE), low = 0, high = count;
    const struct span *spans = list->spans;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && spans[low].start < address + bytes;
}

__attribute__((noinline)) static void look_closer(uint64_t address, uint64_t bytes, unsigned how)
{
    if (bytes && (address >= FIRST_DEVICE_ADDRESS ||
                  is_watched(&watched[how & HOST_WRITES], address, bytes)))
        stand_in_ask(
            &(struct stand_in_call){
                .operation = DO_HOST_ACCESS, .flags = how, .address = address, .bytes = bytes},
            "");
}

static inline void look(const void *pointer, uint64_t bytes, unsigned how)
{
    const struct watch_list *list = &watched[how & HOST_WRITES];
    uint64_t address = (uintptr_t)pointer;
    if (address >= FIRST_DEVICE_ADDRESS || (address < list->high && address + bytes > list->low))
        look_closer(address, bytes, how);
}

/* clang-format off */
#define ACCESS_HOOKS(bytes) \
    void __tsan_read##bytes(void *at) { look(at, bytes, HOST_READS); } \
    void __tsan_write##bytes(void *at) { look(at, bytes, HOST_WRITES); } \
    void __tsan_unaligned_read##bytes(void *at) { look(at, bytes, HOST_READS); } \
    void __tsan_unaligned_write##bytes(void *at) { look(at, bytes, HOST_WRITES); }
ACCESS_HOOKS(1) ACCESS_HOOKS(2) ACCESS_HOOKS(4) ACCESS_HOOKS(8) ACCESS_HOOKS(16)

void __tsan_read_range(void *at, size_t bytes) { look(at, bytes, HOST_READS); }
void __tsan_write_range(void *at, size_t bytes) { look(at, bytes, HOST_WRITES); }
void __tsan_vptr_update(void **at, void *table) { (void)table, look(at, sizeof *at, HOST_WRITES); }
void __tsan_vptr_read(void **at) { look(at, sizeof *at, HOST_READS); }
void __tsan_func_entry(void *caller) { (void)caller; }
void __tsan_func_exit(void) {}
void __tsan_init(void) { pthread_once(&once, begin); }

/* An atomic access may be meant to meet a kernel's, so it is only carried out. */
#define ORDER __ATOMIC_SEQ_CST
#define ATOMIC_UPDATE(bits, name, builtin) \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *at, uint##bits##_t value) \
        { return builtin(at, value, ORDER); }
#define ATOMIC_SWAP(bits, name) \
    int __tsan_atomic##bits##_##name(uint##bits##_t *at, uint##bits##_t *old, uint##bits##_t value) \
        { return __atomic_compare_exchange_n(at, old, value, false, ORDER, ORDER); }
#define ATOMIC_HOOKS(bits) \
    uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t *at) { return __atomic_load_n(at, ORDER); } \
    void __tsan_atomic##bits##_store(uint##bits##_t *at, uint##bits##_t value) \
        { __atomic_store_n(at, value, ORDER); } \
    ATOMIC_UPDATE(bits, exchange, __atomic_exchange_n) \
    ATOMIC_UPDATE(bits, fetch_add, __atomic_fetch_add) \
    ATOMIC_UPDATE(bits, fetch_sub, __atomic_fetch_sub) \
    ATOMIC_UPDATE(bits, fetch_and, __atomic_fetch_and) \
    ATOMIC_UPDATE(bits, fetch_or, __atomic_fetch_or) \
    ATOMIC_UPDATE(bits, fetch_xor, __atomic_fetch_xor) \
    ATOMIC_UPDATE(bits, fetch_nand, __atomic_fetch_nand) \
    ATOMIC_SWAP(bits, compare_exchange_strong) ATOMIC_SWAP(bits, compare_exchange_weak)
ATOMIC_HOOKS(8) ATOMIC_HOOKS(16) ATOMIC_HOOKS(32) ATOMIC_HOOKS(64)
void __tsan_atomic_thread_fence(void) { __atomic_thread_fence(ORDER); }
void __tsan_atomic_signal_fence(void) { __atomic_signal_fence(ORDER); }

/* The C library is not compiled that way, so the linker sends the program's calls of it here.
 * build.c lists the names. */
#define WRAP(type, name, parameters, arguments, looks) \
    type __real_##name parameters; \
    type __wrap_##name parameters { looks; return __real_##name arguments; }
#define READS(at, bytes) look(at, bytes, HOST_READS | HOST_IN_BULK)
#define USES(at, bytes) look(at, bytes, HOST_READS | HOST_IN_BULK | HOST_USES_ALL)
#define WRITES(at, bytes) look(at, bytes, HOST_WRITES | HOST_IN_BULK)
WRAP(void *, memcpy, (void *to, const void *from, size_t n), (to, from, n), (READS(from, n), WRITES(to, n)))
WRAP(void *, memmove, (void *to, const void *from, size_t n), (to, from, n), (READS(from, n), WRITES(to, n)))
WRAP(void *, memset, (void *to, int value, size_t n), (to, value, n), WRITES(to, n))
WRAP(int, memcmp, (const void *a, const void *b, size_t n), (a, b, n), (USES(a, n), USES(b, n)))
WRAP(size_t, fread, (void *to, size_t size, size_t n, FILE *f), (to, size, n, f), WRITES(to, size * n))
WRAP(size_t, fwrite, (const void *from, size_t size, size_t n, FILE *f), (from, size, n, f), USES(from, size * n))
WRAP(size_t, strlen, (const char *text), (text), READS(text, 1))
WRAP(int, puts, (const char *text), (text), READS(text, 1))
WRAP(int, fputs, (const char *text, FILE *f), (text, f), READS(text, 1))
WRAP(int, strcmp, (const char *a, const char *b), (a, b), (READS(a, 1), READS(b, 1)))
WRAP(char *, strcpy, (char *to, const char *from), (to, from), WRITES(to, __wrap_strlen(from) + 1))
WRAP(char *, fgets, (char *to, int n, FILE *f), (to, n, f), WRITES(to, n > 0 ? (size_t)n : 0))
WRAP(ssize_t, read, (int file, void *to, size_t n), (file, to, n), WRITES(to, n))
WRAP(ssize_t, write, (int file, const void *from, size_t n), (file, from, n), USES(from, n))

/* ostream::write, istream::read, `<<` of a string, and `>>` of each type of number. */
WRAP(void *, _ZNSo5writeEPKcl, (void *s, const char *from, size_t n), (s, from, n), USES(from, n))
WRAP(void *, _ZNSi4readEPcl, (void *s, char *to, size_t n), (s, to, n), WRITES(to, n))
WRAP(void *, _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc, (void *s, const char *text), (s, text), READS(text, 1))
#define WRAP_INPUT(letter, type) WRAP(void *, _ZNSirsER##letter, (void *s, void *to), (s, to), WRITES(to, sizeof(type)))
WRAP_INPUT(s, short) WRAP_INPUT(t, short) WRAP_INPUT(i, int) WRAP_INPUT(j, int)
WRAP_INPUT(l, long) WRAP_INPUT(m, long) WRAP_INPUT(x, long) WRAP_INPUT(y, long)
WRAP_INPUT(f, float) WRAP_INPUT(d, double)

static void look_at_strings(const char *format, va_list values) {
    int types[MOST_PRINTED_VALUES];
    size_t count = strchr(format, 's') ? parse_printf_format(format, MOST_PRINTED_VALUES, types) : 0;
    for (size_t i = 0; i < count && i < MOST_PRINTED_VALUES; i++) {
        if (types[i] == PA_STRING)
            READS(va_arg(values, const char *), 1);
        else if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE))
            (void)va_arg(values, long double); /* NOLINT(bugprone-branch-clone) */
        else if (types[i] == PA_DOUBLE)
            (void)va_arg(values, double);
        else
            (void)va_arg(values, long);
    }
}
#define WRAP_PRINT(name, parameters, file) \
    int __wrap_##name parameters { \
        va_list values; \
        va_start(values, format); \
        look_at_strings(format, values); \
        va_end(values); \
        va_start(values, format); \
        int count = vfprintf(file, format, values); \
        va_end(values); \
        return count; \
    }
WRAP_PRINT(printf, (const char *format, ...), stdout) WRAP_PRINT(fprintf, (FILE *f, const char *format, ...), f)

/* A scanned value may look just like unset memory. The headers rename these by C's version. */
#define WRAP_SCAN(name, parameters, scan) \
    int __wrap_##name parameters { \
        va_list targets; \
        va_start(targets, format); \
        int count = scan; \
        va_end(targets); \
        va_start(targets, format); \
        for (int i = 0; i < count; i++) \
            WRITES(va_arg(targets, void *), 1); \
        va_end(targets); \
        return count; \
    }
#define WRAP_SCANS(prefix) \
    WRAP_SCAN(prefix##scanf, (const char *format, ...), vscanf(format, targets)) \
    WRAP_SCAN(prefix##fscanf, (FILE *f, const char *format, ...), vfscanf(f, format, targets)) \
    WRAP_SCAN(prefix##sscanf, (const char *text, const char *format, ...), vsscanf(text, format, targets))
WRAP_SCANS(__isoc99_) WRAP_SCANS(__isoc23_)
    /* clang-format on */

    /* The heap's blocks, as spans in a tree. */
    static void *heap;
static const void *lately_freed[MOST_FREED_BLOCKS];
static size_t freed_count;

static int compare_spans(const void *first, const void *second)
{
    const struct span *a = first, *b = second;
    return (a->start >= b->end) - (a->end <= b->start);
}

/* False if this thread is there already, since the tree allocates too. */
static bool enter_heap(void)
{
    if (is_in_heap)
        return false;
    is_in_heap = true;
    lock_heap();
    return true;
}

static void leave_heap(void)
{
    unlock_heap();
    is_in_heap = false;
}

static struct span *find_block(const void *pointer)
{
    struct span **found =
        tfind(&(struct span){(uintptr_t)pointer, (uintptr_t)pointer + 1}, &heap, compare_spans);
    return found ? *found : NULL;
}

static void *remember(void *block, size_t size)
{
    if (!block || !size || !enter_heap())
        return block;
    struct span *span = __libc_malloc(sizeof *span);
    if (span) {
        *span = (struct span){(uintptr_t)block, (uintptr_t)block + size};
        tsearch(span, &heap, compare_spans);
    }
    leave_heap();
    return block;
}

static void forget(void *block)
{
    if (!block || !enter_heap())
        return;
    struct span *span = find_block(block);
    uint64_t bytes = span ? span->end - span->start : 0;
    if (span) {
        tdelete(span, &heap, compare_spans);
        lately_freed[freed_count++ % MOST_FREED_BLOCKS] = block;
    }
    __libc_free(span);
    leave_heap();
    look(block, bytes, HOST_WRITES | HOST_IN_BULK);
}

__attribute__((weak)) void *malloc(size_t size)
{
    return remember(__libc_malloc(size), size);
}

__attribute__((weak)) void *calloc(size_t nmemb, size_t size)
{
    return remember(__libc_calloc(nmemb, size), nmemb * size);
}

__attribute__((weak)) void *realloc(void *ptr, size_t size)
{
    forget(ptr);
    return remember(__libc_realloc(ptr, size), size);
}

__attribute__((weak)) void *memalign(size_t alignment, size_t size)
{
    return remember(__libc_memalign(alignment, size), size);
}

__attribute__((weak)) void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

__attribute__((weak)) int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (block)
        *memptr = block;
    return block ? 0 : ENOMEM;
}

__attribute__((weak)) void *valloc(size_t size)
{
    return memalign((size_t)getpagesize(), size);
}

__attribute__((weak)) void free(void *ptr)
{
    uint64_t address = (uintptr_t)ptr;
    if (address >= FIRST_DEVICE_ADDRESS || (window && address - window < WINDOW_BYTES)) {
        struct stand_in_call call = {.operation = DO_HOST_FREE, .address = address};
        if (stand_in_ask(&call, "free").values[0])
            return;
    }
    forget(ptr);
    __libc_free(ptr);
}

/* The unwinder gives each function with the top of the frame that it called. */
static _Unwind_Reason_Code find_frame(struct _Unwind_Context *frame, void *self)
{
    struct copy_end *end = self;
    uint64_t top = _Unwind_GetCFA(frame);
    if (top <= end->address) {
        end->code = _Unwind_GetIP(frame);
        return _URC_NO_REASON;
    }
    end->frame = top;
    end->room = top - end->address;
#ifdef __x86_64__
    end->room -= end->room > sizeof(void *) ? sizeof(void *) : 0; /* the return address */
#endif
    return _URC_END_OF_STACK;
}

struct copy_end stand_in_locate(const void *pointer, uint64_t pitch)
{
    struct copy_end end = {(uintptr_t)pointer, .pitch = pitch};
    if (!pointer || end.address >= FIRST_DEVICE_ADDRESS || !enter_heap())
        return end;
    const struct span *block = find_block(pointer);
    end.room = block ? block->end - end.address : 0;
    for (size_t i = 0; i < MOST_FREED_BLOCKS && !block; i++)
        end.is_freed |= lately_freed[i] == pointer;
    leave_heap();
    if (!end.room && end.address > (uintptr_t)&end)
        _Unwind_Backtrace(find_frame, &end);
    end.is_freed &= !end.room;
    return end;
}
