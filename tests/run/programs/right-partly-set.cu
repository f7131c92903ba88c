// Copies back more than was computed, and less, but reads only what was.
#include <cstdio>
#include <cstring>
#include <sstream>
#include <vector>

struct Padded { char tag; double value; int count; };

__global__ void evens(int *out, int *count) {
    if (threadIdx.x % 2 == 0) out[atomicAdd(count, 1)] = 1;
}
__global__ void make(Padded *out) {
    Padded made;
    made.tag = 'a';
    made.value = threadIdx.x;
    made.count = 2;
    out[threadIdx.x] = made;
}
__global__ void number(int *out) { out[threadIdx.x] = threadIdx.x; }

int main() {
    const int n = 64, bytes = n * sizeof(int);
    std::vector<int> host(n);
    int *out, *count, sum = 0;
    cudaMalloc(&out, bytes);
    cudaMallocManaged(&count, sizeof(int));
    *count = 0;
    evens<<<1, n>>>(out, count);
    cudaMemcpy(host.data(), out, bytes, cudaMemcpyDeviceToHost);
    std::vector<int> kept = host;
    for (int i = 0; i < *count; i++) sum += host[i];
    printf("%d evens\n", sum);
    for (int i = 0; i < n; i++) host[i] = -1;
    printf("%d\n", host[n - 1]);

    Padded *padded, copies[4];
    cudaMalloc(&padded, sizeof copies);
    make<<<1, 4>>>(padded);
    cudaMemcpy(copies, padded, sizeof copies, cudaMemcpyDeviceToHost);
    Padded last = copies[3];
    printf("%c %g %d\n", last.tag, last.value, last.count);

    // A quarter at a time is as many bytes as there are elements.
    number<<<1, n>>>(out);
    for (int i = 0; i < n; i += n / 4)
        cudaMemcpy(&host[i], out + i, bytes / 4, cudaMemcpyDeviceToHost);
    sum = 0;
    for (int value : host) sum += value;
    printf("%d\n", sum);

    // Managed memory: what a kernel wrote, a copy of all of it, and what a library wrote.
    int *managed, *scanned;
    cudaMallocManaged(&managed, bytes);
    cudaMallocManaged(&scanned, bytes);
    number<<<1, n / 2>>>(managed);
    cudaDeviceSynchronize();
    memcpy(host.data(), managed, host.size() * sizeof(int));
    memcpy(host.data(), managed + n / 2, host.size() * sizeof(int) / 2);
    std::istringstream("0 5") >> scanned[0] >> scanned[1];
    printf("%d %d\n", managed[n / 2 - 1], scanned[0]);

    // What is scanned may be the very value that unset memory holds here.
    int *fresh;
    cudaMalloc(&fresh, bytes);
    number<<<1, n / 2>>>(fresh);
    cudaMemcpy(host.data(), fresh, bytes, cudaMemcpyDeviceToHost);
    sscanf("skip -1 0", "%*s %d %d", &host[n - 1], managed + n - 1);
    printf("%d %d\n", host[n - 1], managed[n - 1]);
}
