/* Contexts, and each thread's stack of them. What a context does is in the layers that own its
 * parts: see queue/synchronize.h, memory/peer.h and driver/context.h. */
#ifndef HD_CORE_BASE_CONTEXT_H
#define HD_CORE_BASE_CONTEXT_H

#include "core/base/device.h"
#include "core/base/omission.h"
#include "core/base/output.h"
#include "util/map.h"

#include <stdatomic.h>

typedef struct hd_stream hd_stream;

#define HD_LOWEST_PRIORITY 0
#define HD_HIGHEST_PRIORITY (-5)

/* A primary context keeps its handle through a reset, but becomes a new hd_context. So an
 * hd_context that is no longer `active` never comes back, and what it owned is closed. */
struct heddle_context {
    hd_object object;
    hd_device *device;
    CUcontext handle;
    uint64_t id; /* unique in the process */
    bool primary, active;
    uint32_t flags, attachments;
    CUfunc_cache cache_config;
    size_t limits[CU_LIMIT_MAX];
    uint32_t services_used; /* by the kernels launched so far, as in hd_ptx_kernel */

    _Atomic CUresult error; /* sticky; may be read without the lock */
    atomic_bool error_told; /* the program has been given it */
    uint32_t cancelled;     /* what heddle_launch.cancelled points to; accessed atomically */
    hd_omission omission;

    hd_list link;             /* in hd_contexts */
    hd_list objects, retired; /* of hd_object */
    hd_list commands;         /* of hd_command: those that have not ended, oldest first */
    hd_list
        unjoined_streams; /* blocking streams with work that the legacy stream does not follow */
    hd_list streams;      /* with those that are closed but still have work */
    size_t queued_bytes;  /* in all of them */
    hd_stream *legacy_stream;
    struct hd_command *gate;    /* all later work follows it */
    uint32_t blocking_captures; /* its blocking streams that are capturing */
    hd_map peers;               /* by id: the contexts whose memory it may use */

    struct hd_context_memory *memory;
    hd_output output;
};

extern const hd_object_type hd_context_type;

/* Any call may have to start a primary context afresh, so contexts are made here. But their legacy
 * stream and their memory belong to higher layers, which hd_driver_start names in this table. */
typedef struct hd_context_parts {
    CUresult (*add)(hd_context *context);
    void (*free)(hd_context *context); /* with the last reference, even if `add` failed */
} hd_context_parts;

void hd_context_set_parts(const hd_context_parts *upper_parts);

CUresult hd_context_create(hd_device *device, uint32_t flags, hd_context **created);

/* The device's primary context, which this activates. */
CUresult hd_context_activate_primary(hd_device *device, hd_context **context);

/* A primary context that was reset but is still retained starts afresh here. */
CUresult hd_context_find(CUcontext handle, hd_context **context);

/* Null where hd_context_find would fail, or would start a primary context afresh. */
hd_context *hd_context_if_active(CUcontext handle);

/* This thread's current context, whatever its sticky error. */
CUresult hd_context_current(hd_context **context);

/* As hd_context_find, but null means the current context. */
CUresult hd_context_find_or_current(CUcontext handle, hd_context **context);

/* This thread's stack holds handles, since another thread may destroy what they name. Its top is
 * null when it is empty. */
CUcontext hd_context_stack_top(void);
CUresult hd_context_stack_push(CUcontext handle);
CUcontext hd_context_stack_pop(void);

/* Whether `handle` names a context, counting a primary one that is not active. */
bool hd_context_exists(CUcontext handle);

/* The contexts that are active or finishing their last work, through their `link`. */
hd_list *hd_contexts(void);

/* The sticky error, for a caller that hands it to the program. Needs no lock. */
static inline CUresult hd_context_error(hd_context *context)
{
    CUresult error = context->error;
    if (HD_UNLIKELY(error))
        context->error_told = true;
    return error;
}

/* An id that no other context or stream has. */
uint64_t hd_new_timeline_id(void);

/* Whether hd_context_fail has ever been called. Needs no lock. */
extern atomic_bool hd_any_context_has_failed;

/* Sets the sticky error, unless there is one, and cancels running grids. Needs no lock. */
void hd_context_fail(hd_context *context, CUresult error, const char *message);

bool hd_context_has_peer(const hd_context *context, const hd_context *peer);

#endif
