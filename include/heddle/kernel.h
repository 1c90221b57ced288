/* Kernels in plain C; see heddle-kernel(7).
 *
 * A file that includes this compiles with a C11 compiler into a shared object that cuModuleLoad
 * loads, and with `heddle-cc -ptx` into PTX. Names that end in an underscore are not for use. */
#ifndef HEDDLE_KERNEL_H
#define HEDDLE_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#define HEDDLE_ALL_LANES 0xFFFFFFFFu

typedef struct heddle_dim3 {
    uint32_t x, y, z;
} heddle_dim3;

/* What a module and Heddle agree on. A module exports one heddle_kernel_info for each kernel, under
 * the kernel's name with HEDDLE_KERNEL_PREFIX in front. */

#define HEDDLE_KERNEL_VERSION 1
#define HEDDLE_KERNEL_PREFIX "heddle_kernel_"
#define HEDDLE_KERNEL_MAX_PARAMETERS 16

typedef enum heddle_wait {
    HEDDLE_WAIT_BLOCK,
    HEDDLE_WAIT_COUNT, /* as BLOCK, and gives the number of nonzero values */
    HEDDLE_WAIT_WARP,
    HEDDLE_WAIT_SHUFFLE,
    HEDDLE_WAIT_BALLOT,
    HEDDLE_WAIT_YIELD,
    HEDDLE_WAIT_TRAP
} heddle_wait;

typedef struct heddle_thread {
    heddle_dim3 thread_index, block_index, block_size, grid_size;
    uint32_t lane;
    uint32_t polls; /* the module's; starts at 0 */
    void *shared;
    uint64_t (*wait)(struct heddle_thread *self, heddle_wait kind, uint32_t members, uint64_t value,
                     uint32_t source);
} heddle_thread;

typedef struct heddle_parameter {
    /* f float, d double, n a signed integer, u an unsigned one or a pointer, s a structure; 0 ends
     * the list. */
    char kind;
    uint32_t size, alignment;
    const char *members; /* a structure's */
} heddle_parameter;

typedef struct heddle_kernel_info {
    uint32_t version;
    void (*function)(void);
    /* Where the module looks for the thread that the calling worker is running. */
    heddle_thread **(*current_thread)(void);
    heddle_parameter parameters[HEDDLE_KERNEL_MAX_PARAMETERS + 1];
} heddle_kernel_info;

/* HEDDLE_KERNEL(name, (type, parameter), (type, parameter, "members")...) { body }
 *
 * The second form is for a structure, whose members it lists in order: b, h, i and l for integers
 * of 1, 2, 4 and 8 bytes, p for a pointer, f and d for float and double, braces around a nested
 * structure, and a number in front for an array. */
#define HEDDLE_KERNEL(...)                                             \
    HEDDLE_KERNEL_(HEDDLE_FIRST_(__VA_ARGS__, ~),                      \
                   (HEDDLE_EACH_(HEDDLE_DECLARE_, void, __VA_ARGS__)), \
                   HEDDLE_EACH_(HEDDLE_DESCRIBE_, {0}, __VA_ARGS__))

#define HEDDLE_FIRST_(first, ...) first
#define HEDDLE_SECOND_(first, second, ...) second
#define HEDDLE_FOURTH_(a, b, c, d, ...) d
#define HEDDLE_JOIN_(a, b) HEDDLE_PASTE_(a, b)
#define HEDDLE_PASTE_(a, b) a##b
#define HEDDLE_COUNT_(name, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define HEDDLE_EACH_(e, none, ...)                                                               \
    HEDDLE_JOIN_(HEDDLE_EACH_, HEDDLE_COUNT_(__VA_ARGS__, 16_, 15_, 14_, 13_, 12_, 11_, 10_, 9_, \
                                             8_, 7_, 6_, 5_, 4_, 3_, 2_, 1_, 0_, ~))(e, none,    \
                                                                                     __VA_ARGS__)
