// Divergent control flow. Each case is one function that the host also runs, thread by thread.
// engines: always never check
#include "tests/harness/check.cuh"

using check::mix;

#define BOTH __host__ __device__

// `id` differs between threads, and `common` does not.
BOTH unsigned nested_branches(unsigned id, unsigned common)
{
    unsigned value = mix(id);
    if (id & 1) {
        if (common > 4) {
            if (value & 16)
                value = value / (id | 1) + 1;
            else if (id % 7 == 3)
                return 77;
        } else {
            value %= id;
        }
    } else if (id & 2) {
        for (unsigned i = 0; i < common; i++)
            if (value >> i & 1)
                value = mix(value + i);
    }
    return value + common;
}

// The counter is the same in all lanes inside the loop, but not after it.
BOTH unsigned counter_after_exit(unsigned id, unsigned common)
{
    unsigned i = 0, product = 1;
    for (; i < 40; i++) {
        product = product * 3 + common;
        if (mix(id + i) % 11 == 0)
            break;
    }
    return i * 1000 + (i & 1 ? product : ~product);
}

BOTH unsigned leave_nested_loops(unsigned id, unsigned common)
{
    unsigned value = id, outer, middle = 0;
    for (outer = 0; outer < common; outer++) {
        for (middle = 0; middle < id % 5; middle++) {
            for (unsigned inner = 0; inner < 4; inner++) {
                value = mix(value);
                if (value % 41 == 0)
                    goto done;
                if (value % 37 == 0)
                    return ~inner;
                if (value % 7 == 0)
                    goto next_outer;
                if (value % 3 == 0)
                    break;
            }
            if (value & 8)
                continue;
            value += middle;
        }
        value ^= outer;
    next_outer:;
    }
done:
    return value + outer * 64 + middle;
}

// A loop with three ways in.
BOTH unsigned irreducible(unsigned id, unsigned common)
{
    unsigned value = mix(id), fuel = id % 13 + common;
    if (id % 3 == 1)
        goto second;
    if (id % 3 == 2)
        goto third;
first:
    value = value * 5 + 1;
    if (value & 4)
        goto third;
second:
    value ^= value >> 7;
    if (fuel-- == 0)
        return value;
    if (value & 2)
        goto first;
third:
    value += fuel * 0x01010101;
    if (fuel-- == 0)
        return ~value;
    if (value & 64)
        goto second;
    goto first;
}

BOTH unsigned switch_into_loop(unsigned id, unsigned common)
{
    unsigned value = id, rounds = id % 4 + common % 3;
    switch (mix(id) % 9) {
    case 0:
        do {
            value = mix(value);
            [[fallthrough]];
        case 1: value += 11; [[fallthrough]];
        case 2: value *= 3;
        } while (rounds--);
        break;
    case 3: value = ~value; [[fallthrough]];
    case 4: value <<= 3; break;
    case 5: return common;
    case 7: value = value / (common + 1); break;
    default: value -= 9;
    }
    return value;
}

BOTH unsigned swap_in_loop(unsigned id, unsigned common)
{
    unsigned a = id, b = common, c = 1;
    for (unsigned i = 0; i < id % 7; i++) {
        unsigned old_a = a;
        a = b;
        b = c;
        c = old_a;
    }
    return a * 1000000 + b * 1000 + c;
}

// Idle lanes hold a zero divisor, and an index far outside the array.
BOTH unsigned guarded_hazards(unsigned id, unsigned common)
{
    unsigned table[9];
    for (unsigned i = 0; i < 9; i++)
        table[(i * 2 + common) % 9] = mix(id + i);
    unsigned index = id % 4 ? mix(id) % 9 : 0x7FFFFFF0;
    int divisor = int(id % 3) - 1, dividend = id % 2 ? INT32_MIN : int(mix(id));
    unsigned value = index < 9 ? table[index] : 5;
    if (divisor != 0 && (divisor != -1 || dividend != INT32_MIN))
        value += unsigned(dividend / divisor);
    return value;
}

BOTH __noinline__ unsigned descend(unsigned value, unsigned depth)
{
    if (depth < 2)
        return mix(value);
    unsigned left = descend(value + 1, depth - 1);
    return left & 1 ? left * 7 + value : descend(left, depth - 2) ^ value;
}

BOTH unsigned recursion(unsigned id, unsigned common)
{
    return descend(common, id % 7);
}

BOTH unsigned indirect_calls(unsigned id, unsigned common)
{
    unsigned (*const steps[])(unsigned, unsigned) = {swap_in_loop, recursion, nested_branches};
    unsigned value = id;
    for (unsigned i = 0; i < id % 3 + 1; i++)
        value += steps[mix(id + i) % 3](id + i, common);
    return value;
}

template <unsigned (*function)(unsigned, unsigned)>
__global__ void apply(unsigned *out, unsigned common)
{
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    out[id] = function(id, common);
}

template <unsigned (*function)(unsigned, unsigned)> static void compare(const char *name)
{
    const unsigned commons[] = {0, 3, 9};
    check::Array<unsigned> out(7 * 77);
    for (unsigned common : commons) {
        CHECK_CONTEXT("%s, with %u", name, common);
        apply<function><<<7, 77>>>(out, common);
        CHECK_SYNC();
        CHECK_EACH(out, out.size(), function(i, common));
    }
}

#define COMPARE(function) compare<function>(#function)

// Compilers may straighten a loop with two ways in; in assembly it reaches the driver as it is.
__global__ void irreducible_ptx(unsigned *out)
{
    unsigned value = threadIdx.x, fuel = threadIdx.x % 9 + 1;
    asm volatile(
        "{ .reg .pred p; .reg .b32 bit;\n"
        "  and.b32 bit, %0, 2; setp.ne.u32 p, bit, 0; @p bra RIGHT;\n"
        "LEFT: mad.lo.u32 %0, %0, 3, 1; sub.u32 %1, %1, 1; setp.eq.u32 p, %1, 0; @p bra OUT;\n"
        "RIGHT: xor.b32 %0, %0, 0x55; sub.u32 %1, %1, 1; setp.ne.u32 p, %1, 0; @p bra LEFT;\n"
        "OUT: }"
        : "+r"(value), "+r"(fuel));
    out[threadIdx.x] = value;
}

static unsigned alternate(unsigned value)
{
    bool right = value & 2;
    for (unsigned fuel = value % 9 + 1; fuel; fuel--, right = !right)
        value = right ? value ^ 0x55 : value * 3 + 1;
    return value;
}

int main()
{
    COMPARE(nested_branches);
    COMPARE(counter_after_exit);
    COMPARE(leave_nested_loops);
    COMPARE(irreducible);
    COMPARE(switch_into_loop);
    COMPARE(swap_in_loop);
    COMPARE(guarded_hazards);
    COMPARE(recursion);
    COMPARE(indirect_calls);

    CHECK_CONTEXT("irreducible PTX");
    check::Array<unsigned> out(45);
    irreducible_ptx<<<1, 45>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 45, alternate(i));
    return check_result();
}
