/* api_work.c: the CUDA runtime's calls for kernels, memory, streams and events, each put as one or
 * a few operations of protocol.h. */
#include <stdlib.h>
#include <string.h>

#include "api.h"

/* NOLINTBEGIN(readability-inconsistent-*,performance-no-int-to-ptr,misc-unused-parameters) */

enum {
    MOST_NESTED_LAUNCHES = 8,
    MANAGED_ALIGNMENT = 256,
    KERNEL_REGISTERS = 32,
};

/* ---- What nvcc's own code calls */

static uint64_t module_count;

void **__cudaRegisterFatBinary(void *code)
{
    return POINTER(++module_count);
}

/* With -rdc, each file calls a function named after itself, and the linker is told that it is this.
 */
void stand_in_register_linked(void (*register_all)(void **))
{
    register_all(__cudaRegisterFatBinary(NULL));
}

void __cudaRegisterFatBinaryEnd(void **module)
{
}

void __cudaUnregisterFatBinary(void **module)
{
}

char __cudaInitModule(void **module)
{
    return 1;
}

void __cudaRegisterFunction(void **module, const char *stub, char *unused, const char *name)
{
    ASK(DO_REGISTER_KERNEL, .handle = NUMBER(module), .address = NUMBER(stub),
        .other = NUMBER(name), .bytes = strlen(name));
}

void __cudaRegisterVar(void **module, char *shadow, char *unused, const char *name)
{
    extern char _edata[]; /* the linker puts only variables that start as zeros past it */
    ASK(DO_REGISTER_VARIABLE, .handle = NUMBER(module), .address = NUMBER(shadow),
        .is_const = NUMBER(shadow) < NUMBER(_edata), .other = NUMBER(name), .bytes = strlen(name));
}

void __cudaRegisterManagedVar(void **module, void **pointer, char *unused, const char *name,
                              int is_extern, size_t size)
{
    if (posix_memalign(pointer, MANAGED_ALIGNMENT, size) != 0)
        abort();
    ASK(DO_REGISTER_VARIABLE, .flags = 1, .handle = NUMBER(module), .address = NUMBER(*pointer),
        .other = NUMBER(name), .bytes = strlen(name));
}

/* ---- Launches */

static struct stand_in_call launch_of(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    return (struct stand_in_call){.operation = DO_LAUNCH,
                                  .flags = CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration
                                                                  : cudaErrorInvalidValue,
                                  .grid = {grid.x, grid.y, grid.z},
                                  .block = {block.x, block.y, block.z},
                                  .bytes = shared,
                                  .stream = NUMBER(stream)};
}

/* A launch's line is where its <<<...>>> is, and its arguments may launch kernels themselves. */
static __thread struct stand_in_call configured[MOST_NESTED_LAUNCHES], *popped;
static __thread unsigned configured_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    struct stand_in_call *call = &configured[configured_count++ % MOST_NESTED_LAUNCHES];
    *call = launch_of(grid, block, shared, stream);
    stand_in_trace(call);
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream)
{
    if (!configured_count)
        return fail(cudaErrorMissingConfiguration);
    popped = &configured[--configured_count % MOST_NESTED_LAUNCHES];
    memcpy(grid, popped->grid, sizeof *grid);
    memcpy(block, popped->block, sizeof *block);
    *shared = popped->bytes;
    memcpy(stream, &popped->stream, sizeof popped->stream);
    return cudaSuccess;
}

