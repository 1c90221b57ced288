// The benchmark's kernels, written for a GPU. Each has its inputs and expected result in
// workloads.c. The set is fixed: tune Heddle, never these.
#ifndef __OPENCL_VERSION__
#include "portable.h"
#endif

KERNEL triad(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n)
{
    int i = GLOBAL_X;
    if (i < n)
        out[i] = a[i] + 3.0f * b[i];
}

KERNEL triad_float4(GLOBAL float4 *out, GLOBAL const float4 *a, GLOBAL const float4 *b, int n)
{
    int i = GLOBAL_X;
    if (i < n) {
        float4 x = a[i], y = b[i];
        out[i] =
            make_float4(x.x + 3.0f * y.x, x.y + 3.0f * y.y, x.z + 3.0f * y.z, x.w + 3.0f * y.w);
    }
}

KERNEL grayscale(GLOBAL unsigned char *out, GLOBAL const unsigned char *rgb, int width, int height)
{
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < width && y < height) {
        int i = y * width + x;
        out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
    }
}

FUNCTION float tree_sum(SHARED_POINTER float *partial, float value)
{
    int t = THREAD_X;
    partial[t] = value;
    SYNC();
    for (int stride = BLOCK_WIDTH / 2; stride > 0; stride >>= 1) {
        if (t < stride)
            partial[t] += partial[t + stride];
        SYNC();
    }
    return partial[0];
}

KERNEL reduce_tree(GLOBAL float *out, GLOBAL const float *in, int n)
{
    SHARED float partial[256];
    float sum = tree_sum(partial, GLOBAL_X < n ? in[GLOBAL_X] : 0.0f);
    if (THREAD_X == 0)
        out[BLOCK_X] = sum;
}

KERNEL dot_grid_stride(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n)
{
    SHARED float partial[256];
    float sum = 0.0f;
    for (int i = GLOBAL_X; i < n; i += GLOBAL_WIDTH)
        sum += a[i] * b[i];
    sum = tree_sum(partial, sum);
    if (THREAD_X == 0)
        out[BLOCK_X] = sum;
}

KERNEL reduce_shuffle(GLOBAL float *out, GLOBAL const float *in, int n)
{
    SHARED float partial[256];
    float sum = GLOBAL_X < n ? in[GLOBAL_X] : 0.0f;
#if HAS_WARPS
    sum = warp_sum(sum);
    if (LANE == 0)
        partial[WARP] = sum;
    SYNC();
    sum = 0.0f;
    for (int warp = LANE; warp < WARP_COUNT; warp += WARP_SIZE)
        sum += partial[warp];
    if (WARP == 0)
        sum = warp_sum(sum);
#else
    sum = tree_sum(partial, sum);
#endif
    if (THREAD_X == 0)
        out[BLOCK_X] = sum;
}

KERNEL softmax(GLOBAL float *out, GLOBAL const float *in, int columns)
{
    SHARED float partial[256];
    int t = THREAD_X, row = BLOCK_X * columns;
    float largest = -1e30f;
    for (int i = t; i < columns; i += BLOCK_WIDTH)
        largest = fmaxf(largest, in[row + i]);
    partial[t] = largest;
    SYNC();
    for (int stride = BLOCK_WIDTH / 2; stride > 0; stride >>= 1) {
        if (t < stride)
            partial[t] = fmaxf(partial[t], partial[t + stride]);
        SYNC();
    }
    largest = partial[0];
    SYNC();
    float sum = 0.0f;
    for (int i = t; i < columns; i += BLOCK_WIDTH) {
        float power = expf(in[row + i] - largest);
        out[row + i] = power;
        sum += power;
    }
    sum = tree_sum(partial, sum);
    for (int i = t; i < columns; i += BLOCK_WIDTH)
        out[row + i] /= sum;
}

KERNEL matmul_tiled(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n)
{
    SHARED float a_tile[16][16];
    SHARED float b_tile[16][16];
    int x = THREAD_X, y = THREAD_Y, column = BLOCK_X * 16 + x, row = BLOCK_Y * 16 + y;
    float sum = 0.0f;
    for (int start = 0; start < n; start += 16) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        SYNC();
#pragma unroll
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        SYNC();
    }
    c[row * n + column] = sum;
}

