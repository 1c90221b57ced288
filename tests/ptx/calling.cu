// The ways in which compilers pass values between device functions, against the host's results.
#include "tests/harness/check.cuh"

#define BOTH __host__ __device__
#define CALLED __host__ __device__ __noinline__

struct Mixed {
    signed char tiny;
    double real;
    unsigned short halves[3];
    bool flag;
};

#pragma pack(push, 1)
struct Packed {
    char first;
    long long unaligned;
    int last;
};
#pragma pack(pop)

struct Table {
    int cells[100];
};

union Overlay {
    unsigned long long whole;
    unsigned char bytes[8];
};

CALLED short narrow(signed char x, unsigned short y, bool negate)
{
    return (short)(negate ? -(x + y) : x + y);
}

CALLED Mixed advance(Mixed m, float4 v)
{
    m.tiny = (signed char)(m.tiny - 100);
    m.real += v.x * v.w;
    m.halves[2] = (unsigned short)(m.halves[0] + m.halves[1]);
    m.flag = !m.flag;
    return m;
}

CALLED Packed rotate(Packed p)
{
    return {(char)(p.last & 63), p.unaligned * 3 + p.first, (int)(p.unaligned >> 32)};
}

// Indexing by a variable puts the parameter, and the result, in local memory.
CALLED Table shift(Table table, int by)
{
    Table moved;
    for (int i = 0; i < 100; i++)
        moved.cells[(i + by) % 100] = table.cells[i * 7 % 100];
    return moved;
}

CALLED Overlay swap_bytes(Overlay o)
{
    o.bytes[1] = o.bytes[6];
    return o;
}

CALLED __int128 square(__int128 x)
{
    return x * x;
}

CALLED int ackermann(int m, int n)
{
    return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

struct Shape {
    BOTH virtual Mixed measure(Mixed m) const { return m; }
};

struct Scaled : Shape {
    const Shape *inner;
    BOTH explicit Scaled(const Shape *wrapped) : inner(wrapped) {}
    BOTH Mixed measure(Mixed m) const override
    {
        m = inner->measure(m);
        m.real *= 2;
        return m;
    }
};

CALLED double measure(const Shape *shape, Mixed m)
{
    return shape->measure(m).real;
}

enum { THREADS = 70, RESULTS = 10 };

BOTH void compute(int t, const Table &given, long long *results)
{
    Mixed m = advance({(signed char)t, t * 0.5, {1, (unsigned short)(t * 999), 0}, t % 3 == 0},
                      make_float4((float)t, 0, 0, 4));
    Packed p = rotate({(char)t, t * 0x1234567890LL, -t});
    Shape plain;
    Scaled once(&plain), twice(&once);
    const Shape *shapes[] = {&plain, &once, &twice};
    results[0] = narrow((signed char)(t * 9), (unsigned short)(t * 1000), t % 2);
    results[1] = m.tiny * 100000 + m.halves[2] + m.flag;
    results[2] = (long long)(m.real * 2);
    results[3] = p.unaligned;
    results[4] = p.first * 100000LL + p.last;
    results[5] = shift(given, t).cells[t * 3 % 100];
    results[6] = (long long)swap_bytes({t * 0x0102030405060708ULL}).whole;
    results[7] = (long long)(square(-((__int128)t << 50) - 7) >> 60);
    results[8] = ackermann(t % 3, t % 4);
    results[9] = (long long)measure(shapes[t % 3], m);
}

__global__ void run(Table given, long long *results)
{
    compute((int)threadIdx.x, given, results + threadIdx.x * RESULTS);
}

int main()
{
    Table given;
    for (int i = 0; i < 100; i++)
        given.cells[i] = i * i;
    static long long expected[THREADS * RESULTS];
    for (int t = 0; t < THREADS; t++)
        compute(t, given, expected + t * RESULTS);
    check::Array<long long> results(THREADS * RESULTS);
    CHECK_CUDA(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
    run<<<1, THREADS>>>(given, results);
    CHECK_SYNC();
    CHECK_EACH(results, THREADS * RESULTS, expected[i]);
    return check_result();
}
