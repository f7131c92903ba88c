// Objects that one launch makes, the next uses and a third deletes.
#include <cstdio>

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};

__global__ void make(Shape **all) { all[blockIdx.x * 8 + threadIdx.x] = new Square(threadIdx.x); }
__global__ void add_up(Shape **all, int *total) {
    int *own = (int *)malloc(sizeof(int));
    *own = all[blockIdx.x * 8 + threadIdx.x]->area();
    atomicAdd(total, *own);
    free(own);
}
__global__ void drop(Shape **all) { delete all[blockIdx.x * 8 + threadIdx.x]; }

int main() {
    Shape **all;
    int *total;
    cudaMalloc(&all, 64 * 8 * sizeof(Shape *));
    cudaMallocManaged(&total, sizeof(int));
    *total = 0;
    make<<<64, 8>>>(all);
    add_up<<<64, 8>>>(all, total);
    drop<<<64, 8>>>(all);
    cudaDeviceSynchronize();
    printf("%d\n", *total);
}
