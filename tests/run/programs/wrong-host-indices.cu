// The host's own indices, in memory that CUDA has allocated.
#include <cstring>

int main() {
    const int n = 100;
    float *managed, *pinned, *right, values[n + 1] = {}, sum = 0;
    char *text;
    cudaMallocManaged(&managed, n * sizeof(float));
    cudaMallocHost(&pinned, n * sizeof(float));
    cudaMallocManaged(&right, n * sizeof(float));
    cudaMallocManaged(&text, n);
    for (int i = 0; i < n; i++)
        right[i] = pinned[i] = i;
    for (int i = 0; i <= n; i++)
        managed[i] = i; // error: out-of-bounds
    sum += managed[n] + right[0] + right[n - 1];
    for (int i = 0; i < n; i++)
        sum += pinned[i - 1]; // error: out-of-bounds
    memcpy(text, values, strlen("ab") * n); // error: out-of-bounds
    return sum < 0;
}
