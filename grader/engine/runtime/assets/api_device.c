/* api_device.c: the CUDA runtime's calls for the device as a whole, and for errors. */
#include <stdio.h>
#include <string.h>

#include "api.h"

/* NOLINTBEGIN(readability-inconsistent-*,performance-no-int-to-ptr,misc-unused-parameters) */

enum {
    REGISTERS = 65536,
    CORE_KILOHERTZ = 1590000,
    MEMORY_KILOHERTZ = 5001000,
};

__thread cudaError_t last_error;
__thread uint64_t answers[3];

cudaError_t fail(cudaError_t error)
{
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t ask(struct stand_in_call *call, const char *name)
{
    struct stand_in_reply reply = stand_in_ask(call, name);
    memcpy(answers, reply.values, sizeof answers);
    return fail((cudaError_t)reply.error);
}

cudaError_t give(cudaError_t error, void *out, size_t which)
{
    if (error == cudaSuccess && !out)
        return fail(cudaErrorInvalidValue);
    if (error != cudaSuccess)
        return error;
    __tsan_write8(out);
    memcpy(out, &answers[which], sizeof answers[which]);
    return error;
}

/* ---- The device. X(field, attribute, value) */

#define PROPERTIES(X)                                                                              \
    X(maxThreadsPerBlock, MaxThreadsPerBlock, CARD_BLOCK_THREADS)                                  \
    X(maxThreadsDim[0], MaxBlockDimX, CARD_BLOCK_THREADS)                                          \
    X(maxThreadsDim[1], MaxBlockDimY, CARD_BLOCK_THREADS)                                          \
    X(maxThreadsDim[2], MaxBlockDimZ, CARD_BLOCK_DEPTH)                                            \
    X(maxGridSize[0], MaxGridDimX, INT32_MAX)                                                      \
    X(maxGridSize[1], MaxGridDimY, CARD_GRID_HEIGHT)                                               \
    X(maxGridSize[2], MaxGridDimZ, CARD_GRID_HEIGHT)                                               \
    X(sharedMemPerBlock, MaxSharedMemoryPerBlock, CARD_SHARED_BYTES)                               \
    X(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, room.shared_bytes)                     \
    X(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor, room.shared_bytes)             \
    X(totalConstMem, TotalConstantMemory, CARD_CONSTANT_BYTES)                                     \
    X(warpSize, WarpSize, 32)                                                                      \
    X(memPitch, MaxPitch, INT32_MAX)                                                               \
    X(regsPerBlock, MaxRegistersPerBlock, REGISTERS)                                               \
    X(regsPerMultiprocessor, MaxRegistersPerMultiprocessor, REGISTERS)                             \
    X(textureAlignment, TextureAlignment, CARD_PITCH_ALIGNMENT)                                    \
    X(multiProcessorCount, MultiProcessorCount, CARD_MULTIPROCESSORS)                              \
    X(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, room.threads)                      \
    X(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor, room.blocks)                         \
    X(major, ComputeCapabilityMajor, stand_in_arch() / 10)                                         \
    X(minor, ComputeCapabilityMinor, stand_in_arch() % 10)                                         \
    X(memoryBusWidth, GlobalMemoryBusWidth, 256)                                                   \
    X(l2CacheSize, L2CacheSize, 4 << 20)                                                           \
    X(asyncEngineCount, AsyncEngineCount, 2)                                                       \
    X(canMapHostMemory, CanMapHostMemory, 1)                                                       \
    X(concurrentKernels, ConcurrentKernels, 1)                                                     \
    X(unifiedAddressing, UnifiedAddressing, 1)                                                     \
    X(streamPrioritiesSupported, StreamPrioritiesSupported, 1)                                     \
    X(globalL1CacheSupported, GlobalL1CacheSupported, 1)                                           \
    X(localL1CacheSupported, LocalL1CacheSupported, 1)                                             \
    X(managedMemory, ManagedMemory, 1)                                                             \
    X(concurrentManagedAccess, ConcurrentManagedAccess, 1)                                         \
    X(computePreemptionSupported, ComputePreemptionSupported, 1)                                   \
    X(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem, 1)                     \
    X(hostRegisterSupported, HostRegisterSupported, 1)                                             \
    X(memoryPoolsSupported, MemoryPoolsSupported, 1)                                               \
    X(cooperativeLaunch, CooperativeLaunch, 1)

/* CUDA 13 has these as attributes only. */
#define OLD_PROPERTIES(X)                                                                          \
    X(clockRate, ClockRate, CORE_KILOHERTZ)                                                        \
    X(memoryClockRate, MemoryClockRate, MEMORY_KILOHERTZ)                                          \
    X(deviceOverlap, GpuOverlap, 1)

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *out, int device)
{
    struct multiprocessor room = multiprocessor_of(stand_in_arch());
    cudaError_t error = ASK(DO_DESCRIBE_DEVICE, .handle = (uint64_t)device);
    if (error != cudaSuccess)
        return error;
    *out = (struct cudaDeviceProp){.name = "Warplings simulator", .totalGlobalMem = answers[0]};
#define X(field, attribute, value) out->field = (value);
    PROPERTIES(X)
#if CUDART_VERSION < 13000
    OLD_PROPERTIES(X)
#endif
#undef X
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *out, enum cudaDeviceAttr attribute, int device)
{
    struct multiprocessor room = multiprocessor_of(stand_in_arch());
    cudaError_t error = ASK(DO_DESCRIBE_DEVICE, .handle = (uint64_t)device);
    if (error != cudaSuccess)
        return error;
    *out = 0;
#define X(field, name, value) *out = attribute == cudaDevAttr##name ? (int)(value) : *out;
    PROPERTIES(X)
    OLD_PROPERTIES(X)
#undef X
    return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = -1;
    return cudaSuccess;
}