static cudaError_t launch(struct stand_in_call call, const void *kernel, void **arguments,
                          bool is_cooperative)
{
    call = popped ? *popped : call;
    popped = NULL;
    call.address = NUMBER(kernel);
    call.other = NUMBER(arguments);
    call.is_cooperative = is_cooperative;
    return ask(&call, "");
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream)
{
    return launch(launch_of(grid, block, shared, stream), kernel, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared, cudaStream_t stream)
{
    return launch(launch_of(grid, block, shared, stream), kernel, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    bool is_cooperative = false;
    for (unsigned i = 0; i < config->numAttrs; i++)
        is_cooperative |= config->attrs[i].id == cudaLaunchAttributeCooperative &&
                          config->attrs[i].val.cooperative;
    return launch(
        launch_of(config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream),
        kernel, arguments, is_cooperative);
}

cudaError_t __cudaGetKernel(const void **handle, const void *kernel)
{
    *handle = kernel;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    cudaError_t error = ASK(DO_DESCRIBE_KERNEL, .address = NUMBER(kernel));
    if (error == cudaSuccess)
        *attributes = (struct cudaFuncAttributes){.maxThreadsPerBlock = (int)answers[0],
                                                  .sharedSizeBytes = answers[1],
                                                  .maxDynamicSharedSizeBytes = (int)answers[2],
                                                  .numRegs = KERNEL_REGISTERS,
                                                  .ptxVersion = (int)stand_in_arch(),
                                                  .binaryVersion = (int)stand_in_arch(),
                                                  .preferredShmemCarveout = -1};
    return error;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    return attribute == cudaFuncAttributeMaxDynamicSharedMemorySize
               ? ASK(DO_ALLOW_SHARED, .address = NUMBER(kernel), .bytes = (uint64_t)value)
               : ASK(DO_DESCRIBE_KERNEL, .address = NUMBER(kernel));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared,
                                                                   unsigned flags)
{
    cudaError_t error = ASK(DO_DESCRIBE_KERNEL, .address = NUMBER(kernel));
    if (error == cudaSuccess)
        *blocks =
            (uint64_t)threads > answers[0] || shared > answers[2]
                ? 0
                : (int)resident_blocks(stand_in_arch(), (unsigned)threads, answers[1] + shared);
    return error;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared,
                                                                  0);
}

/* ---- Memory */

static cudaError_t allocate(void **out, size_t bytes, enum area_kind kind, const char *name)
{
    uint64_t window = kind == AREA_DEVICE ? 0 : stand_in_window();
    return give(ask(CALL(DO_ALLOCATE, .flags = kind, .address = NUMBER(out), .bytes = bytes,
                         .window = window),
                    name),
                out, 0);
}

static size_t pitch_of(size_t width)
{
    return (width + CARD_PITCH_ALIGNMENT - 1) / CARD_PITCH_ALIGNMENT * CARD_PITCH_ALIGNMENT;
}

cudaError_t cudaMallocPitch(void **out, size_t *pitch, size_t width, size_t height)
{
    *pitch = pitch_of(width);
    return give(ASK(DO_ALLOCATE, .flags = AREA_DEVICE, .address = NUMBER(out),
                    .bytes = *pitch * height, .other = width * height, .rows = height),
                out, 0);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *out, struct cudaExtent size)
{
    *out = (struct cudaPitchedPtr){NULL, pitch_of(size.width), size.width, size.height};
    return allocate(&out->ptr, out->pitch * size.height * size.depth, AREA_DEVICE, __func__);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *out, const void *pointer)
{
    cudaError_t error = ASK(DO_DESCRIBE_POINTER, .address = NUMBER(pointer));
    enum area_kind kind = (enum area_kind)answers[0];
    bool is_device = kind == AREA_DEVICE || kind == AREA_VARIABLE;
    *out = (struct cudaPointerAttributes){
        .type = !kind                                            ? cudaMemoryTypeUnregistered
                : is_device                                      ? cudaMemoryTypeDevice
                : kind == AREA_PINNED || kind == AREA_REGISTERED ? cudaMemoryTypeHost
                                                                 : cudaMemoryTypeManaged,
        .device = kind ? 0 : cudaInvalidDeviceId,
        .devicePointer = kind ? POINTER(NUMBER(pointer)) : NULL,
        .hostPointer = is_device ? NULL : POINTER(NUMBER(pointer))};
    return error;
}

/* A synchronous call's stream. */
#define BLOCKING ((cudaStream_t)POINTER(UINT64_MAX))

static cudaError_t copy(struct copy_end to, struct copy_end from, size_t width, size_t rows,
                        enum cudaMemcpyKind kind, cudaStream_t stream, const char *name)
{
    return ask(CALL(DO_COPY, .to = to, .from = from, .bytes = width, .rows = rows, .flags = kind,
                    .is_async = stream != BLOCKING,
                    .stream = stream == BLOCKING ? 0 : NUMBER(stream)),
               name);
}

static cudaError_t copy_symbol(const void *symbol, size_t offset, const void *other, size_t bytes,
                               bool is_target, enum cudaMemcpyKind kind, cudaStream_t stream,
                               const char *name)
{
    cudaError_t error = ask(CALL(DO_FIND_SYMBOL, .address = NUMBER(symbol)), name);
    struct copy_end variable = {answers[0] + offset, .pitch = bytes},
                    end = stand_in_locate(other, bytes);
    if (error != cudaSuccess)
        return error;
    return copy(is_target ? variable : end, is_target ? end : variable, bytes, 1, kind, stream,
                name);
}

static const char *slice_of(struct cudaPitchedPtr memory, struct cudaPos at, size_t slice)
{
    return (const char *)memory.ptr + ((at.z + slice) * memory.ysize + at.y) * memory.pitch + at.x;
}

static cudaError_t copy_slices(const struct cudaMemcpy3DParms *p, cudaStream_t stream,
                               const char *name)
{
    cudaError_t error = cudaSuccess;
    for (size_t z = 0; z < p->extent.depth && error == cudaSuccess; z++)
        error = copy(stand_in_locate(slice_of(p->dstPtr, p->dstPos, z), p->dstPtr.pitch),
                     stand_in_locate(slice_of(p->srcPtr, p->srcPos, z), p->srcPtr.pitch),
                     p->extent.width, p->extent.height, p->kind, stream, name);
    return error;
}

static cudaError_t set(const void *to, size_t pitch, int value, size_t width, size_t rows,
                       cudaStream_t stream, const char *name)
{
    return ask(CALL(DO_SET, .to = {NUMBER(to), .pitch = pitch}, .bytes = width, .rows = rows,
                    .flags = (uint32_t)value, .is_async = stream != BLOCKING,
                    .stream = stream == BLOCKING ? 0 : NUMBER(stream)),
               name);
}

static cudaError_t set_slices(struct cudaPitchedPtr to, int value, struct cudaExtent size,
                              cudaStream_t stream, const char *name)
{
    cudaError_t error = cudaSuccess;
    for (size_t z = 0; z < size.depth && error == cudaSuccess; z++)
        error = set(slice_of(to, (struct cudaPos){0}, z), to.pitch, value, size.width, size.height,
                    stream, name);
    return error;
}

/* ---- Callbacks. All that they wait for has been simulated already. */

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    cudaError_t error = ASK(DO_BEGIN_CALLBACK, .stream = NUMBER(stream));
    if (error != cudaSuccess)
        return error;
    if (answers[0] == cudaSuccess)
        function(data);
    return ASK(DO_END_CALLBACK);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                                  unsigned flags)
{
    cudaError_t error = ASK(DO_BEGIN_CALLBACK, .stream = NUMBER(stream));
    if (error != cudaSuccess)
        return error;
    function(stream, (cudaError_t)answers[0], data);
    return ASK(DO_END_CALLBACK);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    cudaError_t error = ASK(DO_TIME_EVENTS, .handle = NUMBER(start), .other = NUMBER(end));
    if (error == cudaSuccess)
        *milliseconds = (float)((double)(int64_t)answers[0] / 1e6);
    return error;
}

