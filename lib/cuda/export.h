/* Exporting an allocation while other threads may be using it, or its neighbours. */
#ifndef HD_CUDA_EXPORT_H
#define HD_CUDA_EXPORT_H

#include "core/pause.h"
#include "core/share.h"

/* The first export moves the whole segment into a file, which would lose any write made meanwhile.
 * May unlock. */
static inline CUresult hd_export_allocation(hd_allocation *allocation, void *handle)
{
    hd_segment *segment = allocation->block.segment;
    bool moved = true;
    hd_object_retain(&allocation->object);
    if (segment && !segment->piece) {
        hd_work_pause();
        moved = hd_segment_share(segment);
        hd_work_resume();
    }
    CUresult status = moved ? hd_memory_export(allocation, handle) : CUDA_ERROR_MAP_FAILED;
    hd_object_release(&allocation->object);
    return status;
}

#endif
