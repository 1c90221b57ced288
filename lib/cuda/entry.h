/* What every entry point of libcuda begins with. Define one under its name in <cuda.h>: that
 * replaces its stub, and its per-thread form follows from entry_points.def. */
#ifndef HD_CUDA_ENTRY_H
#define HD_CUDA_ENTRY_H

#include "core/capture.h"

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
    HD_TRY(name->error)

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

/* Logs, once for each `what`, that it is not supported, and returns that error. */
CUresult hd_unsupported(const char *what);

#endif
