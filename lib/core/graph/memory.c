#include "core/graph/memory.h"

#include "core/memory/virtual.h"
#include "core/queue/chore.h"
#include "util/alloc.h"

#include <string.h>
#include <sys/mman.h>

typedef struct gauge {
    uint64_t current, highest;
} gauge;

/* The memory of all nodes that give the devices the same access. */
typedef struct graph_heap {
    hd_object object; /* its allocations keep it alive */
    hd_list link;
    hd_rights access;
    hd_heap heap;
} graph_heap;

static hd_list heaps = {&heaps, &heaps};
static hd_tree memories;
static gauge used[HD_MAX_DEVICES], reserved[HD_MAX_DEVICES];

static void raise_gauge(gauge *meter, uint64_t bytes)
{
    meter->current += bytes;
    meter->highest = HD_MAX(meter->highest, meter->current);
}

static hd_list *idle_on(const hd_device *device)
{
    static hd_list lists[HD_MAX_DEVICES];
    hd_list *list = &lists[device->info.ordinal];
    if (!list->next)
        hd_list_init(list);
    return list;
}

static void destroy_heap(hd_object *object)
{
    graph_heap *shared = (graph_heap *)object;
    hd_list_remove(&shared->link);
    hd_heap_trim(&shared->heap);
    free(shared);
}

static const hd_object_type heap_type = {.destroy = destroy_heap};

/* Returns a new reference, or null. Blocks have pages of their own, so that each can be trimmed. */
static graph_heap *heap_with(const hd_rights *access)
{
    HD_FOR_LIST (link, &heaps) {
        graph_heap *shared = HD_CONTAINER(link, graph_heap, link);
        if (memcmp(&shared->access, access, sizeof *access) == 0) {
            hd_object_retain(&shared->object);
            return shared;
        }
    }
    graph_heap *made = hd_malloc(sizeof *made);
    if (made) {
        made->access = *access;
        hd_object_init(&made->object, &heap_type, NULL);
        hd_heap_init(&made->heap, HD_PAGE_BYTES, (hd_grant){.access = &made->access});
        hd_list_append(&heaps, &made->link);
    }
    return made;
}

static size_t footprint(const hd_graph_memory *memory)
{
    return hd_round_up(memory->parameters.bytesize, HD_PAGE_BYTES);
}

static void unreserve(hd_graph_memory *memory)
{
    if (!memory->reserved)
        return;
    memory->reserved = false;
    hd_list_remove(&memory->idle);
    madvise(memory->allocation->address, footprint(memory), MADV_DONTNEED);
    hd_device_refund(memory->device, footprint(memory));
    reserved[memory->device->info.ordinal].current -= footprint(memory);
}

static void destroy_memory(hd_object *object)
{
    hd_graph_memory *memory = (hd_graph_memory *)object;
    if (memory->by_address.key)
        hd_tree_remove(&memories, &memory->by_address);
    unreserve(memory);
    if (memory->allocation)
        hd_memory_free(memory->allocation);
    free((void *)memory->parameters.accessDescs);
    free(memory);
}

static const hd_object_type memory_type = {.destroy = destroy_memory};

static hd_device *device_at(const CUmemLocation *location)
{
    return location->type == CU_MEM_LOCATION_TYPE_DEVICE ? hd_device_at(location->id) : NULL;
}

static bool are_valid(const CUDA_MEM_ALLOC_NODE_PARAMS_v2 *parameters)
{
    const CUmemPoolProps *pool = &parameters->poolProps;
    if (!parameters->bytesize || pool->allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
        pool->handleTypes != CU_MEM_HANDLE_TYPE_NONE || !device_at(&pool->location) ||
        (parameters->accessDescCount && !parameters->accessDescs) ||
        parameters->accessDescCount > hd_device_count())
        return false;
    for (size_t i = 0; i < parameters->accessDescCount; i++)
        if (!device_at(&parameters->accessDescs[i].location))
            return false;
    return true;
}

