#include "drivers/sim/allocations.h"

#include "drivers/sim/session.h"
#include "util/alloc.h"

#include <search.h>
#include <stdlib.h>

#define MOST_FREED 65536

typedef struct allocation_list {
    hd_sim_allocation *oldest, *newest;
    uint64_t count;
} allocation_list;

static void *tree;
static allocation_list live, freed;
static hd_sim_allocation *recent[4];

/* Ranges that overlap count as equal, and those in the tree never do. */
static int compare(const void *left, const void *right)
{
    const hd_sim_allocation *a = left, *b = right;
    return a->address + a->bytes <= b->address ? -1 : b->address + b->bytes <= a->address;
}

static hd_sim_allocation *find_overlap(uint64_t address, uint64_t bytes)
{
    const hd_sim_allocation range = {.address = address,
                                     .bytes = HD_MIN(bytes, UINT64_MAX - address)};
    hd_sim_allocation *const *found = (hd_sim_allocation *const *)tfind(&range, &tree, compare);
    return found ? *found : NULL;
}

static void append(allocation_list *list, hd_sim_allocation *allocation)
{
    allocation->older = list->newest;
    allocation->newer = NULL;
    *(list->newest ? &list->newest->newer : &list->oldest) = allocation;
    list->newest = allocation;
    list->count++;
}

static void take_out(allocation_list *list, const hd_sim_allocation *allocation)
{
    *(allocation->older ? &allocation->older->newer : &list->oldest) = allocation->newer;
    *(allocation->newer ? &allocation->newer->older : &list->newest) = allocation->older;
    list->count--;
}

static void mark_freed(hd_sim_allocation *allocation)
{
    if (allocation->release_tool)
        allocation->release_tool(allocation);
    allocation->tool = NULL;
    allocation->freed = true;
    take_out(&live, allocation);
    append(&freed, allocation);
}

static void forget(hd_sim_allocation *allocation)
{
    if (!allocation->freed)
        mark_freed(allocation);
    for (size_t i = 0; i < HD_COUNT(recent); i++)
        recent[i] = NULL;
    tdelete(allocation, &tree, compare);
    take_out(&freed, allocation);
    free(allocation);
}

hd_sim_allocation *hd_sim_allocate(const heddle_event *event, const hd_sim_stack *stack)
{
    const uint64_t bytes = HD_MAX(event->bytes, 1);
    for (hd_sim_allocation *old; (old = find_overlap(event->address, bytes));)
        forget(old);
    hd_sim_allocation *allocation = hd_malloc(sizeof *allocation);
    if (allocation)
        *allocation = (hd_sim_allocation){.address = event->address,
                                          .bytes = bytes,
                                          .kind = event->memory,
                                          .context = event->context,
                                          .device = event->device ? event->device->ordinal : 0,
                                          .name = hd_sim_intern(event->name),
                                          .allocated_at = stack};
    if (!allocation || !tsearch(allocation, &tree, compare)) {
        free(allocation);
        hd_sim_exhausted();
        return NULL;
    }
    append(&live, allocation);
    return allocation;
}

void hd_sim_free(hd_sim_allocation *allocation, const hd_sim_stack *stack)
{
    mark_freed(allocation);
    allocation->freed_at = stack;
    if (freed.count > MOST_FREED)
        forget(freed.oldest);
}

hd_sim_allocation *hd_sim_find_allocation(uint64_t address)
{
    static size_t next;
    for (size_t i = 0; i < HD_COUNT(recent); i++)
        if (recent[i] && address - recent[i]->address < recent[i]->bytes)
            return recent[i];
    hd_sim_allocation *allocation = find_overlap(address, 1);
    if (allocation)
        recent[next++ % HD_COUNT(recent)] = allocation;
    return allocation;
}

hd_sim_allocation *hd_sim_find_near(uint64_t address, uint64_t reach)
{
    hd_sim_allocation *found = NULL;
    /* Overruns are commoner than underruns, so each step looks four times as far down as up. An
     * address midway between two allocations is thus blamed on the lower. */
    for (uint64_t distance = 4; !found && distance <= reach && distance <= address; distance *= 2)
        if (!(found = find_overlap(address - distance, distance)))
            found = find_overlap(address, distance / 4);
    return found;
}

hd_sim_allocation *hd_sim_oldest_allocation(void)
{
    return live.oldest;
}

bool hd_sim_is_host_visible(const hd_sim_allocation *allocation)
{
    return allocation->kind == HEDDLE_MEMORY_PINNED ||
           allocation->kind == HEDDLE_MEMORY_REGISTERED ||
           allocation->kind == HEDDLE_MEMORY_MANAGED ||
           allocation->kind == HEDDLE_MEMORY_MANAGED_VARIABLE;
}

const char *hd_sim_memory_name(heddle_memory_kind kind)
{
    static const char *const names[] = {[HEDDLE_MEMORY_DEVICE] = "device",
                                        [HEDDLE_MEMORY_PINNED] = "pinned",
                                        [HEDDLE_MEMORY_REGISTERED] = "registered",
                                        [HEDDLE_MEMORY_MANAGED] = "managed",
                                        [HEDDLE_MEMORY_GLOBAL] = "global",
                                        [HEDDLE_MEMORY_CONSTANT] = "constant",
                                        [HEDDLE_MEMORY_MANAGED_VARIABLE] = "managed",
                                        [HEDDLE_MEMORY_POOL] = "pool",
                                        [HEDDLE_MEMORY_MAPPED] = "mapped",
                                        [HEDDLE_MEMORY_IMPORTED] = "imported",
                                        [HEDDLE_MEMORY_ARRAY] = "array",
                                        [HEDDLE_MEMORY_HEAP] = "device heap"};
    return (size_t)kind < HD_COUNT(names) ? names[kind] : "device";
}

json_t *hd_sim_allocation_json(const hd_sim_allocation *allocation)
{
    if (!allocation)
        return NULL;
    return json_pack("{s:s, s:o, s:I, s:i, s:o*, s:b, s:o*, s:o*}", "memory",
                     hd_sim_memory_name(allocation->kind), "address",
                     json_sprintf("0x%llx", (unsigned long long)allocation->address), "bytes",
                     (json_int_t)allocation->bytes, "device", (int)allocation->device, "name",
                     hd_sim_json_text(allocation->name), "freed", allocation->freed, "allocated_at",
                     hd_sim_stack_json(allocation->allocated_at), "freed_at",
                     hd_sim_stack_json(allocation->freed_at));
}
