/* The part of heddle/kernel.h for the host's compiler. */
#ifndef HEDDLE_KERNEL_NATIVE_H
#define HEDDLE_KERNEL_NATIVE_H

/* Weak, so that all the files of a module share one. It is in the threads' static storage, which is
 * faster, and because LeakSanitizer can crash on storage that is allocated on first use. */
#define HEDDLE_SELF_ __attribute__((weak, visibility("hidden"), tls_model("initial-exec")))
extern HEDDLE_SELF_ _Thread_local heddle_thread *heddle_self_;
HEDDLE_SELF_ _Thread_local heddle_thread *heddle_self_;

HEDDLE_INLINE_ heddle_thread **heddle_locate_self_(void)
{
    return &heddle_self_;
}

/* The function is static, so that no other library's function of that name takes its place. */
#define HEDDLE_KERNEL_(name, declarations, ...)                                           \
    static void name declarations;                                                        \
    extern const heddle_kernel_info HEDDLE_JOIN_(heddle_kernel_, name);                   \
    __attribute__((visibility("default")))                                                \
    const heddle_kernel_info HEDDLE_JOIN_(heddle_kernel_, name) = {                       \
        HEDDLE_KERNEL_VERSION, (void (*)(void))name, heddle_locate_self_, {__VA_ARGS__}}; \
    static void name declarations

HEDDLE_INLINE_ heddle_dim3 heddle_thread_index(void)
{
    return heddle_self_->thread_index;
}

HEDDLE_INLINE_ heddle_dim3 heddle_block_index(void)
{
    return heddle_self_->block_index;
}

HEDDLE_INLINE_ heddle_dim3 heddle_block_size(void)
{
    return heddle_self_->block_size;
}

HEDDLE_INLINE_ heddle_dim3 heddle_grid_size(void)
{
    return heddle_self_->grid_size;
}

HEDDLE_INLINE_ uint32_t heddle_lane(void)
{
    return heddle_self_->lane;
}

HEDDLE_INLINE_ void *heddle_shared(void)
{
    return heddle_self_->shared;
}

HEDDLE_INLINE_ uint64_t heddle_wait_(heddle_wait kind, uint32_t members, uint64_t value,
                                     uint32_t source)
{
    return heddle_self_->wait(heddle_self_, kind, members, value, source);
}

HEDDLE_INLINE_ void heddle_sync_block(void)
{
    heddle_wait_(HEDDLE_WAIT_BLOCK, 0, 0, 0);
}

HEDDLE_INLINE_ uint32_t heddle_sync_count(int predicate)
{
    return (uint32_t)heddle_wait_(HEDDLE_WAIT_COUNT, 0, predicate != 0, 0);
}

HEDDLE_INLINE_ void heddle_sync_warp(uint32_t members)
{
    heddle_wait_(HEDDLE_WAIT_WARP, members, 0, 0);
}

HEDDLE_INLINE_ uint32_t heddle_ballot(uint32_t members, int predicate)
{
    return (uint32_t)heddle_wait_(HEDDLE_WAIT_BALLOT, members, predicate != 0, 0);
}

HEDDLE_INLINE_ uint64_t heddle_shuffle_bits_(uint32_t members, uint64_t bits, size_t size,
                                             uint32_t lane)
{
    (void)size;
    return heddle_wait_(HEDDLE_WAIT_SHUFFLE, members, bits, lane);
}

HEDDLE_INLINE_ void heddle_fence(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

HEDDLE_INLINE_ void heddle_yield(void)
{
    heddle_wait_(HEDDLE_WAIT_YIELD, 0, 0, 0);
}

HEDDLE_INLINE_ _Noreturn void heddle_trap(void)
{
    heddle_wait_(HEDDLE_WAIT_TRAP, 0, 0, 0);
    __builtin_unreachable();
}

HEDDLE_INLINE_ void heddle_poll_(void)
{
    if (++heddle_self_->polls % 16 == 0)
        heddle_yield();
}

#define HEDDLE_LOAD_(type, address) __atomic_load_n(address, __ATOMIC_RELAXED)

#define HEDDLE_REPLACE_IF_(type, address, value, beats, name)                                     \
    type old = HEDDLE_LOAD_(type, address);                                                       \
    while (value beats old && !__atomic_compare_exchange_n(address, &old, value, 1,               \
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED)) { \
    }                                                                                             \
    return old

#define HEDDLE_DEFINE_ADD_(type)                                                    \
    HEDDLE_INLINE_ type heddle_add_##type##_(type *address, type value)             \
    {                                                                               \
        type old, sum;                                                              \
        __atomic_load(address, &old, __ATOMIC_RELAXED);                             \
        do                                                                          \
            sum = old + value;                                                      \
        while (!__atomic_compare_exchange(address, &old, &sum, 1, __ATOMIC_RELAXED, \
                                          __ATOMIC_RELAXED));                       \
        return old;                                                                 \
    }
HEDDLE_DEFINE_ADD_(float)
HEDDLE_DEFINE_ADD_(double)

#endif