static CUresult set_up(hd_graph_memory *memory, const CUDA_MEM_ALLOC_NODE_PARAMS_v2 *parameters)
{
    memory->parameters = *parameters;
    memory->parameters.accessDescs = NULL;
    if (parameters->accessDescCount) {
        size_t bytes = parameters->accessDescCount * sizeof *parameters->accessDescs;
        void *access = hd_malloc(bytes);
        if (!access)
            return CUDA_ERROR_OUT_OF_MEMORY;
        memory->parameters.accessDescs = memcpy(access, parameters->accessDescs, bytes);
    }

    memory->device = device_at(&parameters->poolProps.location);
    if (parameters->bytesize > memory->device->memory_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_rights access = {0};
    HD_TRY(hd_rights_apply(&access, parameters->accessDescs, parameters->accessDescCount));
    access.devices[memory->device->info.ordinal] = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    graph_heap *shared = heap_with(&access);
    if (!shared)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_allocation shape = {.size = parameters->bytesize,
                           .kind = HEDDLE_MEMORY_POOL,
                           .device = memory->device,
                           .heap = &shared->heap,
                           .owner = &shared->object};
    hd_allocation *allocation;
    CUresult status = hd_memory_create(NULL, &shape, &allocation);
    hd_object_release(&shared->object);
    HD_TRY(status);
    memory->allocation = allocation;
    memory->parameters.dptr = hd_address(allocation->address);
    /* Visible from the start, so that the nodes which use it can be checked. */
    hd_memory_list(allocation);
    return CUDA_SUCCESS;
}

CUresult hd_graph_memory_create(const CUDA_MEM_ALLOC_NODE_PARAMS_v2 *parameters,
                                hd_graph_memory **memory)
{
    if (!are_valid(parameters))
        return CUDA_ERROR_INVALID_VALUE;
    hd_graph_memory *made = hd_calloc(1, sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&made->object, &memory_type, NULL);
    hd_list_init(&made->idle);
    CUresult status = set_up(made, parameters);
    if (status) {
        hd_object_release(&made->object);
        return status;
    }
    made->by_address.key = made->parameters.dptr;
    hd_tree_insert(&memories, &made->by_address);
    *memory = made;
    return CUDA_SUCCESS;
}

static hd_graph_memory *memory_holding(CUdeviceptr address)
{
    hd_tree_node *below = hd_tree_at_or_below(&memories, address);
    hd_graph_memory *memory = below ? HD_CONTAINER(below, hd_graph_memory, by_address) : NULL;
    return memory && address - below->key < memory->parameters.bytesize ? memory : NULL;
}

hd_graph_memory *hd_graph_memory_at(CUdeviceptr address)
{
    hd_graph_memory *memory = memory_holding(address);
    return memory && memory->parameters.dptr == address ? memory : NULL;
}

hd_graph_memory *hd_graph_memory_of(const hd_allocation *allocation)
{
    if (!allocation->owner || allocation->owner->type != &heap_type)
        return NULL;
    return hd_graph_memory_at(hd_address(allocation->address));
}

void hd_graph_memory_reveal(CUdeviceptr address)
{
    hd_graph_memory *memory = memory_holding(address);
    if (memory && !memory->allocation->listed)
        hd_memory_list(memory->allocation);
}

CUresult hd_graph_memory_reserve(hd_graph_memory *memory)
{
    if (memory->reserved)
        return CUDA_SUCCESS;
    if (!hd_device_charge(memory->device, footprint(memory))) {
        hd_graph_memory_trim(memory->device);
        if (!hd_device_charge(memory->device, footprint(memory)))
            return CUDA_ERROR_OUT_OF_MEMORY;
    }
    memory->reserved = true;
    raise_gauge(&reserved[memory->device->info.ordinal], footprint(memory));
    return CUDA_SUCCESS;
}

void hd_graph_memory_acquire(hd_graph_memory *memory)
{
    hd_object_retain(&memory->object);
    hd_list_remove(&memory->idle);
    if (memory->uses++ == 0) {
        raise_gauge(&used[memory->device->info.ordinal], footprint(memory));
        hd_heap_grant(memory->allocation->heap, &memory->allocation->block);
    }
    if (!memory->allocation->listed)
        hd_memory_list(memory->allocation);
}

void hd_graph_memory_relinquish(hd_graph_memory *memory)
{
    if (--memory->uses == 0) {
        used[memory->device->info.ordinal].current -= footprint(memory);
        hd_memory_unlist(memory->allocation);
        hd_heap_revoke(&memory->allocation->block);
        hd_list_append(idle_on(memory->device), &memory->idle);
    }
    hd_object_release(&memory->object);
}

void hd_graph_memory_run_free(hd_command *command, hd_object *memory)
{
    (void)command;
    hd_graph_memory_relinquish((hd_graph_memory *)memory);
}

CUresult hd_graph_memory_free(hd_graph_memory *memory, hd_stream *stream)
{
    if (!memory->live)
        return CUDA_ERROR_INVALID_VALUE;
    if (!stream) {
        memory->live = false;
        hd_graph_memory_relinquish(memory);
        return CUDA_SUCCESS;
    }
    hd_command *command;
    HD_TRY(hd_stream_append(stream, HD_CHORE(hd_graph_memory_run_free, &memory->object), &command));
    memory->live = false;
    hd_command_go(command);
    return CUDA_SUCCESS;
}

void hd_graph_memory_trim(const hd_device *device)
{
    for (hd_list *link; (link = hd_list_pop(idle_on(device)));)
        unreserve(HD_CONTAINER(link, hd_graph_memory, idle));
}

CUresult hd_graph_memory_statistic(const hd_device *device, CUgraphMem_attribute attribute,
                                   uint64_t *value)
{
    const gauge *in_use = &used[device->info.ordinal], *charged = &reserved[device->info.ordinal];
    switch (attribute) {
    case CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT: *value = in_use->current; return CUDA_SUCCESS;
    case CU_GRAPH_MEM_ATTR_USED_MEM_HIGH: *value = in_use->highest; return CUDA_SUCCESS;
    case CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT: *value = charged->current; return CUDA_SUCCESS;
    case CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH: *value = charged->highest; return CUDA_SUCCESS;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult hd_graph_memory_reset_statistic(const hd_device *device, CUgraphMem_attribute attribute)
{
    if (attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH)
        used[device->info.ordinal].highest = 0;
    else if (attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH)
        reserved[device->info.ordinal].highest = 0;
    else
        return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}