static size_t limits[] = {[cudaLimitStackSize] = 1024,
                          [cudaLimitPrintfFifoSize] = 1 << 20,
                          [cudaLimitMallocHeapSize] = 8 << 20,
                          [cudaLimitPersistingL2CacheSize] = 0};
static unsigned device_flags;

/* ---- Errors */

#define ERRORS(X)                                                                                  \
    X(cudaSuccess, "no error")                                                                     \
    X(cudaErrorInvalidValue, "invalid argument")                                                   \
    X(cudaErrorMemoryAllocation, "out of memory")                                                  \
    X(cudaErrorInitializationError, "initialization error")                                        \
    X(cudaErrorInvalidConfiguration, "invalid configuration argument")                             \
    X(cudaErrorInvalidPitchValue, "invalid pitch argument")                                        \
    X(cudaErrorInvalidSymbol, "invalid device symbol")                                             \
    X(cudaErrorInvalidDevicePointer, "invalid device pointer")                                     \
    X(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy")                        \
    X(cudaErrorInsufficientDriver, "CUDA driver version is insufficient for CUDA runtime version") \
    X(cudaErrorMissingConfiguration, "__global__ function call is not configured")                 \
    X(cudaErrorInvalidDeviceFunction, "invalid device function")                                   \
    X(cudaErrorNoDevice, "no CUDA-capable device is detected")                                     \
    X(cudaErrorInvalidDevice, "invalid device ordinal")                                            \
    X(cudaErrorUnsupportedLimit, "limit is not supported on this architecture")                    \
    X(cudaErrorInvalidResourceHandle, "invalid resource handle")                                   \
    X(cudaErrorNotReady, "device not ready")                                                       \
    X(cudaErrorIllegalAddress, "an illegal memory access was encountered")                         \
    X(cudaErrorLaunchOutOfResources, "too many resources requested for launch")                    \
    X(cudaErrorLaunchTimeout, "the launch timed out and was terminated")                           \
    X(cudaErrorAssert, "device-side assert triggered")                                             \
    X(cudaErrorHostMemoryAlreadyRegistered,                                                        \
      "part or all of the requested memory range is already mapped")                               \
    X(cudaErrorHostMemoryNotRegistered,                                                            \
      "pointer does not correspond to a registered memory region")                                 \
    X(cudaErrorMisalignedAddress, "misaligned address")                                            \
    X(cudaErrorLaunchFailure, "unspecified launch failure")                                        \
    X(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch")                 \
    X(cudaErrorNotPermitted, "operation not permitted")                                            \
    X(cudaErrorNotSupported, "operation not supported")                                            \
    X(cudaErrorUnknown, "unknown error")

