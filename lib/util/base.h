/* Small helpers that every layer uses. */
#ifndef HD_UTIL_BASE_H
#define HD_UTIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HD_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HD_CONTAINER(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define HD_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define HD_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HD_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Found without a call, even in a shared object, and so safe in a signal handler. */
#define HD_FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define HD_WARP_SIZE 32
#define HD_ALL_LANES UINT32_C(0xFFFFFFFF)

/* Runs its body with `lane` at each set bit of `mask`, lowest first. */
#define HD_FOR_LANES(lane, mask)                                               \
    for (uint32_t lane##_left = (mask), lane = 0;                              \
         lane##_left && ((lane = (uint32_t)__builtin_ctz(lane##_left)), true); \
         lane##_left &= lane##_left - 1)

static inline uint64_t hd_round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static inline bool hd_is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* A word with its lowest `bits` bits set, for 0 to 64. */
static inline uint64_t hd_low_bits(unsigned bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* The signed value of the lowest `bits` bits, for 1 to 64. */
static inline int64_t hd_sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

#endif