/* ---- The calls that are one expression */

/* clang-format off */
#define KIND enum cudaMemcpyKind kind
#define STREAM cudaStream_t stream

API(cudaMalloc, (void **out, size_t n), allocate(out, n, AREA_DEVICE, __func__))
API(cudaMallocAsync, (void **out, size_t n, STREAM), allocate(out, n, AREA_DEVICE, __func__))
API(cudaMallocManaged, (void **out, size_t n, unsigned flags), allocate(out, n, AREA_MANAGED, __func__))
API(cudaMallocHost, (void **out, size_t n), allocate(out, n, AREA_PINNED, __func__))
API(cudaHostAlloc, (void **out, size_t n, unsigned flags), allocate(out, n, AREA_PINNED, __func__))
API(cudaFree, (void *at), ASK(DO_FREE, .flags = AREA_DEVICE, .address = NUMBER(at)))
API(cudaFreeAsync, (void *at, STREAM),
    ASK(DO_FREE, .flags = AREA_DEVICE, .address = NUMBER(at), .is_async = true, .stream = NUMBER(stream)))
API(cudaFreeHost, (void *at), ASK(DO_FREE, .flags = AREA_PINNED, .address = NUMBER(at)))
API(cudaHostRegister, (void *at, size_t n, unsigned flags), ASK(DO_REGISTER_HOST, .address = NUMBER(at), .bytes = n))
API(cudaHostUnregister, (void *at), ASK(DO_UNREGISTER_HOST, .address = NUMBER(at)))
API(cudaHostGetDevicePointer, (void **out, void *at, unsigned flags),
    give(ASK(DO_DESCRIBE_POINTER, .address = NUMBER(at), .flags = 1), out, 1))
