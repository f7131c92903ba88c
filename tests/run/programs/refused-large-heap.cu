__global__ void take(char **out) { *out = (char *)malloc(100 << 20); } // error: unsupported

int main() {
    char **out;
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 200 << 20);
    cudaMalloc(&out, sizeof *out);
    take<<<1, 1>>>(out);
}
