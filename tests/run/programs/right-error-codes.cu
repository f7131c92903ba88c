// Makes calls fail on purpose, and looks at what they return.
#include <cstdio>

__global__ void fill(int *data) { data[threadIdx.x] = 7; }

static void show(const char *what, cudaError_t error) {
    printf("%s: %d %s: %s\n", what, error, cudaGetErrorName(error), cudaGetErrorString(error));
}

int main() {
    int *data, *huge = nullptr, value = 0;
    cudaMalloc(&data, 32 * sizeof(int));
    fill<<<1, 32, 49 << 10>>>(data); // warning: launch
    show("sync", cudaDeviceSynchronize());
    show("peek", cudaPeekAtLastError());
    show("get", cudaGetLastError());
    show("get again", cudaGetLastError());
    fill<<<1, 1025>>>(data); // warning: launch
    printf("shape: %d\n", cudaGetLastError() == (CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue));
    show("malloc", cudaMalloc(&huge, (size_t)1 << 50)); // warning: failed-call
    show("device", cudaSetDevice(3));                   // warning: failed-call
    show("last", cudaGetLastError());
    cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, 49 << 10);
    fill<<<1, 32, 49 << 10>>>(data);
    show("copy", cudaMemcpy(&value, data + 31, sizeof value, cudaMemcpyDefault));
    show("free null", cudaFree(nullptr));
    return value != 7;
}