static cudaError_t notice(cudaError_t error)
{
    if (error != cudaSuccess)
        stand_in_ask(CALL(DO_NOTICE_ERROR, .flags = error), "");
    return error;
}

static const char *describe_error(cudaError_t error, bool by_name)
{
    notice(error);
#define X(code, text)                                                                              \
    if (error == (code))                                                                           \
        return by_name ? #code : (text);
    ERRORS(X)
#undef X
    return "unrecognized error code";
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe_error(error, true);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe_error(error, false);
}

cudaError_t cudaPeekAtLastError(void)
{
    return notice(stand_in_sticky_error() ? (cudaError_t)stand_in_sticky_error() : last_error);
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

/* ---- The calls that are one expression */

/* clang-format off */
#define HINT(name, parameters) API(name, parameters, cudaSuccess)
#define TELL(name, type, value) API(name, (type out), (*out = (value), cudaSuccess))

#if CUDART_VERSION < 13000
API(cudaThreadSynchronize, (void), ASK(DO_AWAIT_DEVICE))
API(cudaThreadExit, (void), ASK(DO_RESET_DEVICE))
#endif
API(cudaDeviceSynchronize, (void), ASK(DO_AWAIT_DEVICE))
API(cudaDeviceReset, (void), (last_error = cudaSuccess, ASK(DO_RESET_DEVICE)))
API(cudaSetDevice, (int device), ASK(DO_CHOOSE_DEVICE, .handle = (uint64_t)device))
API(cudaChooseDevice, (int *out, const struct cudaDeviceProp *wanted), (*out = 0, cudaSuccess))
API(cudaDeviceCanAccessPeer, (int *out, int device, int peer), (*out = 0, ASK(DO_CHOOSE_DEVICE, .handle = (uint64_t)(device | peer))))
API(cudaDeviceGetPCIBusId, (char *out, int size, int device), (snprintf(out, (size_t)size, "0000:00:00.0"), cudaSuccess))
API(cudaSetDeviceFlags, (unsigned flags), (device_flags = flags, cudaSuccess))
#define HAS_LIMIT(limit) ((size_t)(limit) < sizeof limits / sizeof *limits)
API(cudaDeviceSetLimit, (enum cudaLimit limit, size_t value),
    HAS_LIMIT(limit) ? (limits[limit] = value, cudaSuccess) : fail(cudaErrorUnsupportedLimit))
API(cudaDeviceGetLimit, (size_t *out, enum cudaLimit limit),
    HAS_LIMIT(limit) ? (*out = limits[limit], cudaSuccess) : fail(cudaErrorUnsupportedLimit))
TELL(cudaGetDevice, int *, 0)
TELL(cudaGetDeviceCount, int *, 1)
TELL(cudaGetDeviceFlags, unsigned *, device_flags)
TELL(cudaDriverGetVersion, int *, CUDART_VERSION)
TELL(cudaRuntimeGetVersion, int *, CUDART_VERSION)
TELL(cudaDeviceGetCacheConfig, enum cudaFuncCache *, cudaFuncCachePreferNone)
TELL(cudaDeviceGetSharedMemConfig, enum cudaSharedMemConfig *, 1) /* banks of four bytes */

/* These bear on speed alone. */
HINT(cudaDeviceSetCacheConfig, (enum cudaFuncCache config))
HINT(cudaFuncSetCacheConfig, (const void *kernel, enum cudaFuncCache config))
HINT(cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig config))
HINT(cudaFuncSetSharedMemConfig, (const void *kernel, enum cudaSharedMemConfig config))
API(cudaDeviceGetDefaultMemPool, (cudaMemPool_t *out, int device), (*out = POINTER(1), ASK(DO_CHOOSE_DEVICE, .handle = (uint64_t)device)))
API(cudaDeviceGetMemPool, (cudaMemPool_t *out, int device), cudaDeviceGetDefaultMemPool(out, device))
HINT(cudaMemPoolSetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value))
HINT(cudaMemPoolTrimTo, (cudaMemPool_t pool, size_t bytes))
HINT(cudaProfilerStart, (void))
HINT(cudaProfilerStop, (void))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-*,performance-no-int-to-ptr,misc-unused-parameters) */
