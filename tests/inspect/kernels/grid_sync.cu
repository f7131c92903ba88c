// Only a cooperative launch can run this on a card.
#include <cooperative_groups.h>

__global__ void rotate(int *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int next = x[(i + 1) % n];
    cooperative_groups::this_grid().sync();
    x[i] = next;
}
