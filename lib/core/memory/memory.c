#include "core/memory/memory.h"

#include "core/base/backend.h"
#include "util/alloc.h"
#include "util/poison.h"
#include "util/system.h"

#include <sys/mman.h>

#define QUARANTINE_BYTES (UINT64_C(4) << 30)
#define QUARANTINE_COUNT 8192

const hd_grant hd_borrowed_grant = {.borrowed = true};
const hd_grant hd_borrowed_read_only_grant = {.read_only = true, .borrowed = true};

static hd_tree listed;

/* Freed allocations whose addresses stay unused, so that an observer can spot their use. */
static struct {
    hd_list objects;
    uint64_t bytes, count;
} quarantine = {.objects = {&quarantine.objects, &quarantine.objects}};

static uint64_t charge_for(const hd_allocation *allocation)
{
    return allocation->size > UINT64_MAX / 2
               ? UINT64_MAX
               : hd_round_up(allocation->size, HD_ALLOCATION_ALIGNMENT);
}

static void refund(hd_allocation *allocation)
{
    if (allocation->charged)
        hd_device_refund(allocation->device, charge_for(allocation));
    allocation->charged = false;
}

static void report(const hd_allocation *allocation, heddle_event_kind kind)
{
    HD_REPORT(allocation->object.context, .kind = kind, .memory = allocation->kind,
              .device = &allocation->device->info, .address = hd_address(allocation->address),
              .bytes = allocation->size, .name = allocation->name);
}

static void take_from_kernels(hd_allocation *allocation)
{
    if (allocation->block.segment)
        hd_heap_revoke(&allocation->block);
    if (allocation->zone)
        hd_zone_remove(allocation->zone);
    free(allocation->zone);
    allocation->zone = NULL;
}

static void closed(hd_object *object)
{
    hd_allocation *allocation = (hd_allocation *)object;
    hd_memory_unlist(allocation);
    refund(allocation);
    take_from_kernels(allocation);
    if (allocation->freed)
        allocation->freed(allocation);
}

/* What AddressSanitizer is told to watch after an allocation, for the sake of native kernels. */
static size_t red_zone_of(const hd_allocation *allocation)
{
    bool is_plain = allocation->kind == HEDDLE_MEMORY_DEVICE ||
                    allocation->kind == HEDDLE_MEMORY_MANAGED ||
                    allocation->kind == HEDDLE_MEMORY_PINNED;
    return hd_can_poison() && is_plain ? 256 : 0;
}

static void destroy(hd_object *object)
{
    hd_allocation *allocation = (hd_allocation *)object;
    refund(allocation);
    take_from_kernels(allocation);
    if (allocation->block.segment) {
        hd_set_poisoned(allocation->address + allocation->size, red_zone_of(allocation), false);
        hd_heap_give(allocation->heap, &allocation->block);
    }
    hd_object_release(allocation->owner);
    free(allocation->advice);
    free(allocation);
}

const hd_object_type hd_allocation_type = {.close = closed, .destroy = destroy};

static bool provide(hd_allocation *allocation, bool charged)
{
    if (charged && !hd_device_charge(allocation->device, charge_for(allocation)))
        return false;
    allocation->charged = charged;
    if (allocation->kind == HEDDLE_MEMORY_IMPORTED) /* it lies in its import's extent */
        return true;
    if (!allocation->heap) {
        if ((allocation->zone = hd_malloc(sizeof *allocation->zone)))
            hd_zone_add(allocation->zone, allocation->address, allocation->size, allocation->grant);
        return allocation->zone != NULL;
    }
    allocation->grant = &allocation->heap->grant;
    size_t padded = HD_MAX(allocation->size + red_zone_of(allocation), allocation->size);
    if (!hd_heap_take(allocation->heap, padded, &allocation->block))
        return false;
    allocation->address = allocation->block.address;
    hd_set_poisoned(allocation->address + allocation->size, red_zone_of(allocation), true);
    return true;
}

