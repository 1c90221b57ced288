// Addresses that look consecutive and are not, the edges of allocations, and every memory space.
// engines: always never check
#include "tests/harness/check.cuh"

using check::mix;

// The sum wraps in mid-warp before it is widened. The pointers are biased, so that the indices on
// each side of the wrap land in a small array.
template <class Index>
__global__ void copy_wrapping(uintptr_t in, uintptr_t out, unsigned start, Index low)
{
    Index index = Index(start + threadIdx.x);
    if (index >= low && index < Index(low + 20))
        ((unsigned *)out)[index] = ((const unsigned *)in)[index] + threadIdx.x;
}

template <class Index>
static void test_wrap(const char *name, unsigned wrap_at, Index lowest, Index highest)
{
    check::Array<unsigned> in(20), out(20);
    for (int i = 0; i < 20; i++)
        in[i] = mix(i);
    const Index lows[] = {lowest, Index(highest - 20)};
    for (Index low : lows) {
        CHECK_CONTEXT("%s from %lld", name, (long long)low);
        uintptr_t bias = uintptr_t(low) * sizeof(unsigned);
        out.clear();
        // Thread 45 is the first after the wrap.
        copy_wrapping<Index><<<1, 96>>>(uintptr_t(in.data()) - bias, uintptr_t(out.data()) - bias,
                                        wrap_at - 45, low);
        CHECK_SYNC();
        CHECK_EACH(out, 20, mix(i) + unsigned(i) + (low == lowest ? 45 : 24));
    }
}

// All lanes are active here, and the ring's end falls in mid-warp.
__global__ void read_ring(const unsigned *ring, unsigned *out, unsigned start)
{
    unsigned at = start + threadIdx.x;
    out[threadIdx.x] = ring[(unsigned char)at] ^ ring[at & 63] * 3 ^ ring[at % 100] * 5 ^
                       ring[128 + (signed char)at] * 7;
    out[64 + threadIdx.x] =
        unsigned((unsigned long long)at >> 4) ^ unsigned((long long)int(at) >> 33);
}

__global__ void gather(const unsigned *in, unsigned *out, int stride, int offset)
{
    int lane = int(threadIdx.x);
    out[lane] = in[offset + lane * stride];
    out[64 + (63 - lane)] =
        in[lane / 2] + in[lane ^ 5] + in[255 - lane] + in[lane / 32] + in[lane % 32];
}

static void test_patterns()
{
    check::Array<unsigned> in(256), out(128);
    for (int i = 0; i < 256; i++)
        in[i] = mix(i);
    const unsigned starts[] = {0, 90, 120, 250, 0x7FFFFFF3, 0xFFFFFFF5};
    for (unsigned start : starts) {
        CHECK_CONTEXT("ring from %u", start);
        read_ring<<<1, 64>>>(in, out, start);
        CHECK_SYNC();
        auto ring = [&](unsigned at) {
            return mix(at % 256) ^ mix(at % 64) * 3 ^ mix(at % 100) * 5 ^ mix((at + 128) % 256) * 7;
        };
        auto widened = [](unsigned at) { return at >> 4 ^ (at >> 31 ? ~0u : 0); };
        CHECK_EACH(out, 64, ring(start + i));
        CHECK_EACH(out + 64, 64, widened(start + i));
    }
    for (int stride = -3; stride <= 3; stride++) {
        CHECK_CONTEXT("stride %d", stride);
        int offset = stride < 0 ? 200 : 1;
        gather<<<1, 64>>>(in, out, stride, offset);
        CHECK_SYNC();
        auto sum = [](int at) {
            return mix(at / 2) + mix(at ^ 5) + mix(255 - at) + mix(at / 32) + mix(at % 32);
        };
        CHECK_EACH(out, 64, mix(offset + i * stride));
        CHECK_EACH(out + 64, 64, sum(63 - i));
    }
}

// A store by some lanes must leave the elements of the others alone, at every width.
template <class T> __global__ void store_some(T *out, const T *in, unsigned mask, unsigned count)
{
    if (threadIdx.x < count && mask >> threadIdx.x % 32 & 1)
        out[threadIdx.x] = in[threadIdx.x];
}

