// The program leaves each access to a library.
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iostream>
#include <string>

__global__ void letters(char *text) { text[threadIdx.x] = 'a'; }
__global__ void add(const float *in, float *out) { out[threadIdx.x] = in[threadIdx.x] + 1; } // error: uninitialized/unset-global

int main() {
    char *text, *pixels, image[64];
    cudaMallocManaged(&text, 8);
    memset(text, 0, 8);
    letters<<<1, 4>>>(text);
    printf("%d %g %s\n", 1, 2.0, text); // error: unsynchronized/kernel-running
    cudaDeviceSynchronize();
    letters<<<1, 4>>>(text);
    std::cout << text << "\n"; // error: unsynchronized/kernel-running

    cudaMalloc(&pixels, sizeof image);
    letters<<<1, 60>>>(pixels);
    cudaMemcpy(image, pixels, sizeof image, cudaMemcpyDeviceToHost); // error: uninitialized/unset-copied
    fwrite(image, 1, sizeof image, tmpfile());

    float *in, *out, host[32];
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    add<<<1, 32>>>(in, out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    std::ofstream("/dev/null").write((char *)host, sizeof host);

    return (int)strtol(pixels, nullptr, 10); // error: device-pointer
}
