// Constant memory is watched as global memory is.
__constant__ float scales[4], offset, slots[2];

__global__ void scale(float *out) { out[threadIdx.x] = scales[threadIdx.x]; }
__global__ void shift(float *out) { out[threadIdx.x] = offset; }
__global__ void pick(float *out, int slot) { out[slot] = slots[slot]; }

int main() {
    float *out, *pinned;
    cudaMalloc(&out, 4 * sizeof(float));
    cudaMallocHost(&pinned, sizeof(float));
    *pinned = 1;
    for (int i = 0; i < 4; i++) scales[i] = i; // error: device-pointer
    scale<<<1, 4>>>(out);

    cudaStream_t streams[2];
    for (int i = 0; i < 2; i++) {
        cudaStreamCreate(&streams[i]);
        cudaMemcpyToSymbolAsync(slots, pinned, 4, 4 * i, cudaMemcpyHostToDevice, streams[i]);
        pick<<<1, 1, 0, streams[i]>>>(out, i);
    }
    cudaDeviceSynchronize();
    cudaMemcpyToSymbolAsync(offset, pinned, 4, 0, cudaMemcpyHostToDevice, streams[0]);
    shift<<<1, 4, 0, streams[1]>>>(out); // error: race/unordered-streams
}
