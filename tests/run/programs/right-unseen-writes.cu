// Values that are set where it is hard to see, and unset ones that are only moved about.
#include <cstdio>
#include <cstring>
#include <sstream>
#include <vector>

struct Particle { float3 place, speed; float spare; };

__global__ void start(Particle *all) { all[threadIdx.x].place = all[threadIdx.x].speed = {1, 2, 3}; }
__global__ void move(Particle *all) {
    Particle one = all[threadIdx.x];
    one.place.x += one.speed.x;
    all[threadIdx.x] = one;
}
template <class T> __global__ void count_zeros(const T *in, int n, int *zeros) {
    *zeros = 0;
    for (int i = 0; i < n; i++)
        if (in[i] == 0) ++*zeros;
}

int main(int argc, char **) {
    int *numbers, *zeros, *late;
    char *text;
    cudaMallocManaged(&numbers, 3 * sizeof(int));
    cudaMallocManaged(&late, 1000 * sizeof(int));
    cudaMallocManaged(&zeros, sizeof(int));
    cudaMallocManaged(&text, 8);

    Particle *particles;
    std::vector<Particle> host(32);
    cudaMalloc(&particles, 32 * sizeof(Particle));
    start<<<1, 32>>>(particles);
    move<<<1, 32>>>(particles);
    cudaMemcpy(host.data(), particles, 32 * sizeof(Particle), cudaMemcpyDeviceToHost);
    float sum = 0;
    for (Particle particle : host) sum += particle.place.x;
    printf("%g\n", sum);

    // These are filled only after a launch.
    std::istringstream("0 0 0") >> numbers[0] >> numbers[1] >> numbers[2];
    snprintf(text, 8, "%d", 41 + argc);
    for (int i = 0; i < 1000; i++) late[i] = 0;
    count_zeros<<<1, 1>>>(numbers, 3, zeros);
    cudaDeviceSynchronize();
    printf("%d\n", *zeros);
    count_zeros<<<1, 1>>>(text, 3, zeros);
    cudaDeviceSynchronize();
    printf("%d %s\n", *zeros, text);
    count_zeros<<<1, 1>>>(late, 1000, zeros);
    cudaDeviceSynchronize();
    printf("%d\n", *zeros);

    // Arrays whose size is known only now, and ones that could share their place on the stack.
    Particle sized[argc + 3];
    cudaMemcpy(sized, particles, sizeof sized, cudaMemcpyDeviceToHost);
    { Particle few[2]; cudaMemcpy(few, particles, sizeof few, cudaMemcpyDeviceToHost); }
    { Particle many[32]; cudaMemcpy(many, particles, sizeof many, cudaMemcpyDeviceToHost); }
    Particle rows[4][8];
    cudaMemcpy(&rows[0][0], particles, sizeof rows, cudaMemcpyDeviceToHost);
    printf("%g %g\n", sized[3].speed.z, rows[3][7].speed.y);

    cudaMemPool_t pool;
    unsigned long long keep = ~0ull;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
}
