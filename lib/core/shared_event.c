#include "core/shared_event.h"

#include "core/ticket.h"
#include "util/alloc.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
    return hd_ticket_write(handle, HD_EVENT_TICKET, event->fd, 0, sizeof *event->counts);
}

CUresult hd_shared_event_import(const void *handle, hd_shared_event **event)
{
    hd_ticket contents;
    int fd;
    size_t size;
    memcpy(&contents, handle, sizeof contents);
    HD_TRY(hd_ticket_redeem(&contents, HD_EVENT_TICKET, &fd, &size));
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
