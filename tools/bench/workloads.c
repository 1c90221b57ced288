#include "tools/bench/workloads.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *reserve(bench_problem *p, size_t size)
{
    void *memory = p->arena + p->used;
    p->used += hd_round_up(size, 4096);
    assert(p->used <= BENCH_ARENA_BYTES);
    return memory;
}

static void *buffer(bench_problem *p, size_t size)
{
    p->job->buffers[p->job->buffer_count++] = (bench_span){p->used, size};
    return reserve(p, size);
}

/* Comes first. Returns where to put the expected result, which starts as zeros, like the output. */
static void *output(bench_problem *p, size_t size)
{
    buffer(p, size);
    return p->expected = memset(reserve(p, size), 0, size);
}

static int scalar(bench_problem *p, int value)
{
    return p->job->scalars[p->job->scalar_count++] = value;
}

static void cover(bench_problem *p, int width, int height, int block_width, int block_height)
{
    p->job->block[0] = (uint32_t)block_width;
    p->job->block[1] = (uint32_t)block_height;
    p->job->grid[0] = (uint32_t)((width + block_width - 1) / block_width);
    p->job->grid[1] = (uint32_t)((height + block_height - 1) / block_height);
}

static int shrunk(int size, unsigned shrink, int least)
{
    return HD_MAX(size >> shrink, least);
}

static int random_below(bench_problem *p, int limit)
{
    p->random = p->random * UINT64_C(6364136223846793005) + 1;
    return (int)((p->random >> 32) * (uint64_t)limit >> 32);
}