CUresult hd_memory_create(hd_context *context, const hd_allocation *shape, hd_allocation **created)
{
    static uint64_t last_id;
    hd_allocation *allocation = hd_malloc(sizeof *allocation);
    if (!allocation)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *allocation = *shape;
    allocation->id = ++last_id;
    allocation->charged = false;
    hd_object_init(&allocation->object, &hd_allocation_type, context);
    hd_object_retain(allocation->owner);
    if (!provide(allocation, shape->charged)) {
        hd_object_release(&allocation->object);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    HD_TRY(hd_object_open(&allocation->object));
    *created = allocation;
    return CUDA_SUCCESS;
}

CUresult hd_memory_allocate(hd_context *context, heddle_memory_kind kind, size_t size,
                            hd_allocation **allocation)
{
    hd_allocation shape = {.size = size, .kind = kind, .device = context->device};
    /* Managed memory may be oversubscribed, as on a GPU. */
    shape.heap = kind == HEDDLE_MEMORY_PINNED    ? &context->memory->pinned
                 : kind == HEDDLE_MEMORY_MANAGED ? &context->memory->managed
                                                 : &context->memory->device;
    shape.charged = shape.heap == &context->memory->device;
    if (!shape.charged && size > context->device->memory_bytes + hd_host_memory_bytes())
        return CUDA_ERROR_OUT_OF_MEMORY;
    HD_TRY(hd_memory_create(context, &shape, allocation));
    hd_memory_list(*allocation);
    return CUDA_SUCCESS;
}

hd_heap *hd_memory_shared_heap(void)
{
    static hd_heap heap;
    if (!heap.alignment)
        hd_heap_init(&heap, HD_ALLOCATION_ALIGNMENT, (hd_grant){0});
    return &heap;
}

void hd_memory_list(hd_allocation *allocation)
{
    hd_assert_locked();
    if (allocation->listed)
        return;
    allocation->listed = true;
    allocation->node.key = hd_address(allocation->address);
    hd_tree_insert(&listed, &allocation->node);
    report(allocation, HEDDLE_EVENT_ALLOCATE);
}

void hd_memory_unlist(hd_allocation *allocation)
{
    hd_assert_locked();
    if (!allocation->listed)
        return;
    allocation->listed = false;
    hd_tree_remove(&listed, &allocation->node);
    report(allocation, HEDDLE_EVENT_FREE);
}

/* Takes over a reference to an allocation that is closed. */
static void hold_in_quarantine(hd_allocation *allocation)
{
    if (allocation->object.references == 1)
        madvise(allocation->block.address, hd_round_up(allocation->size, HD_PAGE_BYTES),
                MADV_DONTNEED);
    hd_list_append(&quarantine.objects, &allocation->object.link);
    quarantine.bytes += allocation->size;
    quarantine.count++;
    while (quarantine.count > QUARANTINE_COUNT || quarantine.bytes > QUARANTINE_BYTES) {
        hd_object *oldest = HD_CONTAINER(hd_list_pop(&quarantine.objects), hd_object, link);
        quarantine.bytes -= ((hd_allocation *)oldest)->size;
        quarantine.count--;
        hd_object_release(oldest);
    }
}

void hd_memory_free(hd_allocation *allocation)
{
    bool held = hd_observed() && allocation->heap && allocation->object.handle;
    if (held)
        hd_object_retain(&allocation->object);
    hd_object_close(&allocation->object);
    if (held)
        hold_in_quarantine(allocation);
}

hd_allocation *hd_memory_find(const void *address)
{
    hd_assert_locked();
    hd_tree_node *node = hd_tree_at_or_below(&listed, hd_address(address));
    hd_allocation *allocation = node ? HD_CONTAINER(node, hd_allocation, node) : NULL;
    return node && hd_address(address) - node->key < allocation->size ? allocation : NULL;
}

hd_allocation *hd_memory_find_overlap(const void *address, size_t size)
{
    hd_allocation *allocation = hd_memory_find(address);
    if (allocation)
        return allocation;
    hd_tree_node *node = hd_tree_at_or_above(&listed, hd_address(address));
    return node && node->key - hd_address(address) < size ? HD_CONTAINER(node, hd_allocation, node)
                                                          : NULL;
}

CUresult hd_memory_find_range(const void *address, size_t size, hd_allocation **allocation)
{
    const uint8_t *next = address;
    hd_allocation *part = *allocation = hd_memory_find(address);
    while (part && !part->inaccessible) {
        size_t room = (size_t)(part->address + part->size - next);
        if (size <= room)
            return CUDA_SUCCESS;
        /* Only mappings that the program placed side by side make up one range. */
        if (part->kind != HEDDLE_MEMORY_MAPPED)
            break;
        size -= room;
        part = hd_memory_find(next += room);
        if (part && part->kind != HEDDLE_MEMORY_MAPPED)
            break;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

bool hd_memory_is_writable(const hd_allocation *first, const void *address, size_t size)
{
    const uint8_t *end = (const uint8_t *)address + size;
    while (!first->read_only && first->address + first->size < end)
        first = hd_memory_find(first->address + first->size);
    return !first->read_only;
}

bool hd_memory_is_host(const hd_allocation *allocation)
{
    return allocation->kind == HEDDLE_MEMORY_PINNED || allocation->kind == HEDDLE_MEMORY_REGISTERED;
}

bool hd_memory_is_managed(const hd_allocation *allocation)
{
    return allocation->kind == HEDDLE_MEMORY_MANAGED ||
           allocation->kind == HEDDLE_MEMORY_MANAGED_VARIABLE;
}
