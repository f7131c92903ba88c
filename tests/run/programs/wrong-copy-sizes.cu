// Sizes that CUDA cannot know to be wrong.
#include <cstdio>
#include <vector>

const int side = 8, n = side * side;
__constant__ float weights[n];

template <class T> __global__ void fill(T *out) { out[threadIdx.x] = 2; }
__global__ void weigh(float *out) { out[threadIdx.x] = weights[threadIdx.x]; }
__global__ void count(int *data) { data[threadIdx.x] += 1; }
__global__ void halve(double *data) { data[threadIdx.x] /= 2; }

template <class T> T sum(const std::vector<T> &values) {
    T total = 0;
    for (T value : values) total += value;
    return total;
}

void onto_the_stack(const float *device) {
    float result, few[4], enough[n];
    std::vector<float> values(n);
    cudaMemcpy(&result, device, 2 * sizeof(float), cudaMemcpyDeviceToHost); // error: copy/too-many-bytes
    cudaMemcpy(&few[1], device, sizeof few, cudaMemcpyDeviceToHost);        // error: copy/too-many-bytes
    cudaMemcpy(&values, device, 8 * sizeof(float), cudaMemcpyDeviceToHost); // error: copy/too-many-bytes
    cudaMemcpy(enough, device, sizeof enough, cudaMemcpyDeviceToHost);
}

int main() {
    float *floats;
    double *doubles, *input;
    int *ints;
    cudaMalloc(&floats, n * sizeof(float));
    cudaMalloc(&doubles, n * sizeof(double));
    cudaMalloc(&input, n * sizeof(double));
    cudaMalloc(&ints, n * sizeof(int));
    std::vector<float> row(n), most(n), written(n);
    std::vector<double> half(n);
    std::vector<int> counts(n);

    fill<<<1, n>>>(doubles);
    cudaMemcpy(half.data(), doubles, n * sizeof(float), cudaMemcpyDeviceToHost); // error: copy/too-few-bytes
    printf("%g\n", sum(half));
    fill<<<1, n>>>(floats);
    cudaMemcpy(row.data(), floats, side * sizeof(float), cudaMemcpyDeviceToHost); // error: copy/too-few-bytes
    printf("%g\n", sum(row));
    cudaMemcpy(most.data(), floats, (n - 1) * sizeof(float), cudaMemcpyDeviceToHost); // warning: copy/too-few-bytes
    printf("%g\n", sum(most));
    cudaMemcpy(written.data(), floats, n, cudaMemcpyDeviceToHost); // error: copy/too-few-bytes
    fwrite(written.data(), sizeof(float), n, tmpfile());

    cudaMemcpyToSymbol(weights, most.data(), n); // error: copy/too-few-bytes
    weigh<<<1, n>>>(floats);
    cudaMemcpy(ints, counts.data(), sizeof counts, cudaMemcpyHostToDevice); // error: copy/too-few-bytes
    count<<<1, n>>>(ints);
    cudaMemcpy(counts.data(), ints, n * sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d\n", counts[n - 1] == 1);
    cudaMemcpy(input, half.data(), n * sizeof(float), cudaMemcpyHostToDevice); // error: copy/too-few-bytes
    halve<<<1, n>>>(input);
    cudaMemcpy(half.data(), input, n * sizeof(double), cudaMemcpyDeviceToHost);
    printf("%d\n", half[n - 1] == 1);
    onto_the_stack(floats);
}
