// Instructions at the inputs that are easy to get wrong, with known answers. Each runs on operands
// that are the same in all lanes and on ones loaded by each lane, which take different paths.
// output: lane 0: -5 4294967295 1.50 two
// output: lane 1: -4 4294967294 2.50 two
// engines: always never check
#include "tests/harness/check.cuh"

constexpr unsigned one = 0x3F800000, nan_bits = 0x7FC00000, sign = 0x80000000, ones = 0xFFFFFFFF;

// CASE(instruction, a, b, c, result); the instruction names them d, a, b and c.
#define CASES(CASE)                                                                               \
    CASE("bfe.u32 d, a, b, c", sign, 32, 4, 0)                                                    \
    CASE("bfe.s32 d, a, b, c", sign, 32, 4, ones)                                                 \
    CASE("bfe.s32 d, a, b, c", sign, 28, 8, 0xFFFFFFF8)                                           \
    CASE("bfe.s32 d, a, b, c", ones, 4, 0, 0)                                                     \
    CASE("bfi.b32 d, a, b, c, 8", ones, 0, 28, 0xF0000000)                                        \
    CASE("cvt.rz.f32.s32 d, a", 16777219, 0, 0, 0x4B800001)                                       \
    CASE("cvt.rn.f32.s32 d, a", 16777219, 0, 0, 0x4B800002)                                       \
    CASE("add.rp.f32 d, a, b", one, 0x30800000, 0, 0x3F800001)                                    \
    CASE("sub.rm.f32 d, a, b", one, one, 0, sign)                                                 \
    CASE("add.ftz.f32 d, a, b", 1, 1, 0, 0)                                                       \
    CASE("add.f32 d, a, b", 1, 1, 0, 2)                                                           \
    CASE("fma.rn.f32 d, a, b, c", 0x3F800001, 0x3F800001, 0xBF800002, 0x28800000)                 \
    CASE("mad.hi.u32 d, a, b, c", ones, 2, 5, 6)                                                  \
    CASE("mad.hi.s32 d, a, b, c", ones, 2, 5, 4)                                                  \
    CASE("mul24.lo.s32 d, a, b", 0x01FFFFFF, 3, 0, 0xFFFFFFFD)                                    \
    CASE("shf.l.wrap.b32 d, a, b, c", 0x80000001, 0x80000001, 8, 0x180)                           \
    CASE("shf.l.wrap.b32 d, a, b, c", 0x80000001, 0x80000001, 40, 0x180)                          \
    CASE("shf.l.clamp.b32 d, a, b, c", 0x80000001, 7, 40, 0x80000001)                             \
    CASE("shf.r.clamp.b32 d, a, b, c", 0x80000001, 7, 40, 7)                                      \
    CASE("shl.b32 d, a, b", ones, 32, 0, 0)                                                       \
    CASE("shr.s32 d, a, b", sign, 100, 0, ones)                                                   \
    CASE("max.f32 d, a, b", nan_bits, one, 0, one)                                                \
    CASE("max.f32 d, a, b", one, nan_bits, 0, one)                                                \
    CASE("max.NaN.f32 d, a, b; testp.notanumber.f32 p, d; selp.u32 d, 1, 0, p", one, nan_bits, 0, \
         1)                                                                                       \
    CASE("max.f32 d, a, b", sign, 0, 0, 0)                                                        \
    CASE("min.f32 d, a, b", 0, sign, 0, sign)                                                     \
    CASE("cvt.rzi.s32.f32 d, a", nan_bits, 0, 0, 0)                                               \
    CASE("cvt.rzi.s32.f32 d, a", 0x4F000000, 0, 0, 0x7FFFFFFF)                                    \
    CASE("cvt.rzi.u32.f32 d, a", sign | one, 0, 0, 0)                                             \
    CASE("cvt.rni.s32.f32 d, a", 0x40200000, 0, 0, 2)                                             \
    CASE("cvt.sat.f32.f32 d, a", nan_bits, 0, 0, 0)                                               \
    CASE("add.sat.s32 d, a, b", 0x7FFFFFFF, 1, 0, 0x7FFFFFFF)                                     \
    CASE("abs.s32 d, a", sign, 0, 0, sign)                                                        \
    CASE("prmt.b32 d, a, b, c", 0x00008001, 0x7F000000, 0xF790, 0x007FFF01)                       \
    CASE("bfind.u32 d, a", 0, 0, 0, ones)                                                         \
    CASE("clz.b32 d, a", 0, 0, 0, 32)                                                             \
    CASE("add.cc.u32 d, a, b; addc.u32 d, c, 0", ones, 1, 5, 6)                                   \
    CASE("sub.cc.u32 d, a, b; subc.u32 d, c, 0", 0, 1, 5, 4)

struct Case {
    const char *instruction;
    unsigned operands[3], result;
};

#define ROW(instruction, a, b, c, result) {instruction, {a, b, c}, result},
const Case cases[] = {CASES(ROW)};
constexpr int count = sizeof cases / sizeof *cases;

template <bool per_lane> __global__ void execute(const unsigned *operands, unsigned *results)
{
    const unsigned *in = operands + (per_lane ? threadIdx.x : 0);
    unsigned *out = results + threadIdx.x;
#define EXECUTE(instruction, ...)                                                         \
    asm("{ .reg .b32 d, a, b, c; .reg .pred p; mov.b32 a, %1; mov.b32 b, %2; mov.b32 c, " \
        "%3; " instruction "; mov.b32 %0, d; }"                                           \
        : "=r"(*out)                                                                      \
        : "r"(in[0]), "r"(in[32]), "r"(in[64]));                                          \
    in += 96, out += 32;
    CASES(EXECUTE)
}

__global__ void print()
{
    int lane = int(threadIdx.x);
    printf("lane %d: %lld %u %.2f %s\n", lane, lane - 5ll, ~unsigned(lane), float(lane) + 1.5f,
           "two");
}

int main()
{
    check::Array<unsigned> operands(count * 96), results(count * 32);
    for (int i = 0; i < count * 96; i++)
        operands[i] = cases[i / 96].operands[i / 32 % 3];
    for (int per_lane = 0; per_lane < 2; per_lane++) {
        results.clear();
        (per_lane ? execute<true> : execute<false>)<<<1, 32>>>(operands, results);
        CHECK_SYNC();
        for (int n = 0; n < count; n++) {
            CHECK_CONTEXT("case %d, %s", n, cases[n].instruction);
            CHECK_EACH(results + n * 32, 32, cases[n].result);
        }
    }
    print<<<1, 2>>>();
    CHECK_SYNC();
    return check_result();
}
