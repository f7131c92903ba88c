// Each bad allocation trips several calls, and is one mistake.
__global__ void fill(double *data, int n) {
    if (threadIdx.x < n)
        data[threadIdx.x] = 1; // error: out-of-bounds/store-past-buffer
}

int main() {
    double host[64] = {}, *none = nullptr, *small;
    cudaMalloc((void **)none, sizeof host);                      // error: failed-call/null-pointer
    cudaMemcpy(none, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpy(host, none, sizeof host, cudaMemcpyDeviceToHost);

    cudaMalloc(&small, 64 * sizeof(float));
    fill<<<1, 64>>>(small, 64);
    cudaMemcpy(host, small, sizeof host, cudaMemcpyDeviceToHost);
}
