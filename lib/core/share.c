#include "core/share.h"

#include "core/backend.h"
#include "util/alloc.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

CUresult hd_memory_export(hd_allocation *allocation, void *handle)
{
    hd_segment *segment = allocation->block.segment;
    if (!segment)
        return CUDA_ERROR_INVALID_VALUE;
    hd_object_retain(&allocation->object);
    if (segment->fd < 0)
        hd_context_wait_all();
    CUresult status =
        hd_segment_share(segment)
            ? hd_ticket_write(handle, HD_MEMORY_TICKET, segment->fd,
                              (uint64_t)(allocation->address - segment->start), allocation->size)
            : CUDA_ERROR_MAP_FAILED;
    if (!status)
        HD_REPORT(allocation->object.context, .kind = HEDDLE_EVENT_EXPORT,
                  .address = hd_address(allocation->address));
    hd_object_release(&allocation->object);
    return status;
}

typedef struct import {
    hd_object object;
    struct {
        hd_ticket contents;
        uint64_t context_id;
    } key;
    uint8_t *mapping;
    size_t mapping_size;
    uint64_t opens;
} import;

static hd_map imports; /* allocations, by the bytes of their import's key */

static void destroy_import(hd_object *object)
{
    import *record = (import *)object;
    if (record->mapping)
        munmap(record->mapping, record->mapping_size);
    free(record);
}

static void forget_import(hd_allocation *allocation)
{
    import *record = (import *)allocation->owner;
    hd_map_remove_text(&imports, (const char *)&record->key, sizeof record->key);
}

static CUresult map_import(import *record, hd_context *context, hd_device *device,
                           hd_allocation **allocation)
{
    const hd_ticket *contents = &record->key.contents;
    int fd;
    HD_TRY(hd_ticket_redeem(contents, HD_MEMORY_TICKET, &fd, &record->mapping_size));
    record->mapping =
        hd_mmap(NULL, record->mapping_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (!record->mapping)
        return CUDA_ERROR_MAP_FAILED;
    hd_allocation shape = {.address = record->mapping + contents->offset,
                           .size = contents->size,
                           .kind = HEDDLE_MEMORY_IMPORTED,
                           .device = device,
                           .freed = forget_import,
                           .owner = &record->object};
    HD_TRY(hd_memory_create(context, &shape, allocation));
    if (!hd_map_put_text(&imports, (const char *)&record->key, sizeof record->key, *allocation)) {
        hd_memory_free(*allocation);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    hd_memory_list(*allocation);
    return CUDA_SUCCESS;
}

CUresult hd_memory_import(hd_context *context, hd_device *device, const void *handle,
                          hd_allocation **allocation)
{
    static const hd_object_type import_type = {.destroy = destroy_import};
    import *record = hd_calloc(1, sizeof *record);
    if (!record)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&record->object, &import_type, NULL);
    memcpy(&record->key.contents, handle, sizeof record->key.contents);
    record->key.context_id = context ? context->id : 0;
    *allocation = hd_map_get_text(&imports, (const char *)&record->key, sizeof record->key);
    CUresult status = *allocation ? CUDA_SUCCESS : map_import(record, context, device, allocation);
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
