/* The work of copying and filling memory. */
#ifndef HD_CORE_WORK_TRANSFER_H
#define HD_CORE_WORK_TRANSFER_H

#include "core/memory/memory.h"
#include "core/queue/stream.h"

typedef struct hd_copy_side {
    uint8_t *address; /* of the first byte copied */
    size_t pitch, slice_pitch;
    hd_allocation *allocation; /* null for pageable host memory */
} hd_copy_side;

typedef struct hd_copy {
    hd_work work;
    hd_copy_side to, from;
    size_t row_bytes, rows, slices;
} hd_copy;

typedef struct hd_fill {
    hd_work work;
    uint8_t *address;
    size_t pitch, width, rows; /* width counts elements */
    uint32_t value, element_bytes;
    hd_allocation *allocation; /* set by hd_fill_check */
} hd_fill;

extern const hd_work_type hd_copy_type, hd_fill_type;

static inline bool hd_copy_is_empty(const hd_copy *copy)
{
    return !copy->row_bytes || !copy->rows || !copy->slices;
}

/* These resolve arrays, check the bounds, and make it work that may be queued. */
CUresult hd_copy_from_3d(hd_copy *copy, const CUDA_MEMCPY3D *description);
CUresult hd_copy_from_linear(hd_copy *copy, void *to, CUmemorytype to_type, const void *from,
                             CUmemorytype from_type, size_t size);

CUresult hd_fill_check(hd_fill *fill);

/* What the call that asks for a copy promises about its order. */
typedef struct hd_copy_call {
    bool asynchronous;
    bool between_peers;                    /* it is one of the calls that name both contexts */
    hd_context *to_context, *from_context; /* those, for a synchronous one */
    CUmemcpySrcAccessOrder source_order;   /* of a batch; otherwise 0 */
} hd_copy_call;

/* Queues a copy or fill, and waits where the API's rules about pageable memory and synchronous
 * calls require it. May unlock. */
CUresult hd_stream_copy(hd_stream *stream, const hd_copy *copy, const hd_copy_call *call);
CUresult hd_stream_fill(hd_stream *stream, const hd_fill *fill, bool asynchronous);

/* These two take a command that has not been let go. The first says that this thread is about to
 * wait for it, and so may help. The second sets a copy's pageable source aside, if it is small
 * enough; it may unlock. */
void hd_transfer_offer_help(hd_command *command);
bool hd_transfer_stage(hd_command *command);

#endif
