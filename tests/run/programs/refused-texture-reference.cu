texture<float, 1, cudaReadModeElementType> values; // error: unsupported

__global__ void first(float *out) { *out = tex1Dfetch(values, 0); }

int main() {
    float *data;
    cudaMalloc(&data, sizeof(float));
    cudaBindTexture(0, values, data, sizeof(float));
    first<<<1, 1>>>(data);
}