API(cudaGetSymbolAddress, (void **out, const void *symbol), give(ASK(DO_FIND_SYMBOL, .address = NUMBER(symbol)), out, 0))
API(cudaGetSymbolSize, (size_t *out, const void *symbol), give(ASK(DO_FIND_SYMBOL, .address = NUMBER(symbol)), out, 1))
API(cudaMemGetInfo, (size_t *left, size_t *total), give(give(ASK(DO_COUNT_MEMORY), left, 0), total, 1))

#if CUDART_VERSION < 13000
API(cudaMemPrefetchAsync, (const void *at, size_t n, int device, STREAM), ASK(DO_ADVISE, .address = NUMBER(at), .bytes = n))
API(cudaMemAdvise, (const void *at, size_t n, enum cudaMemoryAdvise advice, int device),
    ASK(DO_ADVISE, .address = NUMBER(at), .bytes = n))
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#define cudaMemAdvise cudaMemAdvise_v2
#endif
API(cudaMemPrefetchAsync, (const void *at, size_t n, struct cudaMemLocation to, unsigned flags, STREAM),
    ASK(DO_ADVISE, .address = NUMBER(at), .bytes = n))
API(cudaMemAdvise, (const void *at, size_t n, enum cudaMemoryAdvise advice, struct cudaMemLocation to),
    ASK(DO_ADVISE, .address = NUMBER(at), .bytes = n))
API(cudaStreamAttachMemAsync, (STREAM, void *at, size_t n, unsigned flags), ASK(DO_ADVISE, .address = NUMBER(at), .bytes = n))

API(cudaMemcpy, (void *to, const void *from, size_t n, KIND), copy(stand_in_locate(to, n), stand_in_locate(from, n), n, 1, kind, BLOCKING, __func__))
API(cudaMemcpyAsync, (void *to, const void *from, size_t n, KIND, STREAM),
    copy(stand_in_locate(to, n), stand_in_locate(from, n), n, 1, kind, stream, __func__))
API(cudaMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t pitch, size_t width, size_t rows, KIND),
    copy(stand_in_locate(to, to_pitch), stand_in_locate(from, pitch), width, rows, kind, BLOCKING, __func__))
API(cudaMemcpy2DAsync, (void *to, size_t to_pitch, const void *from, size_t pitch, size_t width, size_t rows, KIND, STREAM),
    copy(stand_in_locate(to, to_pitch), stand_in_locate(from, pitch), width, rows, kind, stream, __func__))
API(cudaMemcpy3D, (const struct cudaMemcpy3DParms *what), copy_slices(what, BLOCKING, __func__))
API(cudaMemcpy3DAsync, (const struct cudaMemcpy3DParms *what, STREAM), copy_slices(what, stream, __func__))
API(cudaMemcpyToSymbol, (const void *symbol, const void *from, size_t n, size_t offset, KIND),
    copy_symbol(symbol, offset, from, n, true, kind, BLOCKING, __func__))