template <class T> static void test_partial_stores()
{
    const unsigned masks[] = {~0u, 0x55555555, 0x00FFFF00, 0x80000000, 0}, count = 45;
    check::Array<unsigned char> in(count * sizeof(T)), out(64 * sizeof(T));
    for (size_t i = 0; i < in.size(); i++)
        in[i] = mix(i) | 1;
    for (unsigned mask : masks) {
        CHECK_CONTEXT("%zu-byte stores under %08x", sizeof(T), mask);
        out.clear();
        store_some<<<1, 64>>>((T *)out.data(), (const T *)in.data(), mask, count);
        CHECK_SYNC();
        CHECK_EACH(out, out.size(),
                   size_t(i) < in.size() && mask >> i / sizeof(T) % 32 & 1 ? in[i] : 0);
    }
}

// Idle lanes hold null and wild pointers, also where no lane at all is active.
__global__ void follow(const int *const *pointers, const int *null, int *out)
{
    const int *pointer = pointers[threadIdx.x];
    out[threadIdx.x] = threadIdx.x % 3 == 0 ? *pointer : threadIdx.x > 1000 ? *null : -1;
}

struct Record {
    signed char tag;
    double weight;
    short parts[5];
    const int *link;
};

__constant__ int constants[40];
__device__ int globals[4] = {11, 22, 33, 44};
__device__ const int *global_link = &globals[2];

__device__ __noinline__ Record scaled(Record record, int factor)
{
    for (short &part : record.parts)
        part = short(part * factor);
    return record;
}

__device__ __noinline__ int read_generic(const int *pointer)
{
    return *pointer;
}

__global__ void read_every_space(char before, Record record, short after, int *out)
{
    __shared__ int shared[40];
    int lane = int(threadIdx.x), local[7];
    shared[lane] = lane * 2;
    for (int i = 0; i < 7; i++)
        local[i] = lane * 100 + i;
    __syncthreads();
    const int *places[] = {&shared[39 - lane], &local[lane % 7], &constants[lane], global_link,
                           record.link};
    out[lane] = read_generic(places[lane % 5]);
    out[40 + lane] = scaled(record, lane).parts[lane % 5] + record.parts[lane % 4] + before +
                     after + record.tag + int(record.weight);
}

static void test_spaces()
{
    CHECK_CONTEXT("spaces");
    check::Array<int> out(80), target(1);
    check::Array<const int *> pointers(40);
    target[0] = 5;
    for (uintptr_t i = 0; i < 40; i++)
        pointers[i] = i % 3 == 0 ? target.data() : (const int *)((i % 2) << 62);
    follow<<<1, 40>>>(pointers, nullptr, out);
    CHECK_SYNC();
    CHECK_EACH(out, 40, i % 3 == 0 ? 5 : -1);

    int table[40];
    for (int i = 0; i < 40; i++)
        table[i] = -i;
    CHECK_CUDA(cudaMemcpyToSymbol(constants, table, sizeof table));
    Record record = {-3, 1000.5, {1, -2, 3, -4, 5}, target};
    read_every_space<<<1, 40>>>(7, record, -20000, out);
    CHECK_SYNC();
    auto read = [](int lane) {
        const int values[] = {(39 - lane) * 2, lane * 100 + lane % 7, -lane, 33, 5};
        return values[lane % 5];
    };
    CHECK_EACH(out, 40, read(i));
    CHECK_EACH(out + 40, 40, record.parts[i % 5] * i + record.parts[i % 4] + 7 - 20000 - 3 + 1000);
}

int main()
{
    test_wrap<unsigned>("unsigned", 0, 0, UINT32_MAX);
    test_wrap<int>("int", 0x80000000, INT32_MIN, INT32_MAX);
    test_wrap<unsigned short>("unsigned short", 0x10000, 0, UINT16_MAX);
    test_patterns();
    test_partial_stores<char>();
    test_partial_stores<short>();
    test_partial_stores<float>();
    test_partial_stores<double>();
    test_partial_stores<uchar4>();
    test_partial_stores<float3>();
    test_partial_stores<int4>();
    test_spaces();
    return check_result();
}
