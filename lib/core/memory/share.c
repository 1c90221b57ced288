#include "core/memory/share.h"

#include "core/base/backend.h"
#include "core/queue/pause.h"
#include "simt/signals.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/mappings.h"
#include "util/poison.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static CUresult write_ticket(const hd_allocation *allocation, void *handle)
{
    const hd_segment *segment = allocation->block.segment;
    hd_memory_ticket ticket;
    HD_TRY(hd_ticket_write(handle, HD_MEMORY_TICKET, hd_piece_descriptor(segment->piece),
                           segment->piece->label, 1));
    memcpy(&ticket, handle, sizeof ticket);
    ticket.offset = (uint64_t)(allocation->address - segment->extent->start);
    ticket.size = allocation->size;
    memcpy(handle, &ticket, sizeof ticket);
    return CUDA_SUCCESS;
}

/* Pages of zeros stay holes in the file, so what was never touched still costs nothing. */
static bool copy_into_piece(const hd_extent *extent, const hd_piece *piece)
{
    static const uint8_t zeros[HD_LEAST_PAGE_BYTES];
    int fd = hd_piece_descriptor(piece);
    hd_set_poisoned(extent->start, extent->size, false);
    for (size_t offset = 0; offset < extent->size;) {
        size_t run = 0;
        while (offset + run < extent->size && run < HD_HUGE_PAGE_BYTES &&
               memcmp(extent->start + offset + run, zeros, sizeof zeros) != 0)
            run += sizeof zeros;
        if (run && pwrite(fd, extent->start + offset, run, (off_t)(piece->offset + offset)) !=
                       (ssize_t)run)
            return false;
        offset += HD_MAX(run, sizeof zeros);
    }
    return true;
}

/* Other threads of the host may be writing through plain pointers, as MPI does. */
static bool move_into_piece(const hd_extent *extent, const hd_piece *piece)
{
    hd_assert_unlocked();
    hd_signals_hold_writes();
    const bool moved = mprotect(extent->start, extent->size, PROT_READ) == 0 &&
                       copy_into_piece(extent, piece) &&
                       hd_piece_map(piece, extent->start, extent->size, PROT_READ | PROT_WRITE);
    if (!moved)
        mprotect(extent->start, extent->size, PROT_READ | PROT_WRITE);
    hd_signals_release_writes();
    return moved;
}

static bool move_into_file(hd_segment *segment)
{
    const hd_extent *extent = segment->extent;
    hd_piece *piece =
        hd_may_add_mapping() ? hd_piece_create(extent->size, HD_PIECE_BY_TICKET) : NULL;
    bool moved = piece && hd_piece_publish(piece, &(CUmemAllocationProp){0});
    if (moved) {
        uint32_t depth = hd_lock_suspend();
        moved = move_into_piece(extent, piece);
        hd_lock_resume(depth);
    }
    if (moved)
        segment->piece = piece;
    else
        hd_piece_release(piece);
    return moved;
}

CUresult hd_memory_export(hd_allocation *allocation, void *handle)
{
    hd_segment *segment = allocation->block.segment;
    if (!segment)
        return CUDA_ERROR_INVALID_VALUE;
    hd_object_retain(&allocation->object);
    bool is_shared = segment->piece;
    if (!is_shared) { /* moving the segment into a file would lose any write made meanwhile */
        hd_work_pause();
        is_shared = segment->piece || move_into_file(segment);
        hd_work_resume();
    }
    CUresult status = is_shared ? write_ticket(allocation, handle) : CUDA_ERROR_MAP_FAILED;
    if (!status)
        HD_REPORT(allocation->object.context, .kind = HEDDLE_EVENT_EXPORT,
                  .address = hd_address(allocation->address));
    hd_object_release(&allocation->object);
    return status;
}

