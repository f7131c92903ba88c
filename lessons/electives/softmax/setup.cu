// Turns random rows into ones that a careless softmax gets wrong.

__global__ void roughen(float *in, unsigned cols)
{
    unsigned row = blockIdx.x, turn = row / 6;
    unsigned chosen = cols - 1 - turn * 37 % cols;
    in += size_t(row) * cols;
    for (unsigned i = threadIdx.x; i < cols; i += blockDim.x) {
        switch (row % 6) {
        case 1: // overflows with no maximum, or one that forgets the start
            in[i] += i == 0 && cols > 256 ? 300.0f : 200.0f;
            break;
        case 2: // every exponential is 0, and 0 is no identity for the maximum
            in[i] -= 200.0f;
            break;
        case 3: // a maximum that misses this one element overflows
            in[i] += i == chosen ? 100.0f : -100.0f;
            break;
        case 4: // masked at the start, and here and there after that
            if (i != chosen && (i < cols / 2 || in[i] < 0.0f))
                in[i] = -INFINITY;
            break;
        case 5: // below any round number that might stand in for the identity
            in[i] = -0x1p110f;
            break;
        }
    }
}
