/* The pages of managed memory that would move between the host and the devices.
 *
 * Probes show what kernels touch. The host's touches could be caught by protecting pages, but a
 * system call such as read() would then fail on them. So the memory is remapped as shared, which
 * lets a page be dropped from the page tables without losing its contents. When no kernel is
 * running, the pages that devices own are dropped. If /proc/self/pagemap shows that one is back
 * when a device next wants it, or at the end, the host has touched it, and it would have moved.
 *
 * The work is thus in proportion to the pages that kernels use. Linux maps 64 KiB around a read
 * fault, so that is the size of a page here. */
#include "arch/memory.h"
#include "drivers/sim/profile/profile.h"

#include "drivers/sim/allocations.h"
#include "drivers/sim/session.h"
#include "util/alloc.h"
#include "util/descriptor.h"
#include "util/list.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_BYTES = 65536 };
#define PAGEMAP_PRESENT (UINT64_C(1) << 63)

/* Each takes two of the 65,530 mappings that Linux allows a process by default, and the program
 * needs some. The host's touches of any more are not seen. */
enum { MOST_REMAPPED = 16384 };

/* Who has a page; device n is FIRST_DEVICE + n. */
enum { NOBODY, HOST, FIRST_DEVICE };

typedef enum move { TO_DEVICE, TO_HOST, BETWEEN_DEVICES, PREFETCHED, MOVES } move;

typedef struct page {
    uint8_t owner;
    bool needs_dropping;
    uint32_t next_to_drop; /* in its allocation */
} page;

typedef struct managed {
    const hd_sim_allocation *allocation;
    bool is_remapped, sees_host;
    uint64_t moved_pages[MOVES], moved_bytes[MOVES];
    hd_list link; /* among those with pages to drop */
    uint32_t first_to_drop, count_to_drop;
    uint64_t page_count;
    page pages[];
} managed;

typedef struct extent {
    uint64_t start, bytes;
} extent;

static uint32_t running_grids;
static uint64_t live_count, remapped_count;
static hd_list to_drop = {&to_drop, &to_drop};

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
    given->owner = (uint8_t)owner;
    if (owner != HOST && !given->needs_dropping) {
        given->needs_dropping = true;
        given->next_to_drop = state->first_to_drop;
        state->first_to_drop = (uint32_t)index;
        if (!state->count_to_drop++)
            hd_list_append(&to_drop, &state->link);
    }
    return moves;
}

/* It is kept open, as the program may have no descriptor left later. -1 if there is none. */
static int page_map(void)
{
    static hd_descriptor kept;
    if (hd_descriptor_get(&kept) < 0 &&
        !hd_descriptor_keep(&kept, hd_open("/proc/self/pagemap", O_RDONLY, 0)) &&
        (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
        hd_sim_lose(errno == ENOMEM ? HD_LOSS_MEMORY : HD_LOSS_DESCRIPTOR);
    return hd_descriptor_get(&kept);
}

static void find_host_touch(const hd_sim_allocation *allocation, uint64_t index)
{
    managed *state = allocation->tool;
    const page *watched = &state->pages[index];
    if (watched->owner == HOST || watched->needs_dropping)
        return;
    uint64_t entries[PAGE_BYTES / HD_LEAST_PAGE_BYTES] = {0}, any = 0;
    const extent range = extent_of(allocation, index);
    const size_t size = hd_round_up(range.bytes, HD_PAGE_BYTES) / HD_PAGE_BYTES * sizeof entries[0];
    state->sees_host =
        state->sees_host &&
        pread(page_map(), entries, size,
              (off_t)(range.start / HD_PAGE_BYTES * sizeof entries[0])) == (ssize_t)size;
    for (size_t i = 0; i < HD_COUNT(entries); i++)
        any |= entries[i];
    /* Where the host cannot be watched, assume that it touched each page first. */
    if (state->sees_host ? (any & PAGEMAP_PRESENT) != 0 : watched->owner == NOBODY)
        give(allocation, index, HOST, false);
}

static void drop_device_pages(void)
{
    for (hd_list *link; (link = hd_list_pop(&to_drop));) {
        managed *state = HD_CONTAINER(link, managed, link);
        for (; state->count_to_drop; state->count_to_drop--) {
            page *dropped = &state->pages[state->first_to_drop];
            const extent range = extent_of(state->allocation, state->first_to_drop);
            if (state->sees_host && dropped->owner != HOST)
                madvise((void *)range.start, range.bytes, MADV_DONTNEED);
            dropped->needs_dropping = false;
            state->first_to_drop = dropped->next_to_drop;
        }
    }
}

static bool remap(const hd_sim_allocation *allocation, int sharing)
{
    return allocation->address % HD_PAGE_BYTES == 0 &&
           hd_mmap((void *)allocation->address, allocation->bytes, PROT_READ | PROT_WRITE,
                   sharing | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
}

static void report(const hd_sim_allocation *allocation)
{
    static const char *const names[MOVES] = {"to_device", "to_host", "between_devices",
                                             "prefetched"};
    const managed *state = allocation->tool;
    for (uint64_t i = 0; i < state->page_count; i++)
        find_host_touch(allocation, i);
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
    managed *state = allocation->tool;
    report(allocation);
    if (state->is_remapped)
        remap(allocation, MAP_PRIVATE);
    remapped_count -= state->is_remapped;
    live_count--;
    hd_list_remove(&state->link);
    free(state);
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
    state->allocation = allocation;
    hd_list_init(&state->link);
    state->is_remapped =
        remapped_count < MOST_REMAPPED && page_map() >= 0 && remap(allocation, MAP_SHARED);
    state->sees_host = state->is_remapped;
    remapped_count += state->is_remapped;
    live_count++;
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
    for (uint64_t i = event->address / PAGE_BYTES - base; i < end; i++) {
        find_host_touch(allocation, i);
        give(allocation, i,
             event->other == UINT64_MAX ? HOST : FIRST_DEVICE + (uint32_t)event->other, true);
    }
    if (!running_grids)
        drop_device_pages();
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
}

bool hd_managed_touch(uint64_t address, uint32_t device)
{
    const hd_sim_allocation *allocation = hd_sim_find_allocation(address);
    if (!allocation || !allocation->tool)
        return false;
    const uint64_t index = address / PAGE_BYTES - allocation->address / PAGE_BYTES;
    find_host_touch(allocation, index);
    return give(allocation, index, FIRST_DEVICE + device, false);
}

void hd_managed_end_grid(void)
{
    if (!--running_grids)
        drop_device_pages();
}

bool hd_managed_has_any(void)
{
    return live_count != 0;
}

void hd_managed_finish(void)
{
    for (const hd_sim_allocation *at = hd_sim_oldest_allocation(); at; at = at->newer)
        if (at->tool)
            report(at);
}