// A block of 16 by 16 threads computes 64 by 64 results, 4 by 4 in each thread's registers.
KERNEL matmul_registers(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n)
{
    SHARED float a_tile[64][16];
    SHARED float b_tile[16][64];
    int x = THREAD_X, y = THREAD_Y, left = BLOCK_X * 64, top = BLOCK_Y * 64;
    float sums[4][4] = {{0.0f}};
    for (int start = 0; start < n; start += 16) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            a_tile[y + 16 * i][x] = a[(top + y + 16 * i) * n + start + x];
            b_tile[y][x + 16 * i] = b[(start + y) * n + left + x + 16 * i];
        }
        SYNC();
        for (int k = 0; k < 16; k++) {
            float a_part[4], b_part[4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                a_part[i] = a_tile[y + 16 * i][k];
                b_part[i] = b_tile[k][x + 16 * i];
            }
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 4; j++)
                    sums[i][j] += a_part[i] * b_part[j];
        }
        SYNC();
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++)
            c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
}

KERNEL stencil_2d(GLOBAL float *out, GLOBAL const float *in, int width, int height)
{
    int x = GLOBAL_X, y = GLOBAL_Y, i = y * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
    else if (x < width && y < height)
        out[i] = in[i];
}

// Each thread marches along z, keeping its column's last values in registers.
KERNEL stencil_3d(GLOBAL float *out, GLOBAL const float *in, int n, int depth)
{
    int x = GLOBAL_X, y = GLOBAL_Y, plane = n * n;
    if (x == 0 || x >= n - 1 || y == 0 || y >= n - 1)
        return;
    int i = y * n + x;
    float below = in[i], here = in[i + plane];
    for (int z = 1; z < depth - 1; z++) {
        i += plane;
        float above = in[i + plane];
        out[i] =
            0.25f * here + 0.125f * (below + above + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
        below = here;
        here = above;
    }
}

KERNEL convolution(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *weights,
                   int width, int height)
{
    SHARED float tile[20][20];
    for (int y = THREAD_Y; y < 20; y += 16) {
        for (int x = THREAD_X; x < 20; x += 16) {
            int column = min(max(BLOCK_X * 16 + x - 2, 0), width - 1);
            int row = min(max(BLOCK_Y * 16 + y - 2, 0), height - 1);
            tile[y][x] = in[row * width + column];
        }
    }
    SYNC();
    float sum = 0.0f;
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 5; x++)
            sum += weights[y * 5 + x] * tile[THREAD_Y + y][THREAD_X + x];
    out[GLOBAL_Y * width + GLOBAL_X] = sum;
}

KERNEL transpose(GLOBAL float *out, GLOBAL const float *in, int width, int height)
{
    SHARED float tile[32][33];
    int x = THREAD_X, y = THREAD_Y;
    for (int j = 0; j < 32; j += 8)
        tile[y + j][x] = in[(BLOCK_Y * 32 + y + j) * width + BLOCK_X * 32 + x];
    SYNC();
    for (int j = 0; j < 32; j += 8)
        out[(BLOCK_X * 32 + y + j) * height + BLOCK_Y * 32 + x] = tile[x][y + j];
}

KERNEL scan(GLOBAL int *out, GLOBAL const int *in)
{
    SHARED int sums[256];
    int t = THREAD_X;
    sums[t] = in[GLOBAL_X];
    SYNC();
    for (int offset = 1; offset < BLOCK_WIDTH; offset *= 2) {
        int earlier = t >= offset ? sums[t - offset] : 0;
        SYNC();
        sums[t] += earlier;
        SYNC();
    }
    out[GLOBAL_X] = sums[t];
}

KERNEL histogram(GLOBAL unsigned *out, GLOBAL const unsigned char *in, int n)
{
    SHARED unsigned bins[256];
    bins[THREAD_X] = 0;
    SYNC();
    for (int i = GLOBAL_X; i < n; i += GLOBAL_WIDTH)
        atomicAdd(&bins[in[i]], 1u);
    SYNC();
    atomicAdd(&out[THREAD_X], bins[THREAD_X]);
}