static int *integers(bench_problem *p, int count, int limit)
{
    int *values = buffer(p, (size_t)count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = random_below(p, limit);
    return values;
}

static uint8_t *bytes(bench_problem *p, int count)
{
    uint8_t *values = buffer(p, (size_t)count);
    for (int i = 0; i < count; i++)
        values[i] = (uint8_t)random_below(p, 256);
    return values;
}

/* Small whole numbers, whose sums and products are exact in any order, fused or not. */
static float *whole_floats(bench_problem *p, int count)
{
    float *values = buffer(p, (size_t)count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = (float)(1 + random_below(p, 15));
    return values;
}

static float *floats(bench_problem *p, int count, float low, float high)
{
    float *values = buffer(p, (size_t)count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = low + (high - low) * (float)random_below(p, 1 << 24) / (1 << 24);
    return values;
}

static void triad_of_width(bench_problem *p, unsigned shrink, int width)
{
    int n = shrunk(1 << 23, shrink, 1024);
    float *out = output(p, (size_t)n * 4);
    const float *a = whole_floats(p, n), *b = whole_floats(p, n);
    cover(p, scalar(p, n / width), 1, 256, 1);
    for (int i = 0; i < n; i++)
        out[i] = a[i] + 3 * b[i];
}

static void triad(bench_problem *p, unsigned shrink)
{
    triad_of_width(p, shrink, 1);
}

static void triad_float4(bench_problem *p, unsigned shrink)
{
    triad_of_width(p, shrink, 4);
}

static void grayscale(bench_problem *p, unsigned shrink)
{
    int width = scalar(p, shrunk(3840, shrink / 2, 20));
    int height = scalar(p, shrunk(2160, shrink - shrink / 2, 20) / 4 * 4);
    uint8_t *out = output(p, (size_t)width * height);
    const uint8_t *rgb = bytes(p, 3 * width * height);
    cover(p, width, height, 32, 8);
    for (int i = 0; i < width * height; i++, rgb += 3)
        out[i] = (uint8_t)((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8);
}

static void reduce(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(1 << 23, shrink, 256));
    float *out = output(p, (size_t)n / 256 * 4);
    const float *in = whole_floats(p, n);
    cover(p, n, 1, 256, 1);
    for (int i = 0; i < n; i++)
        out[i / 256] += in[i];
}

/* Grid-stride loops get a few blocks for each SM of a large GPU. */
static int stride_blocks(bench_problem *p, unsigned shrink)
{
    int blocks = shrunk(480, shrink, 1);
    cover(p, blocks * 256, 1, 256, 1);
    return blocks;
}

static void dot_grid_stride(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(1 << 23, shrink, 256)), blocks = stride_blocks(p, shrink);
    float *out = output(p, (size_t)blocks * 4);
    const float *a = whole_floats(p, n), *b = whole_floats(p, n);
    for (int i = 0; i < n; i++)
        out[i / 256 % blocks] += a[i] * b[i];
}

static void softmax(bench_problem *p, unsigned shrink)
{
    int rows = shrunk(4096, shrink, 1), columns = scalar(p, 1000);
    float *out = output(p, (size_t)rows * columns * 4);
    const float *in = floats(p, rows * columns, -4, 4);
    cover(p, rows * 256, 1, 256, 1);
    p->relative = 1e-5;
    for (int row = 0; row < rows; row++, in += columns, out += columns) {
        double sum = 0;
        for (int i = 0; i < columns; i++)
            sum += out[i] = expf(in[i]);
        for (int i = 0; i < columns; i++)
            out[i] = (float)(out[i] / sum);
    }
}

static void matmul(bench_problem *p, int n, int per_thread)
{
    float *restrict c = output(p, (size_t)n * n * 4);
    const float *a = whole_floats(p, n * n), *b = whole_floats(p, n * n);
    cover(p, scalar(p, n) / per_thread, n / per_thread, 16, 16);
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static int matrix_tiles(int tiles, unsigned shrink)
{
    return HD_MAX((int)lround(tiles / cbrt(ldexp(1, (int)shrink))), 1);
}

static void matmul_tiled(bench_problem *p, unsigned shrink)
{
    matmul(p, 16 * matrix_tiles(40, shrink), 1);
}

static void matmul_registers(bench_problem *p, unsigned shrink)
{
    matmul(p, 64 * matrix_tiles(12, shrink), 4);
}

/* An image of 4000 by `height` pixels; returns its width. */
static int image(bench_problem *p, unsigned shrink, int *height)
{
    int width = scalar(p, shrunk(4000, shrink / 2, 32) / 32 * 32);
    *height = scalar(p, shrunk(*height, shrink - shrink / 2, 32) / 32 * 32);
    return width;
}

static void stencil_2d(bench_problem *p, unsigned shrink)
{
    int height = 2048, width = image(p, shrink, &height);
    float *out = output(p, (size_t)width * height * 4);
    const float *in = whole_floats(p, width * height);
    cover(p, width, height, 16, 16);
    memcpy(out, in, (size_t)width * height * 4);
    for (int y = 1; y < height - 1; y++)
        for (int i = y * width + 1; i < (y + 1) * width - 1; i++)
            out[i] = in[i] / 2 + (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]) / 8;
}

static void stencil_3d(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(320, shrink / 3, 8)), plane = n * n;
    int depth = scalar(p, shrunk(64, shrink - shrink / 3 * 2, 3));
    float *out = output(p, (size_t)plane * depth * 4);
    const float *in = whole_floats(p, plane * depth);
    cover(p, n, n, 32, 8);
    for (int z = 1; z < depth - 1; z++)
        for (int y = 1; y < n - 1; y++)
            for (int x = 1, i = z * plane + y * n + 1; x < n - 1; x++, i++)
                out[i] = in[i] / 4 + (in[i - plane] + in[i + plane] + in[i - 1] + in[i + 1] +
                                      in[i - n] + in[i + n]) /
                                         8;
}

static int clamp_index(int index, int size)
{
    return HD_MIN(HD_MAX(index, 0), size - 1);
}

static void convolution(bench_problem *p, unsigned shrink)
{
    int height = 1024, width = image(p, shrink, &height);
    float *out = output(p, (size_t)width * height * 4);
    const float *in = whole_floats(p, width * height), *weights = whole_floats(p, 25);
    cover(p, width, height, 16, 16);
    for (int y = 0; y < height; y++) {
        for (int k = 0; k < 25; k++) {
            const float *row = in + clamp_index(y + k / 5 - 2, height) * width;
            for (int x = 0; x < width; x++)
                out[y * width + x] += weights[k] * row[clamp_index(x + k % 5 - 2, width)];
        }
    }
}

static void transpose(bench_problem *p, unsigned shrink)
{
    int height = 2016, width = image(p, shrink, &height);
    float *out = output(p, (size_t)width * height * 4);
    const float *in = floats(p, width * height, 1, 2);
    cover(p, width, height / 4, 32, 8);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            out[x * height + y] = in[y * width + x];
}

static void scan(bench_problem *p, unsigned shrink)
{
    int n = shrunk(1 << 22, shrink, 256);
    int *out = output(p, (size_t)n * 4);
    const int *in = integers(p, n, 1000);
    cover(p, n, 1, 256, 1);
    for (int i = 0; i < n; i++)
        out[i] = in[i] + (i % 256 ? out[i - 1] : 0);
}

static void histogram(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(1 << 23, shrink, 256));
    int *out = output(p, 256 * sizeof *out);
    const uint8_t *in = bytes(p, n);
    stride_blocks(p, shrink);
    for (int i = 0; i < n; i++)
        out[in[i]]++;
}