API(cudaMemcpyToSymbolAsync, (const void *symbol, const void *from, size_t n, size_t offset, KIND, STREAM),
    copy_symbol(symbol, offset, from, n, true, kind, stream, __func__))
API(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t n, size_t offset, KIND),
    copy_symbol(symbol, offset, to, n, false, kind, BLOCKING, __func__))
API(cudaMemcpyFromSymbolAsync, (void *to, const void *symbol, size_t n, size_t offset, KIND, STREAM),
    copy_symbol(symbol, offset, to, n, false, kind, stream, __func__))
API(cudaMemset, (void *to, int value, size_t n), set(to, n, value, n, 1, BLOCKING, __func__))
API(cudaMemsetAsync, (void *to, int value, size_t n, STREAM), set(to, n, value, n, 1, stream, __func__))
API(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t rows), set(to, pitch, value, width, rows, BLOCKING, __func__))
API(cudaMemset2DAsync, (void *to, size_t pitch, int value, size_t width, size_t rows, STREAM),
    set(to, pitch, value, width, rows, stream, __func__))
API(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent size), set_slices(to, value, size, BLOCKING, __func__))
API(cudaMemset3DAsync, (struct cudaPitchedPtr to, int value, struct cudaExtent size, STREAM), set_slices(to, value, size, stream, __func__))

API(cudaStreamCreate, (cudaStream_t *out), give(ASK(DO_CREATE_STREAM), out, 0))
API(cudaStreamCreateWithFlags, (cudaStream_t *out, unsigned flags), give(ASK(DO_CREATE_STREAM, .flags = flags), out, 0))
API(cudaStreamCreateWithPriority, (cudaStream_t *out, unsigned flags, int priority),
    give(ASK(DO_CREATE_STREAM, .flags = flags, .other = (uint64_t)priority), out, 0))
API(cudaStreamGetFlags, (STREAM, unsigned *out), (ASK(DO_DESCRIBE_STREAM, .stream = NUMBER(stream)) ? last_error : (*out = (unsigned)answers[0], cudaSuccess)))
API(cudaStreamGetPriority, (STREAM, int *out), (ASK(DO_DESCRIBE_STREAM, .stream = NUMBER(stream)) ? last_error : (*out = (int)answers[1], cudaSuccess)))
API(cudaStreamIsCapturing, (STREAM, enum cudaStreamCaptureStatus *out), (*out = cudaStreamCaptureStatusNone, cudaSuccess))
API(cudaStreamDestroy, (STREAM), ASK(DO_DESTROY_STREAM, .stream = NUMBER(stream)))
API(cudaStreamSynchronize, (STREAM), ASK(DO_AWAIT_STREAM, .stream = NUMBER(stream)))
API(cudaStreamQuery, (STREAM), ASK(DO_AWAIT_STREAM, .stream = NUMBER(stream)))
API(cudaStreamWaitEvent, (STREAM, cudaEvent_t event, unsigned flags),
    ASK(DO_STREAM_AWAIT_EVENT, .stream = NUMBER(stream), .handle = NUMBER(event)))
API(cudaEventCreate, (cudaEvent_t *out), give(ASK(DO_CREATE_EVENT), out, 0))
API(cudaEventCreateWithFlags, (cudaEvent_t *out, unsigned flags), give(ASK(DO_CREATE_EVENT, .flags = flags), out, 0))
API(cudaEventDestroy, (cudaEvent_t event), ASK(DO_DESTROY_EVENT, .handle = NUMBER(event)))
API(cudaEventRecord, (cudaEvent_t event, STREAM), ASK(DO_RECORD_EVENT, .handle = NUMBER(event), .stream = NUMBER(stream)))
API(cudaEventRecordWithFlags, (cudaEvent_t event, STREAM, unsigned flags), cudaEventRecord(event, stream))
API(cudaEventSynchronize, (cudaEvent_t event), ASK(DO_AWAIT_EVENT, .handle = NUMBER(event)))
API(cudaEventQuery, (cudaEvent_t event), ASK(DO_AWAIT_EVENT, .handle = NUMBER(event)))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-*,performance-no-int-to-ptr,misc-unused-parameters) */