// Each block sorts 512 keys.
KERNEL bitonic_sort(GLOBAL int *out, GLOBAL const int *in)
{
    SHARED int keys[512];
    int t = THREAD_X, first = BLOCK_X * 512;
    keys[t] = in[first + t];
    keys[t + 256] = in[first + t + 256];
    for (int size = 2; size <= 512; size <<= 1) {
        int rising = (t & (size / 2)) == 0;
        for (int stride = size / 2; stride > 0; stride >>= 1) {
            SYNC();
            int low = 2 * t - (t & (stride - 1));
            int a = keys[low], b = keys[low + stride];
            if ((a > b) == rising) {
                keys[low] = b;
                keys[low + stride] = a;
            }
        }
    }
    SYNC();
    out[first + t] = keys[t];
    out[first + t + 256] = keys[t + 256];
}

KERNEL nbody(GLOBAL float4 *out, GLOBAL const float4 *bodies, int n)
{
    SHARED float4 tile[256];
    float4 self = bodies[GLOBAL_X];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int start = 0; start < n; start += BLOCK_WIDTH) {
        tile[THREAD_X] = bodies[start + THREAD_X];
        SYNC();
        for (int j = 0; j < BLOCK_WIDTH; j++) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other.w * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        SYNC();
    }
    out[GLOBAL_X] = make_float4(ax, ay, az, 0.0f);
}

KERNEL kmeans(GLOBAL int *out, GLOBAL const float *points, GLOBAL const float *centres, int n,
              int clusters, int dimensions)
{
    int i = GLOBAL_X, best = 0;
    if (i >= n)
        return;
    float nearest = 1e30f;
    for (int cluster = 0; cluster < clusters; cluster++) {
        float distance = 0.0f;
        for (int d = 0; d < dimensions; d++) {
            float difference = points[d * n + i] - centres[cluster * dimensions + d];
            distance += difference * difference;
        }
        if (distance < nearest) {
            nearest = distance;
            best = cluster;
        }
    }
    out[i] = best;
}

FUNCTION float normal_cdf(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

KERNEL black_scholes(GLOBAL float *out, GLOBAL const float *price, GLOBAL const float *strike,
                     GLOBAL const float *years, int n)
{
    int i = GLOBAL_X;
    if (i >= n)
        return;
    float rate = 0.02f, volatility = 0.3f, spread = volatility * sqrtf(years[i]);
    float d =
        (logf(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    out[i] = price[i] * normal_cdf(d) - strike[i] * expf(-rate * years[i]) * normal_cdf(d - spread);
}

KERNEL fourier(GLOBAL float2 *out, GLOBAL const float *times, GLOBAL const float *values, int n)
{
    float frequency = GLOBAL_X / 256.0f, real = 0.0f, imaginary = 0.0f;
    for (int j = 0; j < n; j++) {
        float angle = frequency * times[j];
        real += values[j] * cosf(angle);
        imaginary -= values[j] * sinf(angle);
    }
    out[GLOBAL_X].x = real;
    out[GLOBAL_X].y = imaginary;
}

// The orbit is chaotic, so every rounding is spelled out: all runtimes then count alike.
KERNEL mandelbrot(GLOBAL int *out, int n, int limit)
{
    float step = 2.5f / n, cx = fmaf((float)GLOBAL_X, step, -2.0f);
    float cy = fmaf((float)GLOBAL_Y, step, -1.25f), x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < limit && fmaf(x, x, y * y) <= 4.0f) {
        float next = fmaf(x, x, fmaf(-y, y, cx));
        y = fmaf(x + x, y, cy);
        x = next;
        count++;
    }
    out[GLOBAL_Y * n + GLOBAL_X] = count;
}

KERNEL collatz(GLOBAL int *out, int limit)
{
    unsigned value = GLOBAL_X + 1;
    int steps = 0;
    for (; value != 1 && steps < limit; steps++) {
        if (value % 2)
            value = 3 * value + 1;
        else
            value /= 2;
    }
    out[GLOBAL_X] = steps;
}

KERNEL spmv_csr(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const int *columns,
                GLOBAL const float *values, GLOBAL const float *x, int rows)
{
    int row = GLOBAL_X;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int j = starts[row]; j < starts[row + 1]; j++)
        sum += values[j] * x[columns[j]];
    out[row] = sum;
}

KERNEL binary_search(GLOBAL int *out, GLOBAL const int *sorted, GLOBAL const int *keys, int n)
{
    int key = keys[GLOBAL_X], low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[GLOBAL_X] = low;
}
