/* What every object behind a handle begins with. Handles are looked up, never dereferenced, and
 * are not reused, so a stale or foreign one is simply not found. */
#ifndef HD_CORE_BASE_OBJECT_H
#define HD_CORE_BASE_OBJECT_H

#include "core/base/lock.h"
#include "util/list.h"

#include <cuda.h>

typedef struct heddle_context hd_context;
typedef struct hd_object hd_object;

/* Its address tells kinds of object apart. */
typedef struct hd_object_type {
    /* May be null. The handle has just become stale: through hd_object_close, or because the
     * owning context is being destroyed, in which case all its work has ended. */
    void (*close)(hd_object *object);
    /* The last reference is gone. Frees the object, and releases what it holds. */
    void (*destroy)(hd_object *object);
} hd_object_type;

struct hd_object {
    const hd_object_type *type;
    hd_context *context; /* the owner, or null; the object keeps a reference to it */
    uint64_t handle;     /* 0 unless open */
    uint64_t references;
    hd_list link;        /* among the owner's open or retired objects */
    uint64_t retired_at; /* the last command that may use it */
};

/* An object with one reference and no handle. */
void hd_object_init(hd_object *object, const hd_object_type *type, hd_context *context);

/* Gives it a handle, which takes over the caller's reference. On failure it is released. */
CUresult hd_object_open(hd_object *object);

/* Makes the handle stale and drops its reference. Does nothing to an object that is not open. */
void hd_object_close(hd_object *object);
void hd_object_close_handle(uint64_t handle);

/* Makes an open object's handle stale, and leaves its reference to the caller. */
void hd_object_unpublish(hd_object *object);

/* Null unless `handle` is open and of that type. Safe without the lock if something else, such as
 * hd_object_retire, keeps the object alive. */
void *hd_object_find(uint64_t handle, const hd_object_type *type);

/* These accept null. */
void hd_object_retain(hd_object *object);
void hd_object_release(hd_object *object);

/* Retains anything that begins with its hd_object, and returns it. */
static inline void *hd_retained(void *object)
{
    hd_object_retain(object);
    return object;
}

/* Between the API's pointer-shaped handles and structures whose first member is `object`. */
#define HD_FIND(handle, type) hd_object_find((uint64_t)(uintptr_t)(handle), &(type))
#define HD_HANDLE(api_type, pointer) ((api_type)(uintptr_t)(pointer)->object.handle)

/* Returns from the calling function if `call` fails. */
#define HD_TRY(call)                    \
    do {                                \
        CUresult tried_status = (call); \
        if (HD_UNLIKELY(tried_status))  \
            return tried_status;        \
    } while (0)

#endif
