// expect: last_block_sum race
// Other blocks can draw their tickets between the two atomics, so several can
// think that they are last.

__device__ float thread_share(const float *in, unsigned n)
{
    float sum = 0.0f;
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += gridDim.x * blockDim.x)
        sum += in[i];
    return sum;
}

__device__ float warp_total(float value)
{
#pragma unroll
    for (unsigned offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__device__ float block_total(float value)
{
    __shared__ float warps[32];
    unsigned tid = threadIdx.x;
    value = warp_total(value);
    if (tid % 32 == 0)
        warps[tid / 32] = value;
    __syncthreads();
    return warp_total(tid < blockDim.x / 32 ? warps[tid] : 0.0f);
}

__global__ void last_block_sum(const float *in, float *total, unsigned n,
                               float *totals, unsigned *ticket)
{
    __shared__ bool is_last;
    float sum = block_total(thread_share(in, n));
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = sum;
        __threadfence();
        atomicAdd(ticket, 1);
        is_last = atomicAdd(ticket, 0) == gridDim.x;
        if (is_last)
            __threadfence();
    }
    __syncthreads();
    if (!is_last)
        return;

    sum = 0.0f;
    for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x)
        sum += totals[i];
    sum = block_total(sum);
    if (threadIdx.x == 0) {
        *total = sum;
        *ticket = 0;
    }
}
