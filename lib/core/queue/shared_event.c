/* An event is two counters in a table, a memory file that each process maps once. So a process
 * needs a descriptor and a mapping for each table, not for each event. */
#include "core/queue/shared_event.h"

#include "core/base/ticket.h"
#include "util/alloc.h"
#include "util/descriptor.h"
#include "util/log.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct event_counts {
    _Atomic uint64_t recorded, completed;
    _Atomic uint64_t exists; /* until its creator destroys it */
} event_counts;

enum { TABLE_ENTRIES = 1 << 16 };
#define TABLE_BYTES (TABLE_ENTRIES * sizeof(event_counts))

typedef struct event_table {
    hd_object object; /* its events hold it */
    hd_list link;
    hd_descriptor file;
    event_counts *entries;
    /* No entry is used twice, since another process may still be recording or awaiting it. */
    uint32_t used;
} event_table;

struct hd_shared_event {
    hd_object object;
    event_table *table;
    event_counts *counts;
    bool imported;
};

static hd_list tables = {&tables, &tables};
static event_table *newest_own; /* may be null */

static void destroy_table(hd_object *object)
{
    event_table *table = (event_table *)object;
    if (newest_own == table)
        newest_own = NULL;
    hd_list_remove(&table->link);
    munmap(table->entries, TABLE_BYTES);
    hd_descriptor_close(&table->file);
    free(table);
}

/* Takes over `file`. */
static CUresult map_table(hd_descriptor file, event_table **mapped)
{
    static const hd_object_type table_type = {.destroy = destroy_table};
    event_table *table = hd_calloc(1, sizeof *table);
    if (!table || !(table->entries = hd_mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
                                             hd_descriptor_get(&file), 0))) {
        free(table);
        hd_descriptor_close(&file);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    hd_object_init(&table->object, &table_type, NULL);
    hd_list_append(&tables, &table->link);
    table->file = file;
    *mapped = table;
    return CUDA_SUCCESS;
}

/* These two give a reference. */

static CUresult table_with_room(event_table **table)
{
    if (newest_own && newest_own->used < TABLE_ENTRIES &&
        hd_descriptor_get(&newest_own->file) >= 0) {
        hd_object_retain(&newest_own->object);
        *table = newest_own;
        return CUDA_SUCCESS;
    }
    hd_descriptor file;
    if (!hd_descriptor_keep(&file, hd_open_memory_file("heddle-events")) ||
        ftruncate(file.number, TABLE_BYTES) != 0) {
        hd_descriptor_close(&file);
        return CUDA_ERROR_OPERATING_SYSTEM;
    }
    HD_TRY(map_table(file, table));
    newest_own = *table;
    return CUDA_SUCCESS;
}

static CUresult table_named_by(const hd_ticket *ticket, event_table **table)
{
    int fd;
    size_t size;
    hd_descriptor file;
    HD_TRY(hd_ticket_redeem(ticket, HD_EVENT_TICKET, &fd, &size));
    if (!hd_descriptor_keep(&file, fd) || size != TABLE_BYTES ||
        ticket->size != sizeof(event_counts) || ticket->offset % sizeof(event_counts)) {
        hd_descriptor_close(&file);
        return CUDA_ERROR_INVALID_HANDLE;
    }
    HD_FOR_LIST (link, &tables) {
        event_table *known = HD_CONTAINER(link, event_table, link);
        if (known->file.device == file.device && known->file.inode == file.inode) {
            if (hd_descriptor_get(&known->file) < 0 || known->file.number == file.number)
                known->file = file;
            else
                hd_descriptor_close(&file);
            hd_object_retain(&known->object);
            *table = known;
            return CUDA_SUCCESS;
        }
    }
    return map_table(file, table);
}

static void destroy_event(hd_object *object)
{
    hd_shared_event *event = (hd_shared_event *)object;
    if (!event->imported)
        event->counts->exists = false;
    hd_object_release(&event->table->object);
    free(event);
}

/* Takes over a reference to `table`. */
static CUresult make_event(event_table *table, size_t entry, bool imported, hd_shared_event **made)
{
    static const hd_object_type shared_event_type = {.destroy = destroy_event};
    hd_shared_event *event = hd_malloc(sizeof *event);
    if (!event) {
        hd_object_release(&table->object);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *event =
        (hd_shared_event){.table = table, .counts = &table->entries[entry], .imported = imported};
    hd_object_init(&event->object, &shared_event_type, NULL);
    *made = event;
    return CUDA_SUCCESS;
}

CUresult hd_shared_event_create(hd_shared_event **event)
{
    event_table *table;
    HD_TRY(table_with_room(&table));
    HD_TRY(make_event(table, table->used++, false, event));
    (*event)->counts->exists = true;
    return CUDA_SUCCESS;
}

CUresult hd_shared_event_export(const hd_shared_event *event, void *handle)
{
    int fd = hd_descriptor_get(&event->table->file);
    if (fd < 0) {
        hd_log(HD_LOG_WARNING, "cannot export the event: the program has closed the descriptor of "
                               "the file that holds it");
        return CUDA_ERROR_OPERATING_SYSTEM;
    }
    uint64_t entry = (uint64_t)(event->counts - event->table->entries);
    return hd_ticket_write(handle, HD_EVENT_TICKET, fd, entry * sizeof(event_counts),
                           sizeof(event_counts));
}

CUresult hd_shared_event_import(const void *handle, hd_shared_event **event)
{
    hd_ticket ticket;
    event_table *table;
    memcpy(&ticket, handle, sizeof ticket);
    HD_TRY(table_named_by(&ticket, &table));
    size_t entry = ticket.offset / sizeof(event_counts);
    if (table->entries[entry].exists)
        return make_event(table, entry, true, event);
    hd_log(HD_LOG_WARNING, "cannot open the event that process %d exported: it has destroyed it",
           ticket.pid);
    hd_object_release(&table->object);
    return CUDA_ERROR_INVALID_HANDLE;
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

/* The work of waiting for a record, which another process may complete. */
typedef struct record_wait {
    hd_work work;
    hd_shared_event *event;
    uint64_t record;
} record_wait;

static void adopt_wait(hd_work *copy, void *extra)
{
    (void)extra;
    hd_object_retain(&((record_wait *)copy)->event->object);
}

static void release_wait(hd_work *copy)
{
    hd_object_release(&((record_wait *)copy)->event->object);
}

static bool is_complete(hd_command *command)
{
    const record_wait *wait = (const record_wait *)command->work;
    return wait->event->counts->completed >= wait->record;
}

CUresult hd_shared_event_precede(hd_shared_event *event, hd_command *command)
{
    static const hd_work_type wait_type = {.name = "memory operations",
                                           .size = sizeof(record_wait),
                                           .adopt = adopt_wait,
                                           .release = release_wait,
                                           .start = hd_command_poll,
                                           .poll = is_complete};
    if (!hd_shared_event_pending(event))
        return CUDA_SUCCESS;
    const record_wait wait = {{.type = &wait_type}, event, event->counts->recorded};
    hd_command *poll;
    HD_TRY(hd_command_create(command->context, command, &wait.work, &poll));
    hd_command_go(poll);
    return hd_command_after(command, poll);
}