static int compare_ints(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static void bitonic_sort(bench_problem *p, unsigned shrink)
{
    int n = shrunk(1 << 20, shrink, 512);
    int *out = output(p, (size_t)n * 4);
    memcpy(out, integers(p, n, 1 << 30), (size_t)n * 4);
    cover(p, n / 2, 1, 256, 1);
    for (int i = 0; i < n; i += 512)
        qsort(out + i, 512, sizeof *out, compare_ints);
}

static void nbody(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(8192, shrink / 2, 256));
    float(*out)[4] = output(p, (size_t)n * 16);
    float(*bodies)[4] = (float(*)[4])floats(p, 4 * n, 0, 10);
    cover(p, n, 1, 256, 1);
    p->relative = 1e-4;
    p->absolute = 0.01;
    for (int i = 0; i < n; i++) {
        double sums[3] = {0};
        for (int j = 0; j < n; j++) {
            double dx = bodies[j][0] - bodies[i][0], dy = bodies[j][1] - bodies[i][1];
            double dz = bodies[j][2] - bodies[i][2], square = dx * dx + dy * dy + dz * dz + 0.01;
            double pull = bodies[j][3] / (square * sqrt(square));
            sums[0] += dx * pull;
            sums[1] += dy * pull;
            sums[2] += dz * pull;
        }
        for (int axis = 0; axis < 3; axis++)
            out[i][axis] = (float)sums[axis];
    }
}

static void kmeans(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(250000, shrink, 100)), clusters = scalar(p, 32);
    int dimensions = scalar(p, 16);
    int *out = output(p, (size_t)n * 4);
    const float *points = whole_floats(p, n * dimensions);
    const float *centres = whole_floats(p, clusters * dimensions);
    cover(p, n, 1, 256, 1);
    for (int i = 0; i < n; i++) {
        float nearest = INFINITY;
        for (int cluster = 0; cluster < clusters; cluster++) {
            float distance = 0;
            for (int d = 0; d < dimensions; d++) {
                float difference = points[d * n + i] - centres[cluster * dimensions + d];
                distance += difference * difference;
            }
            out[i] = distance < nearest ? cluster : out[i];
            nearest = HD_MIN(nearest, distance);
        }
    }
}

static double normal_cdf(double d)
{
    return erfc(-d / sqrt(2)) / 2;
}

