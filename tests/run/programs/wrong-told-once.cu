// Each of these mistakes trips several lines.
#include <cstdlib>

const int n = 32, bytes = n * sizeof(float);

struct Buffer {
    float *data;
    Buffer() { cudaMalloc(&data, bytes); }
    ~Buffer() { cudaFree(data); }
};

__global__ void fill(float *data) { data[threadIdx.x] = 1; }
__global__ void fill_buffer(Buffer buffer) { buffer.data[threadIdx.x] = 1; }

int main() {
    float host[n] = {}, *small = new float[2], *device, *never = nullptr;
    {
        Buffer buffer;
        fill_buffer<<<1, n>>>(buffer);
        cudaMemcpy(host, buffer.data, bytes, cudaMemcpyDeviceToHost); // error: freed/freed-buffer
    }
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, small, bytes, cudaMemcpyHostToDevice); // error: copy/too-many-bytes
    cudaMemcpy(small, device, bytes, cudaMemcpyDeviceToHost);

    cudaMemcpy(device + 16, host, bytes, cudaMemcpyHostToDevice); // error: copy/too-many-bytes
    cudaMemcpy(host, device + 16, bytes, cudaMemcpyDeviceToHost);

    cudaMalloc((void **)never, bytes); // error: failed-call/null-pointer
    cudaMemcpy(never, host, bytes, cudaMemcpyHostToDevice);

    float *mistaken = (float *)malloc(bytes);
    cudaMemcpy(mistaken, host, bytes, cudaMemcpyHostToDevice); // error: copy/wrong-direction
    cudaMemcpy(host, mistaken, bytes, cudaMemcpyDeviceToHost);
    cudaFree(mistaken);
    fill<<<1, n>>>(mistaken);
    return n / (host[0] == 1);
}
