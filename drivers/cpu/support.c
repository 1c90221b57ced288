/* Functions that only compiled code calls. */
#include "drivers/cpu/protocol.h"

#include <cuda.h>
#include <string.h>

void hd_cpu_trap(hd_warp *warp, heddle_status status)
{
    hd_warp_fault(warp, status, status == CUDA_ERROR_LAUNCH_FAILED ? "trap" : "the kernel faulted");
}

static uint64_t add_floats(hd_ir_combine kind, hd_ir_type type, uint64_t old, uint64_t value)
{
    if (type == HD_IR_F64) {
        double x, y;
        memcpy(&x, &old, sizeof x);
        memcpy(&y, &value, sizeof y);
        x += y;
        memcpy(&old, &x, sizeof x);
        return old;
    }
    uint32_t words[2] = {(uint32_t)old, (uint32_t)value};
    const uint32_t exponent = 0x7F800000, sign = 0x80000000;
    bool flushes = kind == HD_IR_COMBINE_FADD_FLUSH;
    float terms[2];
    for (int i = 0; i < 2; i++)
        if (HD_UNLIKELY(flushes && !(words[i] & exponent)))
            words[i] &= sign;
    memcpy(terms, words, sizeof terms);
    terms[0] += terms[1];
    memcpy(words, terms, sizeof words[0]);
    return flushes && !(words[0] & exponent) ? words[0] & sign : words[0];
}

/* Applies the lanes in order to a copy, and publishes the outcome with one locked instruction. */
static void apply_together(hd_jit_atomic *atomic, uint32_t lanes, hd_ir_combine kind,
                           hd_ir_type type)
{
    void *address = (void *)(uintptr_t)atomic->addresses[__builtin_ctz(lanes)];
    bool wide = hd_ir_bits(type) == 64;
    uint64_t seen = wide ? __atomic_load_n((uint64_t *)address, __ATOMIC_RELAXED)
                         : __atomic_load_n((uint32_t *)address, __ATOMIC_RELAXED);
    for (;;) {
        uint64_t before = seen, value = seen;
        HD_FOR_LANES (lane, lanes) {
            atomic->old[lane] = value;
            if (kind == HD_IR_COMBINE_CAS)
                value = value == atomic->expected[lane] ? atomic->values[lane] : value;
            else if (hd_ir_is_float(type) && kind != HD_IR_COMBINE_EXCHANGE)
                value = add_floats(kind, type, value, atomic->values[lane]);
            else
                value = hd_ir_evaluate_combine(kind, type, value, atomic->values[lane]);
        }
        seen = wide ? __sync_val_compare_and_swap((uint64_t *)address, before, value)
                    : __sync_val_compare_and_swap((uint32_t *)address, (uint32_t)before,
                                                  (uint32_t)value);
        if (seen == before)
            return;
    }
}

void hd_cpu_atomic(hd_jit_atomic *atomic, uint32_t mask, hd_ir_combine kind, hd_ir_type type)
{
    while (mask) {
        uint32_t first = (uint32_t)__builtin_ctz(mask), run = 0;
        uint64_t address = atomic->addresses[first];
        if (hd_ir_bits(type) < 32) {
            atomic->old[first] = hd_atomic_apply((void *)(uintptr_t)address, kind, type,
                                                 atomic->values[first], atomic->expected[first]);
            mask &= mask - 1;
            continue;
        }
        for (; mask && atomic->addresses[__builtin_ctz(mask)] == address; mask &= mask - 1)
            run |= mask & -mask;
        apply_together(atomic, run, kind, type);
    }
}
