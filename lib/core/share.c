#include "core/share.h"

#include "core/backend.h"
#include "util/alloc.h"
#include "util/log.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MEMORY_TICKET = 0x314D4448, EVENT_TICKET = 0x31454448 };

typedef struct ticket {
    uint32_t kind;
    int32_t pid, fd, unused;
    uint64_t inode; /* tells a descriptor that has since been reused */
    uint64_t offset, size;
} ticket;

_Static_assert(sizeof(ticket) == HD_SHARE_USED_BYTES, "a ticket fits in a handle");

static CUresult write_ticket(void *handle, uint32_t kind, int fd, uint64_t offset, uint64_t size)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return CUDA_ERROR_OPERATING_SYSTEM;
    ticket contents = {kind, getpid(), fd, 0, file.st_ino, offset, size};
    memset(handle, 0, CU_IPC_HANDLE_SIZE);
    memcpy(handle, &contents, sizeof contents);
    return CUDA_SUCCESS;
}

/* Opens nothing but the very memory file that the ticket was written for. */
static CUresult redeem(const ticket *contents, uint32_t kind, int *fd, size_t *file_size)
{
    static const char prefix[] = "/memfd:heddle-";
    char path[64], target[sizeof prefix - 1];
    struct stat file;
    if (contents->kind != kind)
        return CUDA_ERROR_INVALID_VALUE;
    if (contents->pid == getpid())
        return CUDA_ERROR_INVALID_CONTEXT;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", contents->pid, contents->fd);
    if (readlink(path, target, sizeof target) != sizeof target ||
        memcmp(target, prefix, sizeof target) != 0 || (*fd = open(path, O_RDWR | O_CLOEXEC)) < 0) {
        hd_log(HD_LOG_WARNING,
               "cannot open what process %d exported: it has ended, has freed it, "
               "or belongs to another user",
               contents->pid);
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (fstat(*fd, &file) == 0 && file.st_ino == contents->inode && contents->size &&
        contents->offset < (uint64_t)file.st_size &&
        contents->size <= (uint64_t)file.st_size - contents->offset) {
        *file_size = (size_t)file.st_size;
        return CUDA_SUCCESS;
    }
    close(*fd);
    return CUDA_ERROR_INVALID_HANDLE;
}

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
            ? write_ticket(handle, MEMORY_TICKET, segment->fd,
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
        ticket contents;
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
    const ticket *contents = &record->key.contents;
    int fd;
    HD_TRY(redeem(contents, MEMORY_TICKET, &fd, &record->mapping_size));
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

typedef struct event_counts {
    _Atomic uint64_t recorded, completed;
} event_counts;

struct hd_shared_event {
    hd_object object;
    int fd;
    event_counts *counts;
};

static void destroy_event(hd_object *object)
{
    hd_shared_event *event = (hd_shared_event *)object;
    munmap(event->counts, sizeof *event->counts);
    close(event->fd);
    free(event);
}

/* Takes over `fd`. */
static CUresult map_event(int fd, hd_shared_event **mapped)
{
    static const hd_object_type shared_event_type = {.destroy = destroy_event};
    hd_shared_event *event = hd_malloc(sizeof *event);
    if (!event || !(event->counts = hd_mmap(NULL, sizeof *event->counts, PROT_READ | PROT_WRITE,
                                            MAP_SHARED, fd, 0))) {
        free(event);
        close(fd);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    hd_object_init(&event->object, &shared_event_type, NULL);
    event->fd = fd;
    *mapped = event;
    return CUDA_SUCCESS;
}

CUresult hd_shared_event_create(hd_shared_event **event)
{
    int fd = memfd_create("heddle-event", MFD_CLOEXEC);
    if (fd >= 0 && ftruncate(fd, sizeof(event_counts)) == 0)
        return map_event(fd, event);
    if (fd >= 0)
        close(fd);
    return CUDA_ERROR_OPERATING_SYSTEM;
}

CUresult hd_shared_event_export(const hd_shared_event *event, void *handle)
{
    return write_ticket(handle, EVENT_TICKET, event->fd, 0, sizeof *event->counts);
}

CUresult hd_shared_event_import(const void *handle, hd_shared_event **event)
{
    ticket contents;
    int fd;
    size_t size;
    memcpy(&contents, handle, sizeof contents);
    HD_TRY(redeem(&contents, EVENT_TICKET, &fd, &size));
    return map_event(fd, event);
}

uint64_t hd_shared_event_record(hd_shared_event *event)
{
    hd_object_retain(&event->object);
    return ++event->counts->recorded;
}

void hd_shared_event_complete(hd_shared_event *event, uint64_t record)
{
    uint64_t seen = event->counts->completed;
    while (seen < record &&
           !atomic_compare_exchange_weak(&event->counts->completed, &seen, record)) {
    }
    hd_object_release(&event->object);
}

bool hd_shared_event_pending(const hd_shared_event *event)
{
    return event->counts->completed < event->counts->recorded;
}

static void release_event(hd_command *command)
{
    hd_object_release(command->user);
}

CUresult hd_shared_event_precede(hd_shared_event *event, hd_command *command)
{
    if (!hd_shared_event_pending(event))
        return CUDA_SUCCESS;
    CUstreamBatchMemOpParams wait = {.waitValue = {.operation = CU_STREAM_MEM_OP_WAIT_VALUE_64,
                                                   .address = hd_address(&event->counts->completed),
                                                   .value64 = event->counts->recorded,
                                                   .flags = CU_STREAM_WAIT_VALUE_GEQ}};
    hd_work work = {.kind = HD_WORK_MEMORY_OPS, .memory_ops = {&wait, 1}};
    hd_command *poll;
    HD_TRY(hd_command_create(command->context, command, &work, &poll));
    hd_object_retain(&event->object);
    poll->user = &event->object;
    poll->ended = release_event;
    hd_command_go(poll);
    return hd_command_after(command, poll);
}
