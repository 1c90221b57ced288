// A stencil split over four devices, which swap edge rows by peer copies ordered by events, must
// match the same stencil on one device bit for bit.
// env: HEDDLE_DEVICES=sm_80,sm_80,sm_86,sm_89
#include "tests/harness/check.cuh"

const int width = 70, height = 48, steps = 25, most_parts = 4;
const size_t row_bytes = width * sizeof(float);

// Each buffer has a halo row above and below its own rows.
__global__ void relax(float *next, const float *now, int rows)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x >= width || y > rows)
        return;
    const float *row = now + y * width;
    next[y * width + x] = 0.25f * (row[(x + 1) % width] + row[(x + width - 1) % width] +
                                   row[x - width] + row[x + width]);
}

struct Part {
    float *buffers[2];
    cudaStream_t stream;
    cudaEvent_t relaxed[2]; // the buffer of that number has its new rows
};

// The grid wraps around in both directions.
static void solve(float *grid, int count)
{
    const int rows = height / count;
    Part parts[most_parts];
    for (int i = 0; i < count; i++) {
        Part &part = parts[i];
        CHECK_CUDA(cudaSetDevice(i));
        CHECK_CUDA(cudaStreamCreateWithFlags(&part.stream, cudaStreamNonBlocking));
        for (int side = 0; side < 2; side++) {
            CHECK_CUDA(cudaMalloc(&part.buffers[side], (rows + 2) * row_bytes));
            CHECK_CUDA(cudaEventCreateWithFlags(&part.relaxed[side], cudaEventDisableTiming));
        }
        CHECK_CUDA(cudaMemcpyAsync(part.buffers[0] + width, grid + i * rows * width,
                                   rows * row_bytes, cudaMemcpyHostToDevice, part.stream));
        CHECK_CUDA(cudaEventRecord(part.relaxed[0], part.stream));
    }

    for (int step = 0; step < steps; step++) {
        int now = step % 2, next = 1 - now;
        for (int i = 0; i < count; i++) {
            int above = (i + count - 1) % count, below = (i + 1) % count;
            Part &part = parts[i];
            CHECK_CUDA(cudaSetDevice(i));
            CHECK_CUDA(cudaStreamWaitEvent(part.stream, parts[above].relaxed[now]));
            CHECK_CUDA(cudaStreamWaitEvent(part.stream, parts[below].relaxed[now]));
            CHECK_CUDA(cudaMemcpyPeerAsync(part.buffers[now], i,
                                           parts[above].buffers[now] + rows * width, above,
                                           row_bytes, part.stream));
            CHECK_CUDA(cudaMemcpyPeerAsync(part.buffers[now] + (rows + 1) * width, i,
                                           parts[below].buffers[now] + width, below, row_bytes,
                                           part.stream));
            relax<<<dim3((width + 31) / 32, (rows + 7) / 8), dim3(32, 8), 0, part.stream>>>(
                part.buffers[next], part.buffers[now], rows);
            CHECK_CUDA(cudaEventRecord(part.relaxed[next], part.stream));
        }
    }

    for (int i = 0; i < count; i++) {
        CHECK_CUDA(cudaSetDevice(i));
        CHECK_CUDA(cudaMemcpyAsync(grid + i * rows * width, parts[i].buffers[steps % 2] + width,
                                   rows * row_bytes, cudaMemcpyDeviceToHost, parts[i].stream));
        CHECK_SYNC();
    }
    // Only now has every neighbour finished reading.
    for (int i = 0; i < count; i++) {
        CHECK_CUDA(cudaStreamDestroy(parts[i].stream));
        for (int side = 0; side < 2; side++) {
            CHECK_CUDA(cudaFree(parts[i].buffers[side]));
            CHECK_CUDA(cudaEventDestroy(parts[i].relaxed[side]));
        }
    }
}

static void solve_on_host(float *grid)
{
    static float next[height * width];
    auto at = [grid](int x, int y) {
        return grid[(y + height) % height * width + (x + width) % width];
    };
    for (int step = 0; step < steps; step++) {
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                next[y * width + x] =
                    0.25f * (at(x + 1, y) + at(x - 1, y) + at(x, y - 1) + at(x, y + 1));
        memcpy(grid, next, sizeof next);
    }
}

int main()
{
    static float expected[height * width], whole[height * width], split[height * width];
    for (int i = 0; i < height * width; i++)
        expected[i] = whole[i] = split[i] = float(check::mix(i) % 1000);
    solve_on_host(expected);
    solve(whole, 1);
    solve(split, most_parts);
    CHECK_EACH(whole, height * width, expected[i]);
    CHECK_EACH(split, height * width, whole[i]);
    return check_result();
}
