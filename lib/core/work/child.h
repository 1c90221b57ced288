/* Work that device code queues: child grids, copies and fills, in streams that only their grid
 * knows. A grid's command ends once all of it has. These need the lock, unless they say otherwise.
 */
#ifndef HD_CORE_WORK_CHILD_H
#define HD_CORE_WORK_CHILD_H

#include "core/work/launch.h"

/* How deeply launches may nest. A tail launch takes its parent's place, and does not count. */
#define HD_MAX_LAUNCH_DEPTH 1024

/* The device runtime's codes that the driver API has no name for. */
#define HD_ERROR_INVALID_CONFIGURATION ((CUresult)9)
#define HD_ERROR_INVALID_COPY_DIRECTION ((CUresult)21)
#define HD_ERROR_LAUNCH_TOO_DEEP ((CUresult)65)
#define HD_ERROR_INVALID_DEVICE_FUNCTION ((CUresult)98)

/* The thread that makes a call. */
typedef struct hd_caller {
    hd_command *grid;
    uint64_t block; /* its index in the grid */
    uint32_t thread;
} hd_caller;

/* Takes the lock itself. This is heddle_host.launch_child. */
heddle_status hd_child_launch(const heddle_launch *parent, const heddle_child_launch *request);

/* The kernel that a handle in device code stands for. */
CUresult hd_child_function(const hd_caller *caller, uint64_t handle, hd_function **function);

/* Queues checked work. */
CUresult hd_child_queue(const hd_caller *caller, uint64_t stream_handle, const hd_work *work);

/* How much of what the caller's block has queued is yet to end, tail launches apart. */
uint64_t hd_child_unfinished(const hd_caller *caller);

typedef enum hd_child_object { HD_CHILD_STREAM, HD_CHILD_EVENT } hd_child_object;

CUresult hd_child_create(const hd_caller *caller, hd_child_object kind, uint64_t *handle);
CUresult hd_child_destroy(const hd_caller *caller, hd_child_object kind, uint64_t handle);
CUresult hd_child_record(const hd_caller *caller, uint64_t event, uint64_t stream);
CUresult hd_child_wait(const hd_caller *caller, uint64_t stream, uint64_t event);

/* A launch whose parameters device code is filling in, at `launch.parameters`. */
typedef struct hd_child_buffer {
    heddle_child_launch launch;
    size_t size;
    hd_heap_block block; /* in the context's own memory, where kernels may write */
} hd_child_buffer;

/* The grid owns a buffer until it is taken, by its parameters' address. */
hd_child_buffer *hd_child_buffer_create(const hd_caller *caller, size_t size);
hd_child_buffer *hd_child_buffer_take(const hd_caller *caller, uint64_t parameters);
void hd_child_buffer_free(hd_context *context, hd_child_buffer *buffer);

/* Each thread's last error. */
CUresult hd_child_error(const hd_caller *caller);
void hd_child_set_error(const hd_caller *caller, CUresult error);

/* The grid and all that it has started are about to be over. Starts its next
 * tail launch, which it counts as unfinished, or else frees its family. */
void hd_family_continue(hd_command *grid);

#endif
