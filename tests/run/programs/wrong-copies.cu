// Copies and frees that are wrong in themselves.
#include <cstdlib>

const int n = 4096, bytes = n * sizeof(float);
__constant__ float weights[4];
static float few[8];

void onto_the_stack(const float *device) {
    float sum;
    cudaMemcpy(&sum, device, bytes, cudaMemcpyDeviceToHost); // error: copy/too-many-bytes
}

int main() {
    float *host = (float *)calloc(2 * n, sizeof(float)), *small = new float[16], *device, *other, *pinned;
    cudaMalloc(&device, bytes);
    cudaMalloc(&other, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyDeviceToHost);     // error: copy/wrong-direction
    cudaMemcpy(host, device, bytes, cudaMemcpyHostToDevice);     // error: copy/wrong-direction
    cudaMemcpy(other, device, bytes, cudaMemcpyHostToDevice);    // error: copy/wrong-direction
    cudaMemcpy(&device, host, 8, cudaMemcpyHostToDevice);        // error: copy/wrong-direction
    cudaMemcpy(weights, host, 16, cudaMemcpyHostToDevice);       // error: copy/wrong-direction
    cudaMemset(host, 0, bytes);                                  // error: copy/wrong-direction
    cudaMemcpy(device, host, 2 * bytes, cudaMemcpyHostToDevice); // error: copy/too-many-bytes
    cudaMemcpy(device + 1, host, bytes, cudaMemcpyHostToDevice); // error: copy/too-many-bytes
    cudaMemcpy(small, device, bytes, cudaMemcpyDeviceToHost);    // error: copy/too-many-bytes
    cudaMemcpy(device, few, bytes, cudaMemcpyHostToDevice);      // error: copy/too-many-bytes
    cudaMemcpyToSymbol(weights, host, 20);                       // error: copy/too-many-bytes
    cudaMemcpyToSymbol("weights", host, 16);                     // error: copy/no-symbol
    cudaMemcpy2D(device, 16, host, 64, 64, 4, cudaMemcpyDefault); // error: copy/short-pitch
    onto_the_stack(device);

    cudaFree(small);      // error: freed/wrong-free
    cudaFree(pinned);     // error: freed/wrong-free
    cudaFree(device + 1); // error: freed/wrong-free
    free(device);         // error: freed/wrong-free
    cudaFree(device);
    cudaFree(device);                                        // error: freed/freed-twice
    cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost); // error: freed/freed-buffer
    cudaFreeHost(pinned);
    host[0] = pinned[0]; // error: freed/freed-buffer
}
