// Unset values that the host never reads.
#include <cstdio>

__global__ void add(float *sums) { sums[threadIdx.x] += 1; } // warning: uninitialized/unset-global
__global__ void twice(const int *in, int *out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void halve(float *rows, size_t pitch) {
    ((float *)((char *)rows + blockIdx.x * pitch))[threadIdx.x] /= 2;
}
__global__ void paint(uchar4 *pixels) { pixels[threadIdx.x] = make_uchar4(1, 2, 3, 4); }
__global__ void show(const int *data) { printf("%d\n", data[0]); } // error: uninitialized/unset-global

int main() {
    const int n = 64, size = n;
    float *sums;
    cudaMalloc(&sums, n * sizeof(float));
    add<<<1, n>>>(sums);
    cudaFree(sums);

    int host[n] = {}, total = 0, *in, *out;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    cudaMemcpy(in, host, size, cudaMemcpyHostToDevice); // error: copy/too-few-bytes
    twice<<<1, n>>>(in, out);
    cudaMemcpy(host, out, size, cudaMemcpyDeviceToHost);
    for (int value : host) total += value;

    float grid[8][16] = {}, *rows;
    size_t pitch;
    cudaMallocPitch(&rows, &pitch, 64, 8);
    cudaMemcpy2D(rows, pitch, grid, 64, 16, 8, cudaMemcpyHostToDevice); // error: copy/too-few-bytes
    halve<<<8, 16>>>(rows, pitch);
    cudaMemcpy2D(grid, 64, rows, pitch, 64, 8, cudaMemcpyDeviceToHost);
    total += grid[7][15] == 0;

    uchar4 image[n], *pixels;
    cudaMalloc(&pixels, sizeof image);
    paint<<<1, n - 2>>>(pixels);
    cudaMemcpy(image, pixels, sizeof image, cudaMemcpyDeviceToHost); // error: uninitialized/unset-copied
    fwrite(image, 1, sizeof image, tmpfile());

    cudaMalloc(&in, sizeof(int));
    show<<<1, 1>>>(in);
    return total;
}