#define HEDDLE_EACH_0_(e, none, name) none
#define HEDDLE_EACH_1_(e, none, name, p) e p
#define HEDDLE_EACH_2_(e, none, name, p, ...) e p, HEDDLE_EACH_1_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_3_(e, none, name, p, ...) e p, HEDDLE_EACH_2_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_4_(e, none, name, p, ...) e p, HEDDLE_EACH_3_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_5_(e, none, name, p, ...) e p, HEDDLE_EACH_4_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_6_(e, none, name, p, ...) e p, HEDDLE_EACH_5_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_7_(e, none, name, p, ...) e p, HEDDLE_EACH_6_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_8_(e, none, name, p, ...) e p, HEDDLE_EACH_7_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_9_(e, none, name, p, ...) e p, HEDDLE_EACH_8_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_10_(e, none, name, p, ...) e p, HEDDLE_EACH_9_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_11_(e, none, name, p, ...) e p, HEDDLE_EACH_10_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_12_(e, none, name, p, ...) e p, HEDDLE_EACH_11_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_13_(e, none, name, p, ...) e p, HEDDLE_EACH_12_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_14_(e, none, name, p, ...) e p, HEDDLE_EACH_13_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_15_(e, none, name, p, ...) e p, HEDDLE_EACH_14_(e, none, name, __VA_ARGS__)
#define HEDDLE_EACH_16_(e, none, name, p, ...) e p, HEDDLE_EACH_15_(e, none, name, __VA_ARGS__)

#define HEDDLE_DECLARE_(...) HEDDLE_FIRST_(__VA_ARGS__, ~) HEDDLE_SECOND_(__VA_ARGS__, ~)
#define HEDDLE_DESCRIBE_(...) \
    HEDDLE_FOURTH_(__VA_ARGS__, HEDDLE_STRUCTURE_, HEDDLE_SCALAR_, ~)(__VA_ARGS__)
#define HEDDLE_STRUCTURE_(type, name, members) {'s', sizeof(type), _Alignof(type), members}
/* The cast refuses a structure that does not list its members. */
#define HEDDLE_SCALAR_(type, name) \
    {_Generic((type)0,             \
         float: 'f',               \
         double: 'd',              \
         char: 'n',                \
         signed char: 'n',         \
         short: 'n',               \
         int: 'n',                 \
         long: 'n',                \
         long long: 'n',           \
         default: 'u'),            \
     sizeof(type), _Alignof(type), NULL}

#define HEDDLE_INLINE_ static inline __attribute__((unused))

#ifdef __NVPTX__
#include <heddle/kernel/ptx.h>
#else
#include <heddle/kernel/native.h>
#endif

/* Each of those two defines:
 *
 *   heddle_dim3 heddle_thread_index(void), heddle_block_index(void)
 *   heddle_dim3 heddle_block_size(void), heddle_grid_size(void)
 *   uint32_t heddle_lane(void)
 *   void *heddle_shared(void)                  the launch's dynamic shared memory
 *   void heddle_sync_block(void)
 *   uint32_t heddle_sync_count(int predicate)
 *   void heddle_sync_warp(uint32_t members)
 *   uint32_t heddle_ballot(uint32_t members, int predicate)
 *   void heddle_fence(void), heddle_yield(void), heddle_trap(void) */

/* The calling thread's position along x in the whole grid. */
HEDDLE_INLINE_ size_t heddle_global_index(void)
{
    return (size_t)heddle_block_index().x * heddle_block_size().x + heddle_thread_index().x;
}

HEDDLE_INLINE_ int heddle_any(uint32_t members, int predicate)
{
    return heddle_ballot(members, predicate) != 0;
}

HEDDLE_INLINE_ int heddle_all(uint32_t members, int predicate)
{
    return heddle_ballot(members, !predicate) == 0;
}

/* Shuffles and atomics take any of these types. */
#define HEDDLE_INTEGERS_(each)                                                          \
    each(int, int) each(unsigned, unsigned) each(long, long) each(unsigned long, ulong) \
        each(long long, llong) each(unsigned long long, ullong)
#define HEDDLE_BY_INTEGER_(f)                                       \
    int : f##_int_,                                                 \
          unsigned : f##_unsigned_,                                 \
                     long : f##_long_,                              \
                            unsigned long : f##_ulong_,             \
                                            long long : f##_llong_, \
                                                        unsigned long long : f##_ullong_
#define HEDDLE_BY_NUMBER_(f) HEDDLE_BY_INTEGER_(f), float : f##_float_, double : f##_double_

#define HEDDLE_DEFINE_SHUFFLE_(type, tag)                                                    \
    HEDDLE_INLINE_ type heddle_shuffle_##tag##_(uint32_t members, type value, uint32_t lane) \
    {                                                                                        \
        union {                                                                              \
            type value;                                                                      \
            uint64_t bits;                                                                   \
        } word = {.bits = 0};                                                                \
        word.value = value;                                                                  \
        word.bits = heddle_shuffle_bits_(members, word.bits, sizeof value, lane % 32);       \
        return word.value;                                                                   \
    }
