// Memory that is set, but not all of it.
#include <cstdio>
#include <vector>

struct Tally { int count; float sum; };

__global__ void ones(float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 1;
}
__global__ void add_up(Tally *tally) { atomicAdd(&tally->sum, tally->count); } // error: uninitialized/unset-global
__global__ void copy(const float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; } // error: uninitialized/unset-global
__global__ void twice(float *data) { data[threadIdx.x] *= 2; }

int main() {
    const int n = 300000; // over 1 MiB
    std::vector<float> host(n);
    float *large, *in, *out, *data;
    cudaMalloc(&large, n * sizeof(float));
    ones<<<n / 256, 256>>>(large, n);
    cudaMemcpy(host.data(), large, n * sizeof(float), cudaMemcpyDeviceToHost); // error: uninitialized/unset-copied
    printf("%d\n", host[n - 1] == 1);

    Tally *tally;
    cudaMallocManaged(&tally, sizeof *tally);
    tally->count = 2;
    add_up<<<1, 1>>>(tally);
    cudaDeviceSynchronize();
    printf("%d\n", tally->sum == 2);

    cudaMallocManaged(&in, 256 * sizeof(float));
    cudaMallocManaged(&out, 256 * sizeof(float));
    for (int i = 0; i < 128; i++) in[i] = i;
    copy<<<1, 256>>>(in, out);
    cudaDeviceSynchronize();
    printf("%d\n", out[255] == 255);

    cudaMalloc(&data, 128);
    cudaMemcpy(host.data(), data, 128, cudaMemcpyDeviceToHost); // error: uninitialized/unset-copied
    twice<<<1, 32>>>(data);
    cudaMemcpy(host.data(), data, 128, cudaMemcpyDeviceToHost);
    printf("%d\n", host[0] == 2);
}
