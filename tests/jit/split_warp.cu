// Warps whose lanes have waited for each other.
#include "tests/harness/check.cuh"

// Lane 0 waits for lane 31, which a warp in lockstep could not do. Then all compute a product of
// ones, added to a number of their own.
__global__ void wait_then_multiply(volatile int *flag, float *out)
{
    unsigned lane = threadIdx.x;
    if (lane == 0) {
        while (!*flag)
            ;
        flag[1] = 1;
    } else if (lane == 31) {
        *flag = 1;
        while (!flag[1])
            ;
    }
    __syncwarp();
    const unsigned ones = 0x3C003C00;
    float sums[4] = {float(lane), 0, 0, 100};
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4}, {%4}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(ones));
    out[lane] = sums[0] + sums[3];
}

// Lane 1's exit completes the vote of lanes 0 to 3. The others' wider vote must not absorb it.
__global__ void vote_in_two_meetings(unsigned *out, int rounds)
{
    unsigned lane = threadIdx.x, narrow = 0;
    for (int round = 0; round < (lane < 4 ? rounds : 0); round++) {
        narrow = __ballot_sync(0xF, true);
        if (lane == 1)
            goto finish;
    }
    narrow |= __ballot_sync(~0u, lane == 31);
finish:
    out[lane] = narrow;
}

int main()
{
    check::Array<int> flags(2);
    check::Array<float> out(32);
    wait_then_multiply<<<1, 32>>>(flags, out);
    CHECK_SYNC();
    CHECK_EACH(out, 32, float(i + 116));

    check::Array<unsigned> votes(32);
    vote_in_two_meetings<<<1, 32>>>(votes, 2);
    CHECK_SYNC();
    CHECK_EACH(votes, 32, i == 1 ? 0xFu : i < 4 ? 0x8000000Du : 0x80000000u);
    return check_result();
}
