#include "core/memory/virtual.h"

#include "core/queue/synchronize.h"
#include "util/alloc.h"
#include "util/mappings.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct reservation {
    hd_tree_node node;
    size_t size;
    hd_claim claim;
} reservation;

typedef struct mapping_state {
    hd_object object;
    hd_physical *physical;
    hd_rights access;
    hd_grant grant;
} mapping_state;

static hd_tree reservations;

CUresult hd_location_check(const CUmemLocation *location)
{
    if (!location)
        return CUDA_ERROR_INVALID_VALUE;
    switch (location->type) {
    case CU_MEM_LOCATION_TYPE_DEVICE:
        return hd_device_at(location->id) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
    case CU_MEM_LOCATION_TYPE_HOST_NUMA:
        return location->id >= 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    case CU_MEM_LOCATION_TYPE_HOST:
    case CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT: return CUDA_SUCCESS;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

hd_device *hd_location_device(const CUmemLocation *location)
{
    return hd_device_at(location->type == CU_MEM_LOCATION_TYPE_DEVICE ? location->id : 0);
}

uint8_t *hd_rights_at(hd_rights *access, const CUmemLocation *location)
{
    return location->type == CU_MEM_LOCATION_TYPE_DEVICE ? &access->devices[location->id]
                                                         : &access->host;
}

CUresult hd_rights_apply(hd_rights *access, const CUmemAccessDesc *descriptions, size_t count)
{
    hd_rights changed = *access;
    for (size_t i = 0; i < count; i++) {
        CUmemAccess_flags flags = descriptions[i].flags;
        HD_TRY(hd_location_check(&descriptions[i].location));
        if (flags != CU_MEM_ACCESS_FLAGS_PROT_NONE && flags != CU_MEM_ACCESS_FLAGS_PROT_READ &&
            flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
            return CUDA_ERROR_INVALID_VALUE;
        *hd_rights_at(&changed, &descriptions[i].location) = (uint8_t)flags;
    }
    *access = changed;
    return CUDA_SUCCESS;
}

void hd_rights_wait_if_narrowed(const hd_rights *access, const CUmemAccessDesc *descriptions,
                                size_t count)
{
    hd_rights changed = *access;
    unsigned lost = 0;
    hd_rights_apply(&changed, descriptions, count);
    for (uint32_t i = 0; i < hd_device_count(); i++)
        lost |= access->devices[i] & ~(unsigned)changed.devices[i];
    if (lost)
        hd_context_wait_all();
}

void hd_rights_replace(hd_rights *access, const hd_rights *with)
{
    hd_reach_begin_change();
    *access = *with;
    hd_reach_end_change();
}

CUresult hd_virtual_reserve(size_t size, size_t alignment, void *hint, uint8_t **address)
{
    reservation *range = hd_malloc(sizeof *range);
    if (!range || !hd_may_add_mapping() ||
        !(*address = hd_reserve_addresses(hint, size, HD_MAX(alignment, HD_VIRTUAL_GRANULE)))) {
        free(range);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *range = (reservation){.node.key = hd_address(*address), .size = size};
    hd_tree_insert(&reservations, &range->node);
    hd_claim_add(&range->claim, *address, size,
                 "the address is reserved, but nothing is mapped there");
    return CUDA_SUCCESS;
}

static reservation *reservation_at(const void *address)
{
    reservation *range = (reservation *)hd_tree_at_or_below(&reservations, hd_address(address));
    return range && hd_address(address) - range->node.key < range->size ? range : NULL;
}

CUresult hd_virtual_unreserve(uint8_t *address, size_t size)
{
    reservation *range = reservation_at(address);
    if (!range || range->node.key != hd_address(address) || range->size != size ||
        hd_memory_find_overlap(address, size))
        return CUDA_ERROR_INVALID_VALUE;
    hd_tree_remove(&reservations, &range->node);
    hd_claim_remove(&range->claim);
    munmap(address, size);
    free(range);
    return CUDA_SUCCESS;
}

static void destroy_physical(hd_object *object)
{
    hd_physical *physical = (hd_physical *)object;
    if (physical->charged)
        hd_device_refund(physical->device, physical->size);
    hd_piece_release(physical->piece);
    free(physical);
}

static const hd_object_type physical_type = {.destroy = destroy_physical};

static hd_physical *new_physical(size_t size, const CUmemAllocationProp *properties)
{
    hd_physical *physical = hd_malloc(sizeof *physical);
    if (physical) {
        *physical = (hd_physical){.properties = *properties,
                                  .device = hd_location_device(&properties->location),
                                  .size = size,
                                  .retains = 1};
        hd_object_init(&physical->object, &physical_type, NULL);
    }
    return physical;
}

static bool is_exportable(const hd_physical *physical)
{
    return physical->properties.requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE;
}

static bool give_storage(hd_physical *physical)
{
    if (physical->properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
        !(physical->charged = hd_device_charge(physical->device, physical->size)))
        return false;
    physical->piece = hd_piece_create(
        physical->size, is_exportable(physical) ? HD_PIECE_BY_DESCRIPTOR : HD_PIECE_PRIVATE);
    return physical->piece != NULL;
}

static CUresult publish(hd_physical *physical, bool complete, hd_physical **published)
{
    if (!complete) {
        hd_object_release((hd_object *)physical);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    HD_TRY(hd_object_open(&physical->object));
    *published = physical;
    return CUDA_SUCCESS;
}

CUresult hd_physical_create(size_t size, const CUmemAllocationProp *properties,
                            hd_physical **created)
{
    hd_physical *physical = new_physical(size, properties);
    return publish(physical, physical && give_storage(physical), created);
}

CUresult hd_physical_export(const hd_physical *physical, int *fd)
{
    if (!is_exportable(physical))
        return CUDA_ERROR_INVALID_VALUE;
    return hd_piece_publish(physical->piece, &physical->properties)
               ? hd_piece_export(physical->piece, fd)
               : CUDA_ERROR_OPERATING_SYSTEM;
}

CUresult hd_physical_import(int fd, hd_physical **imported)
{
    CUmemAllocationProp properties;
    hd_piece *piece;
    HD_TRY(hd_piece_open(fd, (uint64_t)lseek(fd, 0, SEEK_CUR), &properties, &piece));
    CUresult status = hd_location_check(&properties.location);
    hd_physical *physical = status ? NULL : new_physical(piece->size, &properties);
    if (physical)
        physical->piece = piece;
    else
        hd_piece_release(piece);
    return status ? status : publish(physical, physical != NULL, imported);
}

hd_physical *hd_physical_find(CUmemGenericAllocationHandle handle)
{
    hd_physical *physical = hd_object_find(handle, &physical_type);
    return physical && physical->retains ? physical : NULL;
}

static void close_if_unused(hd_physical *physical)
{
    if (!physical->retains && !physical->mappings)
        hd_object_close(&physical->object);
}

void hd_physical_release(hd_physical *physical)
{
    physical->retains--;
    close_if_unused(physical);
}

hd_physical *hd_mapping_physical(const hd_allocation *mapping)
{
    return ((mapping_state *)mapping->owner)->physical;
}

hd_rights *hd_mapping_rights(const hd_allocation *mapping)
{
    return &((mapping_state *)mapping->owner)->access;
}

/* The addresses go back to being merely reserved. */
static void unmapped(hd_allocation *mapping)
{
    hd_physical *physical = hd_mapping_physical(mapping);
    hd_mmap(mapping->address, mapping->size, PROT_NONE,
            MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    physical->mappings--;
    close_if_unused(physical);
}

static void destroy_state(hd_object *object)
{
    free(object);
}

/* Reservations that lie side by side may be mapped as one. */
static bool is_all_reserved(const uint8_t *address, size_t size)
{
    for (const reservation *range; (range = reservation_at(address));) {
        size_t room = range->node.key + range->size - hd_address(address);
        if (size <= room)
            return true;
        address += room;
        size -= room;
    }
    return false;
}

CUresult hd_virtual_map(uint8_t *address, size_t size, hd_physical *physical)
{
    static const hd_object_type state_type = {.destroy = destroy_state};
    if (size > physical->size || !is_all_reserved(address, size) ||
        hd_memory_find_overlap(address, size))
        return CUDA_ERROR_INVALID_VALUE;
    mapping_state *state = hd_may_add_mapping() ? hd_calloc(1, sizeof *state) : NULL;
    if (!state)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&state->object, &state_type, NULL);
    state->physical = physical;
    state->grant.access = &state->access;
    hd_allocation *mapping, shape = {.address = address,
                                     .size = size,
                                     .kind = HEDDLE_MEMORY_MAPPED,
                                     .device = physical->device,
                                     .inaccessible = true,
                                     .grant = &state->grant,
                                     .freed = unmapped,
                                     .owner = &state->object};
    CUresult status = hd_memory_create(NULL, &shape, &mapping);
    hd_object_release(&state->object);
    HD_TRY(status);
    physical->mappings++;
    if (!hd_piece_map(physical->piece, address, size, PROT_NONE)) {
        hd_memory_free(mapping);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    hd_memory_list(mapping);
    return CUDA_SUCCESS;
}

static CUresult check_whole_mappings(const uint8_t *address, size_t size)
{
    do {
        const hd_allocation *mapping = hd_memory_find(address);
        if (!mapping || mapping->kind != HEDDLE_MEMORY_MAPPED || mapping->address != address ||
            mapping->size > size)
            return CUDA_ERROR_INVALID_VALUE;
        address += mapping->size;
        size -= mapping->size;
    } while (size);
    return CUDA_SUCCESS;
}

CUresult hd_virtual_unmap(uint8_t *address, size_t size)
{
    HD_TRY(check_whole_mappings(address, size));
    hd_context_wait_all();
    HD_TRY(check_whole_mappings(address, size));
    for (hd_allocation *mapping; (mapping = hd_memory_find_overlap(address, size));)
        hd_memory_free(mapping);
    return CUDA_SUCCESS;
}

/* The process's page tables allow what any device may do. The grant tells the devices apart. */
static CUresult protect(hd_allocation *mapping, const hd_rights *access)
{
    unsigned widest = access->host;
    for (uint32_t i = 0; i < hd_device_count(); i++)
        widest |= access->devices[i];
    bool inaccessible = widest == CU_MEM_ACCESS_FLAGS_PROT_NONE,
         read_only = widest == CU_MEM_ACCESS_FLAGS_PROT_READ;
    int protection = inaccessible ? PROT_NONE : read_only ? PROT_READ : PROT_READ | PROT_WRITE;
    if (mprotect(mapping->address, mapping->size, protection) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    mapping->inaccessible = inaccessible;
    mapping->read_only = read_only;
    hd_rights_replace(hd_mapping_rights(mapping), access);
    return CUDA_SUCCESS;
}

/* Each right that any of the mappings gives. */
static hd_rights widest_access(const uint8_t *address, size_t size)
{
    hd_rights widest = {0};
    for (const uint8_t *end = address + size; address < end;) {
        const hd_allocation *mapping = hd_memory_find(address);
        for (uint32_t i = 0; i < hd_device_count(); i++)
            widest.devices[i] |= hd_mapping_rights(mapping)->devices[i];
        address += mapping->size;
    }
    return widest;
}

CUresult hd_virtual_set_access(uint8_t *address, size_t size, const CUmemAccessDesc *descriptions,
                               size_t count)
{
    HD_TRY(check_whole_mappings(address, size));
    hd_rights access = widest_access(address, size);
    hd_rights_wait_if_narrowed(&access, descriptions, count);
    HD_TRY(check_whole_mappings(address, size));
    for (uint8_t *end = address + size; address < end;) {
        hd_allocation *mapping = hd_memory_find(address);
        access = *hd_mapping_rights(mapping);
        HD_TRY(hd_rights_apply(&access, descriptions, count));
        HD_TRY(protect(mapping, &access));
        address += mapping->size;
    }
    return CUDA_SUCCESS;
}
