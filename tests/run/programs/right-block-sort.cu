// CUB's radix sort, which thrust::sort uses too.
#include <cstdio>
#include <cub/block/block_radix_sort.cuh>

__global__ void sort(int *out) {
    using Sort = cub::BlockRadixSort<int, 64, 1>;
    __shared__ Sort::TempStorage storage;
    int keys[1] = {int(threadIdx.x * 37 % 64)};
    Sort(storage).Sort(keys);
    out[threadIdx.x] = keys[0];
}

int main() {
    int *out, wrong = 0;
    cudaMallocManaged(&out, 64 * sizeof(int));
    sort<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 64; i++) wrong += out[i] != i;
    printf("%d out of place\n", wrong);
}