static void black_scholes(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(1 << 21, shrink, 256));
    float *out = output(p, (size_t)n * 4);
    const float *price = floats(p, n, 5, 30), *strike = floats(p, n, 1, 100);
    const float *years = floats(p, n, 0.25F, 10);
    cover(p, n, 1, 256, 1);
    p->absolute = 1e-4;
    for (int i = 0; i < n; i++) {
        double time = years[i], spread = 0.3 * sqrt(time);
        double d = (log((double)price[i] / strike[i]) + 0.065 * time) / spread;
        out[i] = (float)(price[i] * normal_cdf(d) -
                         strike[i] * exp(-0.02 * time) * normal_cdf(d - spread));
    }
}

static void fourier(bench_problem *p, unsigned shrink)
{
    int frequencies = shrunk(16384, shrink / 2, 256);
    int n = scalar(p, shrunk(512, shrink - shrink / 2, 4));
    float *out = output(p, (size_t)frequencies * 8);
    const float *times = floats(p, n, 0, 1), *values = floats(p, n, -1, 1);
    cover(p, frequencies, 1, 256, 1);
    p->relative = 1e-5;
    p->absolute = 2e-4;
    for (int i = 0; i < frequencies; i++, out += 2) {
        for (int j = 0; j < n; j++) {
            float angle = (float)i / 256 * times[j];
            out[0] += values[j] * cosf(angle);
            out[1] -= values[j] * sinf(angle);
        }
    }
}

static void mandelbrot(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(1024, shrink / 2, 16)), limit = scalar(p, 256);
    int *out = output(p, (size_t)n * n * 4);
    cover(p, n, n, 16, 16);
    float step = 2.5F / (float)n;
    for (int i = 0; i < n * n; i++) {
        int row = i / n;
        float cx = fmaf((float)(i % n), step, -2), cy = fmaf((float)row, step, -1.25F);
        for (float x = 0, y = 0; out[i] < limit && fmaf(x, x, y * y) <= 4; out[i]++) {
            float next = fmaf(x, x, fmaf(-y, y, cx));
            y = fmaf(x + x, y, cy);
            x = next;
        }
    }
}

static void collatz(bench_problem *p, unsigned shrink)
{
    int n = shrunk(1 << 19, shrink, 256), limit = scalar(p, 1000);
    int *out = output(p, (size_t)n * 4);
    cover(p, n, 1, 256, 1);
    for (int i = 0; i < n; i++)
        for (uint32_t value = (uint32_t)i + 1; value != 1 && out[i] < limit; out[i]++)
            value = value % 2 ? 3 * value + 1 : value / 2;
}

