// Each shuffle, vote, match and reduction, under full and partial masks, against a host model.
// engines: always never check
#include "tests/harness/check.cuh"

using check::mix;

constexpr unsigned full = 0xFFFFFFFF;
const unsigned masks[] = {full,       0x0000FFFF, 0xFFFF0000, 0x55555555,
                          0x80000001, 0x00000400, 0xF0F3C0E7};

enum Shuffle { INDEXED, UP, DOWN, BUTTERFLY, SHUFFLES };

__host__ __device__ uint64_t value_of(unsigned lane)
{
    return uint64_t(mix(lane)) << 32 | mix(lane + 32);
}

// The operand is the same in all lanes, unless `spread` makes it vary.
__global__ void shuffle(uint64_t *out, unsigned mask, unsigned operand, unsigned spread, int width)
{
    unsigned lane = threadIdx.x;
    if (!(mask >> lane & 1))
        return;
    unsigned long long value = value_of(lane);
    unsigned own = (operand + lane * spread) % 32;
    out[INDEXED * 32 + lane] = __shfl_sync(mask, value, int(own), width);
    out[UP * 32 + lane] = __shfl_up_sync(mask, value, own, width);
    out[DOWN * 32 + lane] = __shfl_down_sync(mask, value, own, width);
    out[BUTTERFLY * 32 + lane] = __shfl_xor_sync(mask, value, int(own), width);
}

static int source_lane(int kind, int lane, int operand, int width)
{
    int first = lane / width * width, last = first + width - 1;
    switch (kind) {
    case INDEXED: return first + operand % width;
    case UP: return lane - operand >= first ? lane - operand : lane;
    case DOWN: return lane + operand <= last ? lane + operand : lane;
    default: return (lane ^ operand) <= last ? lane ^ operand : lane;
    }
}

static void test_shuffle(uint64_t *out, unsigned mask, unsigned operand, unsigned spread, int width)
{
    shuffle<<<1, 32>>>(out, mask, operand, spread, width);
    CHECK_SYNC();
    for (int i = 0; i < SHUFFLES * 32; i++) {
        int lane = i % 32,
            source = source_lane(i / 32, lane, (operand + lane * spread) % 32, width);
        // What a lane outside the mask supplies is not defined.
        if (!(mask >> lane & mask >> source & 1) || out[i] == value_of(source))
            continue;
        CHECK_CONTEXT("shuffle %d, mask %08x, operand %u + %u * lane, width %d, lane %d", i / 32,
                      mask, operand, spread, width, lane);
        CHECK_EQ(out[i], value_of(source));
        return;
    }
}

struct Votes {
    unsigned ballot, any, all, uniform, equal, equal_wide, all_equal, all_equal_flag;
    unsigned sum, least, greatest, conjunction, disjunction, parity;
};

// The members and the others both vote, each among themselves and at the same instructions.
__global__ void vote(Votes *out, unsigned members, unsigned truths)
{
    unsigned lane = threadIdx.x, mask = members >> lane & 1 ? members : ~members;
    bool truth = truths >> lane & 1;
    Votes &votes = out[lane];
    int flag;
    votes.ballot = __ballot_sync(mask, truth);
    votes.any = __any_sync(mask, truth) != 0;
    votes.all = __all_sync(mask, truth) != 0;
    votes.uniform = __uni_sync(mask, truth) != 0;
    votes.equal = __match_any_sync(mask, lane % 3);
    votes.equal_wide = __match_any_sync(mask, (unsigned long long)truth << 40);
    votes.all_equal = __match_all_sync(mask, unsigned(truth), &flag);
    votes.all_equal_flag = flag != 0;
    votes.sum = __reduce_add_sync(mask, mix(lane));
    votes.least = __reduce_min_sync(mask, int(mix(lane)));
    votes.greatest = __reduce_max_sync(mask, mix(lane));
    votes.conjunction = __reduce_and_sync(mask, ~(1u << lane));
    votes.disjunction = __reduce_or_sync(mask, 1u << lane);
    votes.parity = __reduce_xor_sync(mask, mix(lane));
}

static Votes expected_votes(unsigned lane, unsigned mask, unsigned truths)
{
    unsigned yes = truths & mask;
    bool uniform = !yes || yes == mask;
    Votes votes = {yes,
                   yes != 0,
                   yes == mask,
                   uniform,
                   mask & unsigned(0x49249249ull << lane % 3),
                   truths >> lane & 1 ? yes : mask & ~yes,
                   uniform ? mask : 0,
                   uniform,
                   0,
                   INT32_MAX,
                   0,
                   ~mask,
                   mask,
                   0};
    for (unsigned other = 0; other < 32; other++) {
        if (!(mask >> other & 1))
            continue;
        unsigned value = mix(other);
        votes.sum += value;
        votes.least = int(value) < int(votes.least) ? value : votes.least;
        votes.greatest = value > votes.greatest ? value : votes.greatest;
        votes.parity ^= value;
    }
    return votes;
}

