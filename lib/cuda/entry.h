/* What every entry point of libcuda begins with. Define one under its name in <cuda.h>: that
 * replaces its stub, and its per-thread form follows from per_thread.def. */
#ifndef HD_CUDA_ENTRY_H
#define HD_CUDA_ENTRY_H

#include "core/queue/capture.h"

static inline void hd_leave(const bool *entered)
{
    (void)entered;
    hd_unlock();
}

/* Returns unless the driver may be called, and holds the core's lock until the scope ends. */
#define HD_ENTER()              \
    HD_TRY(hd_driver_status()); \
    hd_lock();                  \
    __attribute__((cleanup(hd_leave), unused)) const bool entered = true

/* Also declares `name` as the current context, which has no sticky error. */
#define HD_ENTER_CONTEXT(name)         \
    HD_ENTER();                        \
    hd_context *name;                  \
    HD_TRY(hd_context_current(&name)); \
    HD_TRY(hd_context_error(name))

/* Also declares `name` as the stream behind `handle`. */
#define HD_ENTER_STREAM(name, handle) \
    HD_ENTER();                       \
    hd_stream *name;                  \
    HD_TRY(hd_stream_find(handle, &name))

/* Also declares `name` as the device with that ordinal. */
#define HD_ENTER_DEVICE(name, ordinal)       \
    HD_ENTER();                              \
    hd_device *name = hd_device_at(ordinal); \
    HD_REQUIRE_OR(name, CUDA_ERROR_INVALID_DEVICE)

#define HD_REQUIRE_OR(condition, error) \
    do {                                \
        if (HD_UNLIKELY(!(condition)))  \
            return error;               \
    } while (0)
#define HD_REQUIRE(condition) HD_REQUIRE_OR(condition, CUDA_ERROR_INVALID_VALUE)

/* Declares `name` as the hd_KIND behind `handle`, given that hd_KIND_type is its type. */
#define HD_LOOK_UP(kind, name, handle)                   \
    hd_##kind *name = HD_FIND(handle, hd_##kind##_type); \
    HD_REQUIRE_OR(name, CUDA_ERROR_INVALID_HANDLE)

/* Defines an older version of an entry point, whose symbol <cuda.h> renames or does not declare. */
#define HD_OLDER(symbol, ...)                                 \
    CUresult hd_older_##symbol(__VA_ARGS__) __asm__(#symbol); \
    CUresult hd_older_##symbol(__VA_ARGS__)

/* Whether rising indices, the first of them 0, divide a batch of `count` items into runs. */
static inline bool hd_divides_batch(const size_t *first_indices, size_t runs, size_t count)
{
    if (!first_indices || !runs || first_indices[0] || first_indices[runs - 1] >= count)
        return false;
    for (size_t i = 1; i < runs; i++)
        if (first_indices[i] <= first_indices[i - 1])
            return false;
    return true;
}

/* Logs, once for each `what`, that it is not supported, and returns that error. */
CUresult hd_unsupported(const char *what);

#endif