/* Rows have 1 to 31 entries, scattered near the diagonal. */
static void spmv_csr(bench_problem *p, unsigned shrink)
{
    int rows = scalar(p, shrunk(1 << 18, shrink, 256));
    float *out = output(p, (size_t)rows * 4);
    int *starts = buffer(p, ((size_t)rows + 1) * 4);
    starts[0] = 0;
    for (int row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + 1 + random_below(p, 31);
    int *columns = integers(p, starts[rows], 8192);
    const float *values = whole_floats(p, starts[rows]), *x = whole_floats(p, rows);
    cover(p, rows, 1, 256, 1);
    for (int row = 0; row < rows; row++) {
        for (int j = starts[row]; j < starts[row + 1]; j++) {
            columns[j] = (row + columns[j]) % rows;
            out[row] += values[j] * x[columns[j]];
        }
    }
}

static void binary_search(bench_problem *p, unsigned shrink)
{
    int n = scalar(p, shrunk(100000, shrink / 2, 100)), queries = shrunk(1 << 19, shrink, 256);
    int *out = output(p, (size_t)queries * 4);
    int *sorted = integers(p, n, 8), *keys = integers(p, queries, n);
    cover(p, queries, 1, 256, 1);
    for (int i = 0; i < n; i++)
        sorted[i] += 8 * i;
    for (int i = 0; i < queries; i++) {
        out[i] = keys[i];
        keys[i] = sorted[keys[i]];
    }
}

const bench_workload bench_workloads[BENCH_WORKLOAD_COUNT] = {
    {"triad", "streaming", triad},
    {"triad_float4", "streaming, with float4 accesses", triad_float4},
    {"grayscale", "streaming over interleaved bytes", grayscale},
    {"reduce_tree", "a tree reduction in shared memory", reduce},
    {"dot_grid_stride", "a grid-stride loop, then a tree", dot_grid_stride},
    {"reduce_shuffle", "a reduction by shuffles, or sub-groups where OpenCL has them", reduce},
    {"softmax", "a block for each row: two reductions and exponentials", softmax},
    {"matmul_tiled", "a matrix product in 16x16 tiles", matmul_tiled},
    {"matmul_registers", "a matrix product with 4x4 results in each thread", matmul_registers},
    {"stencil_2d", "a 5-point stencil", stencil_2d},
    {"stencil_3d", "a 7-point stencil that marches along z", stencil_3d},
    {"convolution", "a 5x5 filter over a shared tile with a halo", convolution},
    {"transpose", "through a padded 32x32 tile", transpose},
    {"scan", "a block's prefix sums", scan},
    {"histogram", "atomics in shared, then global memory", histogram},
    {"bitonic_sort", "a sorting network in shared memory", bitonic_sort},
    {"nbody", "all pairs, in tiles", nbody},
    {"kmeans", "the nearest of 32 centres", kmeans},
    {"black_scholes", "logarithms, exponentials, roots and division", black_scholes},
    {"fourier", "sines and cosines", fourier},
    {"mandelbrot", "an escape-time loop", mandelbrot},
    {"collatz", "a divergent integer loop", collatz},
    {"spmv_csr", "sparse rows, a thread each", spmv_csr},
    {"binary_search", "dependent gathers", binary_search},
};

static void empty(bench_problem *p, unsigned shrink)
{
    (void)shrink;
    output(p, 4);
    cover(p, 32, 1, 32, 1);
}

static void squares(bench_problem *p, unsigned shrink)
{
    int n = shrunk(1024, shrink, 256);
    int *out = output(p, (size_t)n * 4);
    cover(p, n, 1, 256, 1);
    for (int i = 0; i < n; i++)
        out[i] = i * i;
}

const bench_workload bench_empty = {"empty", "nothing", empty};
const bench_workload bench_squares = {"squares", "a first result", squares};

const bench_workload *bench_workload_named(const char *name)
{
    for (size_t i = 0; i < BENCH_WORKLOAD_COUNT; i++)
        if (!strcmp(bench_workloads[i].name, name))
            return &bench_workloads[i];
    return NULL;
}

void bench_problem_set(bench_problem *problem, const bench_workload *workload, unsigned shrink)
{
    *problem = (bench_problem){
        .arena = problem->arena, .job = (bench_job *)problem->arena, .used = 4096, .random = 1};
    *problem->job = (bench_job){0};
    snprintf(problem->job->kernel, sizeof problem->job->kernel, "%s", workload->name);
    workload->define(problem, shrink);
}

bool bench_problem_solved(const bench_problem *problem, char *difference, size_t size)
{
    const bench_span *span = &problem->job->buffers[0];
    const void *result = problem->arena + span->offset;
    if (!memcmp(result, problem->expected, span->size))
        return true;
    bool exact = problem->relative == 0 && problem->absolute == 0;
    const uint32_t *words = result, *expected_words = problem->expected;
    const float *values = result, *expected = problem->expected;
    for (size_t i = 0; i < span->size / 4; i++) {
        if (exact && words[i] != expected_words[i]) {
            snprintf(difference, size, "word %zu is 0x%08x, not 0x%08x", i, words[i],
                     expected_words[i]);
            return false;
        }
        if (!exact && !(fabsf(values[i] - expected[i]) <=
                        problem->relative * fabsf(expected[i]) + problem->absolute)) {
            snprintf(difference, size, "value %zu is %.9g, not %.9g", i, values[i], expected[i]);
            return false;
        }
    }
    return true;
}