HEDDLE_INTEGERS_(HEDDLE_DEFINE_SHUFFLE_)
HEDDLE_DEFINE_SHUFFLE_(float, float)
HEDDLE_DEFINE_SHUFFLE_(double, double)

/* The lane that is `distance` away, or the caller's own if there is none. */
HEDDLE_INLINE_ uint32_t heddle_neighbour_(int64_t distance)
{
    int64_t lane = heddle_lane() + distance;
    return lane >= 0 && lane < 32 ? (uint32_t)lane : heddle_lane();
}

#define heddle_shuffle(members, value, lane) \
    _Generic(+(value), HEDDLE_BY_NUMBER_(heddle_shuffle))(members, value, lane)
#define heddle_shuffle_up(members, value, distance) \
    heddle_shuffle(members, value, heddle_neighbour_(-(int64_t)(distance)))
#define heddle_shuffle_down(members, value, distance) \
    heddle_shuffle(members, value, heddle_neighbour_(distance))
#define heddle_shuffle_xor(members, value, bits) \
    heddle_shuffle(members, value, heddle_lane() ^ (bits))

/* Atomics are relaxed, as CUDA's are, and give the old value. Those that a waiting loop would use
 * let other threads run now and then. */
#define HEDDLE_DEFINE_ATOMICS_(type, tag)                                                \
    HEDDLE_INLINE_ type heddle_load_##tag##_(const type *address)                        \
    {                                                                                    \
        heddle_poll_();                                                                  \
        return HEDDLE_LOAD_(type, address);                                              \
    }                                                                                    \
    HEDDLE_INLINE_ type heddle_exchange_##tag##_(type *address, type value)              \
    {                                                                                    \
        heddle_poll_();                                                                  \
        return __atomic_exchange_n(address, value, __ATOMIC_RELAXED);                    \
    }                                                                                    \
    HEDDLE_INLINE_ type heddle_cas_##tag##_(type *address, type expected, type value)    \
    {                                                                                    \
        if (!__atomic_compare_exchange_n(address, &expected, value, 0, __ATOMIC_RELAXED, \
                                         __ATOMIC_RELAXED))                              \
            heddle_poll_();                                                              \
        return expected;                                                                 \
    }                                                                                    \
    HEDDLE_INLINE_ type heddle_add_##tag##_(type *address, type value)                   \
    {                                                                                    \
        if (!value)                                                                      \
            heddle_poll_();                                                              \
        return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);                     \
    }                                                                                    \
    HEDDLE_INLINE_ type heddle_min_##tag##_(type *address, type value)                   \
    {                                                                                    \
        HEDDLE_REPLACE_IF_(type, address, value, <, min);                                \
    }                                                                                    \
    HEDDLE_INLINE_ type heddle_max_##tag##_(type *address, type value)                   \
    {                                                                                    \
        HEDDLE_REPLACE_IF_(type, address, value, >, max);                                \
    }
HEDDLE_INTEGERS_(HEDDLE_DEFINE_ATOMICS_)

#define heddle_atomic_load(address) _Generic(*(address), HEDDLE_BY_INTEGER_(heddle_load))(address)
#define heddle_atomic_exchange(address, value) \
    _Generic(*(address), HEDDLE_BY_INTEGER_(heddle_exchange))(address, value)
#define heddle_atomic_cas(address, expected, value) \
    _Generic(*(address), HEDDLE_BY_INTEGER_(heddle_cas))(address, expected, value)
#define heddle_atomic_add(address, value) \
    _Generic(*(address), HEDDLE_BY_NUMBER_(heddle_add))(address, value)
#define heddle_atomic_min(address, value) \
    _Generic(*(address), HEDDLE_BY_INTEGER_(heddle_min))(address, value)
#define heddle_atomic_max(address, value) \
    _Generic(*(address), HEDDLE_BY_INTEGER_(heddle_max))(address, value)
#define heddle_atomic_and(address, value) __atomic_fetch_and(address, value, __ATOMIC_RELAXED)
#define heddle_atomic_or(address, value) __atomic_fetch_or(address, value, __ATOMIC_RELAXED)
#define heddle_atomic_xor(address, value) __atomic_fetch_xor(address, value, __ATOMIC_RELAXED)

#endif