static void test_votes(unsigned members, unsigned truths)
{
    check::Array<Votes> out(32);
    vote<<<1, 32>>>(out, members, truths);
    CHECK_SYNC();
    for (unsigned lane = 0; lane < 32 && !check::failed; lane++) {
        CHECK_CONTEXT("members %08x, truths %08x, lane %u", members, truths, lane);
        Votes expected = expected_votes(lane, members >> lane & 1 ? members : ~members, truths);
        CHECK_EACH((unsigned *)&out[lane], sizeof(Votes) / 4, ((unsigned *)&expected)[i]);
    }
}

__global__ void shuffle_past_the_end(int *out)
{
    out[threadIdx.x] = __shfl_down_sync(full, int(threadIdx.x), 16);
}

__global__ void broadcast_from_the_only_set_lane(int *out, int seven)
{
    int value;
    if (threadIdx.x % 32 == 0)
        value = seven;
    out[threadIdx.x] = __shfl_sync(full, value, 0);
}

__global__ void vote_from_two_branches(int *out)
{
    asm volatile(
        "{ .reg .pred low, no, yes, all;\n"
        "  setp.lt.u32 low, %1, 16; setp.gt.u32 no, %1, 99; not.pred yes, no; @low bra LOW;\n"
        "  vote.sync.all.pred all, yes, 0xffffffff; selp.s32 %0, 21, 20, all; bra DONE;\n"
        "LOW: vote.sync.all.pred all, no, 0xffffffff; selp.s32 %0, 11, 10, all;\n"
        "DONE: }"
        : "=r"(out[threadIdx.x])
        : "r"(threadIdx.x));
}

__device__ __noinline__ int swap_in_callee(int value)
{
    return __shfl_xor_sync(full, value, 1);
}

__global__ void shuffle_from_two_branches(int *out)
{
    int lane = int(threadIdx.x);
    if (lane % 2)
        out[lane] = swap_in_callee(lane * 100);
    else
        out[lane] = -__shfl_xor_sync(full, lane, 1);
}

__global__ void wait_for_a_late_lane(unsigned *out, int rounds)
{
    unsigned value = threadIdx.x;
    if (threadIdx.x == 0)
        for (int i = 0; i < rounds; i++)
            value = value * 3 + 1;
    out[threadIdx.x] = __shfl_sync(full, value, 0);
}

// Lanes leave the loop one after another, and the rest go on under the mask that is left.
__global__ void shrink(int *out)
{
    unsigned mask = full;
    int sum = 0;
    for (unsigned round = 0;; round++) {
        bool stays = threadIdx.x * 7 % 32 > round;
        mask = __ballot_sync(mask, stays);
        if (!stays)
            break;
        sum += __popc(mask) + __shfl_sync(mask, int(round), __ffs(int(mask)) - 1);
    }
    out[threadIdx.x] = sum;
}

// A full mask may name lanes that have exited.
__global__ void vote_after_exits(unsigned *out)
{
    if (threadIdx.x % 4 == 0)
        return;
    out[threadIdx.x] = __ballot_sync(full, threadIdx.x >= 8);
}

__global__ void scan_through_shared(int *out)
{
    __shared__ int values[64];
    int value = 1;
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        values[threadIdx.x] = value;
        __syncwarp();
        if (threadIdx.x % 32 >= distance)
            value += values[threadIdx.x - distance];
        __syncwarp();
    }
    out[threadIdx.x] = value;
}

static void test_meetings()
{
    CHECK_CONTEXT("meetings");
    check::Array<int> out(256);
    shuffle_past_the_end<<<1, 256>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 256, i % 32 < 16 ? i + 16 : i);
    broadcast_from_the_only_set_lane<<<1, 64>>>(out, 7);
    CHECK_SYNC();
    CHECK_EACH(out, 64, 7);
    vote_from_two_branches<<<1, 32>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 32, i < 16 ? 10 : 20);
    shuffle_from_two_branches<<<1, 64>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 64, i % 2 ? i - 1 : -(i + 1) * 100);
    shrink<<<1, 32>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 32, i * 7 % 32 * 31);
    scan_through_shared<<<1, 64>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 64, i % 32 + 1);

    check::Array<unsigned> words(32);
    vote_after_exits<<<1, 32>>>(words);
    CHECK_SYNC();
    CHECK_EACH(words, 32, i % 4 ? 0xEEEEEE00 : 0);
    unsigned last = 0;
    for (int i = 0; i < 1000000; i++)
        last = last * 3 + 1;
    wait_for_a_late_lane<<<1, 32>>>(words, 1000000);
    CHECK_SYNC();
    CHECK_EACH(words, 32, last);
}

int main()
{
    const unsigned operands[] = {0, 1, 2, 5, 16, 31}, truths[] = {0, full, 0x0000FFFF, 0x9C31A507};
    check::Array<uint64_t> out(SHUFFLES * 32);
    for (unsigned mask : masks) {
        for (int width = 1; width <= 32; width *= 2) {
            for (unsigned operand : operands)
                test_shuffle(out, mask, operand, 0, width);
            test_shuffle(out, mask, 3, 7, width);
        }
        for (unsigned truth : truths)
            test_votes(mask, truth);
    }
    test_meetings();
    return check_result();
}
