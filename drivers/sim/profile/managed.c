/* The pages of managed memory that would move between the host and the devices.
 *
 * Probes show what kernels touch. To see what the host touches without making its system calls
 * fail, as protecting pages would, the memory is remapped as shared, and a device's pages are
 * dropped from the page tables: one that is back by the next launch has been touched. Linux maps 64
 * KiB around a read fault, so that is the size of a page here. */
#include "drivers/sim/profile/profile.h"

#include "drivers/sim/allocations.h"
#include "drivers/sim/session.h"
#include "util/alloc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_BYTES = 65536, HOST_PAGE_BYTES = 4096 };
#define PAGEMAP_PRESENT (UINT64_C(1) << 63)

/* Who has a page; device n is FIRST_DEVICE + n. */
enum { NOBODY, HOST, FIRST_DEVICE };

typedef enum move { TO_DEVICE, TO_HOST, BETWEEN_DEVICES, PREFETCHED, MOVES } move;

typedef struct page {
    uint8_t owner;
    bool needs_dropping;
} page;

typedef struct managed {
    bool sees_host;
    uint64_t moved_pages[MOVES], moved_bytes[MOVES];
    uint64_t page_count;
    page pages[];
} managed;

typedef struct extent {
    uint64_t start, bytes;
} extent;

static uint32_t running_grids;

static extent extent_of(const hd_sim_allocation *allocation, uint64_t index)
{
    const uint64_t first = (allocation->address / PAGE_BYTES + index) * PAGE_BYTES;
    const uint64_t start = HD_MAX(first, allocation->address);
    return (extent){start,
                    HD_MIN(first + PAGE_BYTES, allocation->address + allocation->bytes) - start};
}

static bool give(const hd_sim_allocation *allocation, uint64_t index, uint32_t owner,
                 bool prefetched)
{
    managed *state = allocation->tool;
    page *given = &state->pages[index];
    const bool moves = given->owner != owner && given->owner != NOBODY;
    const move kind = prefetched             ? PREFETCHED
                      : owner == HOST        ? TO_HOST
                      : given->owner == HOST ? TO_DEVICE
                                             : BETWEEN_DEVICES;
    if (moves) {
        state->moved_pages[kind]++;
        state->moved_bytes[kind] += extent_of(allocation, index).bytes;
    }
    *given = (page){(uint8_t)owner, owner != HOST};
    return moves;
}

static void find_host_touches(const hd_sim_allocation *allocation)
{
    managed *state = allocation->tool;
    const int pagemap = state->sees_host ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    for (uint64_t i = 0; i < state->page_count; i++) {
        if (state->pages[i].owner == HOST || state->pages[i].needs_dropping)
            continue;
        uint64_t entries[PAGE_BYTES / HOST_PAGE_BYTES] = {0}, any = 0;
        const extent range = extent_of(allocation, i);
        const size_t size =
            hd_round_up(range.bytes, HOST_PAGE_BYTES) / HOST_PAGE_BYTES * sizeof entries[0];
        state->sees_host =
            state->sees_host &&
            pread(pagemap, entries, size,
                  (off_t)(range.start / HOST_PAGE_BYTES * sizeof entries[0])) == (ssize_t)size;
        for (size_t j = 0; j < HD_COUNT(entries); j++)
            any |= entries[j];
        /* Where the host cannot be watched, assume that it touched each page first. */
        if (state->sees_host ? (any & PAGEMAP_PRESENT) != 0 : state->pages[i].owner == NOBODY)
            give(allocation, i, HOST, false);
    }
    if (pagemap >= 0)
        close(pagemap);
}

static void drop_device_pages(const hd_sim_allocation *allocation)
{
    managed *state = allocation->tool;
    for (uint64_t i = 0; i < state->page_count; i++) {
        if (state->pages[i].needs_dropping && state->sees_host) {
            const extent range = extent_of(allocation, i);
            madvise((void *)range.start, range.bytes, MADV_DONTNEED);
        }
        state->pages[i].needs_dropping = false;
    }
}