typedef struct import {
    hd_object object;
    struct {
        hd_memory_ticket contents;
        uint64_t holder; /* the context's id, or the pool's handle */
    } key;
    hd_piece *piece;
    hd_extent *extent;
    hd_grant grant;
    hd_memory_pool *pool; /* kept alive, since the grant refers to it; may be null */
    uint64_t opens;
} import;

static hd_map imports; /* allocations, by the bytes of their import's key */

static void destroy_import(hd_object *object)
{
    import *record = (import *)object;
    if (record->extent)
        hd_space_give(record->extent);
    hd_piece_release(record->piece);
    hd_object_release((hd_object *)record->pool);
    free(record);
}

static void forget_import(hd_allocation *allocation)
{
    import *record = (import *)allocation->owner;
    hd_zone_set_grant(&record->extent->zone, NULL);
    hd_map_remove_text(&imports, (const char *)&record->key, sizeof record->key);
}

static CUresult map_piece(import *record)
{
    const hd_memory_ticket *contents = &record->key.contents;
    CUmemAllocationProp unused;
    size_t file_size;
    int fd;
    HD_TRY(hd_ticket_redeem(&contents->label, HD_MEMORY_TICKET, &fd, &file_size));
    CUresult status = hd_piece_open(fd, contents->label.offset, &unused, &record->piece);
    close(fd);
    if (status == CUDA_ERROR_INVALID_VALUE)
        hd_log(HD_LOG_WARNING, "cannot open what process %d exported: it has freed it",
               contents->label.pid);
    HD_TRY(status == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_INVALID_HANDLE : status);
    const uint64_t size = record->piece->size;
    if (!contents->size || contents->offset >= size || contents->size > size - contents->offset)
        return CUDA_ERROR_INVALID_HANDLE;
    record->extent = hd_may_add_mapping() ? hd_space_take(size, 0) : NULL;
    return record->extent &&
                   hd_piece_map(record->piece, record->extent->start, size, PROT_READ | PROT_WRITE)
               ? CUDA_SUCCESS
               : CUDA_ERROR_MAP_FAILED;
}

static CUresult map_import(import *record, hd_context *context, hd_allocation **allocation)
{
    const hd_memory_ticket *contents = &record->key.contents;
    HD_TRY(map_piece(record));
    hd_allocation shape = {.address = record->extent->start + contents->offset,
                           .size = contents->size,
                           .kind = HEDDLE_MEMORY_IMPORTED,
                           .device = context ? context->device : record->pool->device,
                           .grant = &record->grant,
                           .freed = forget_import,
                           .owner = &record->object};
    HD_TRY(hd_memory_create(context, &shape, allocation));
    if (!hd_map_put_text(&imports, (const char *)&record->key, sizeof record->key, *allocation)) {
        hd_memory_free(*allocation);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    hd_zone_set_grant(&record->extent->zone, &record->grant);
    hd_memory_list(*allocation);
    return CUDA_SUCCESS;
}

CUresult hd_memory_import(hd_context *context, hd_memory_pool *pool, const void *handle,
                          hd_allocation **allocation)
{
    static const hd_object_type import_type = {.destroy = destroy_import};
    import *record = hd_calloc(1, sizeof *record);
    if (!record)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&record->object, &import_type, NULL);
    memcpy(&record->key.contents, handle, sizeof record->key.contents);
    record->key.holder = context ? context->id : pool->object.handle;
    record->grant = context ? (hd_grant){.owner = context} : pool->heap.grant;
    record->pool = pool;
    hd_object_retain((hd_object *)pool);
    *allocation = hd_map_get_text(&imports, (const char *)&record->key, sizeof record->key);
    CUresult status = *allocation ? CUDA_SUCCESS : map_import(record, context, allocation);
    if (!status)
        ((import *)(*allocation)->owner)->opens++;
    hd_object_release(&record->object);
    return status;
}

void hd_memory_close_import(hd_allocation *allocation)
{
    if (--((import *)allocation->owner)->opens == 0)
        hd_memory_free(allocation);
}