static void for_each_managed(void (*visit)(const hd_sim_allocation *allocation))
{
    for (const hd_sim_allocation *at = hd_sim_oldest_allocation(); at; at = at->newer)
        if (at->tool)
            visit(at);
}

static bool remap(const hd_sim_allocation *allocation, int sharing)
{
    return allocation->address % HOST_PAGE_BYTES == 0 &&
           hd_mmap((void *)allocation->address, allocation->bytes, PROT_READ | PROT_WRITE,
                   sharing | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
}

static void report(const hd_sim_allocation *allocation)
{
    static const char *const names[MOVES] = {"to_device", "to_host", "between_devices",
                                             "prefetched"};
    const managed *state = allocation->tool;
    find_host_touches(allocation);
    json_t *record = json_pack("{s:I, s:o*, s:i, s:b}", "bytes", (json_int_t)allocation->bytes,
                               "allocated_at", hd_sim_stack_json(allocation->allocated_at),
                               "page_bytes", PAGE_BYTES, "host_watched", state->sees_host);
    for (move kind = 0; record && kind < MOVES; kind++)
        json_object_set_new(record, names[kind],
                            json_pack("{s:I, s:I}", "pages", (json_int_t)state->moved_pages[kind],
                                      "bytes", (json_int_t)state->moved_bytes[kind]));
    hd_sim_emit("managed", record);
}

static void release(hd_sim_allocation *allocation)
{
    report(allocation);
    remap(allocation, MAP_PRIVATE);
    free(allocation->tool);
}

static void watch(hd_sim_allocation *allocation)
{
    const uint64_t count = (allocation->address + allocation->bytes - 1) / PAGE_BYTES -
                           allocation->address / PAGE_BYTES + 1;
    managed *state = hd_calloc(1, sizeof *state + count * sizeof state->pages[0]);
    if (!state) {
        hd_sim_exhausted();
        return;
    }
    state->page_count = count;
    state->sees_host = remap(allocation, MAP_SHARED);
    allocation->tool = state;
    allocation->release_tool = release;
}

static void prefetch(const heddle_event *event, const hd_sim_allocation *allocation)
{
    const managed *state = allocation->tool;
    const uint64_t base = allocation->address / PAGE_BYTES;
    const uint64_t end =
        HD_MIN(hd_round_up(event->address + event->bytes, PAGE_BYTES) / PAGE_BYTES - base,
               state->page_count);
    find_host_touches(allocation);
    for (uint64_t i = event->address / PAGE_BYTES - base; i < end; i++)
        give(allocation, i,
             event->other == UINT64_MAX ? HOST : FIRST_DEVICE + (uint32_t)event->other, true);
    if (!running_grids)
        drop_device_pages(allocation);
}

void hd_managed_observe(const heddle_event *event, const hd_sim_stack *stack)
{
    hd_sim_allocation *allocation;
    if (event->kind == HEDDLE_EVENT_ALLOCATE) {
        if ((allocation = hd_sim_allocate(event, stack)) &&
            allocation->kind == HEDDLE_MEMORY_MANAGED)
            watch(allocation);
    } else if (event->kind == HEDDLE_EVENT_FREE) {
        if ((allocation = hd_sim_find_allocation(event->address)) && !allocation->freed)
            hd_sim_free(allocation, stack);
    } else if (event->kind == HEDDLE_EVENT_PREFETCH) {
        if ((allocation = hd_sim_find_allocation(event->address)) && allocation->tool)
            prefetch(event, allocation);
    }
}

void hd_managed_begin_grid(void)
{
    running_grids++;
    for_each_managed(find_host_touches);
}

bool hd_managed_touch(uint64_t address, uint32_t device)
{
    const hd_sim_allocation *allocation = hd_sim_find_allocation(address);
    return allocation && allocation->tool &&
           give(allocation, address / PAGE_BYTES - allocation->address / PAGE_BYTES,
                FIRST_DEVICE + device, false);
}

void hd_managed_end_grid(void)
{
    if (!--running_grids)
        for_each_managed(drop_device_pages);
}

void hd_managed_finish(void)
{
    for_each_managed(report);
}
