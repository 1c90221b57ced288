#include "core/virtual.h"

#include "util/alloc.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRAILER_MAGIC UINT64_C(0x315359485044485F)

/* Memory that may be exported has a file to itself. The rest shares one, since programs make
 * thousands of small pieces and descriptors are few. */
typedef struct hd_memory_file {
    int fd;
    uint64_t size, users;
} hd_memory_file;

/* At the end of an exported file. */
typedef struct trailer {
    uint64_t magic;
    CUmemAllocationProp properties;
} trailer;

typedef struct reservation {
    hd_tree_node node;
    size_t size;
} reservation;

typedef struct mapping_state {
    hd_object object;
    hd_physical *physical;
    hd_access access;
} mapping_state;

static hd_tree reservations;
static hd_memory_file *common_file;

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

uint8_t *hd_access_at(hd_access *access, const CUmemLocation *location)
{
    return location->type == CU_MEM_LOCATION_TYPE_DEVICE ? &access->devices[location->id]
                                                         : &access->host;
}

CUresult hd_access_apply(hd_access *access, const CUmemAccessDesc *descriptions, size_t count)
{
    hd_access changed = *access;
    for (size_t i = 0; i < count; i++) {
        CUmemAccess_flags flags = descriptions[i].flags;
        HD_TRY(hd_location_check(&descriptions[i].location));
        if (flags != CU_MEM_ACCESS_FLAGS_PROT_NONE && flags != CU_MEM_ACCESS_FLAGS_PROT_READ &&
            flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
            return CUDA_ERROR_INVALID_VALUE;
        *hd_access_at(&changed, &descriptions[i].location) = (uint8_t)flags;
    }
    *access = changed;
    return CUDA_SUCCESS;
}

CUresult hd_virtual_reserve(size_t size, size_t alignment, void *hint, uint8_t **address)
{
    reservation *range = hd_malloc(sizeof *range);
    if (!range ||
        !(*address = hd_reserve_addresses(hint, size, HD_MAX(alignment, HD_VIRTUAL_GRANULE)))) {
        free(range);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *range = (reservation){.node.key = hd_address(*address), .size = size};
    hd_tree_insert(&reservations, &range->node);
    return CUDA_SUCCESS;
}

static reservation *reservation_at(const void *address)
{
    reservation *range = (reservation *)hd_tree_at_or_below(&reservations, hd_address(address));
    return range && hd_address(address) - range->node.key < range->size ? range : NULL;
}

bool hd_is_reserved(const void *address)
{
    return reservation_at(address) != NULL;
}

CUresult hd_virtual_unreserve(uint8_t *address, size_t size)
{
    reservation *range = reservation_at(address);
    if (!range || range->node.key != hd_address(address) || range->size != size ||
        hd_memory_find_overlap(address, size))
        return CUDA_ERROR_INVALID_VALUE;
    hd_tree_remove(&reservations, &range->node);
    munmap(address, size);
    free(range);
    return CUDA_SUCCESS;
}

static void destroy_physical(hd_object *object)
{
    hd_physical *physical = (hd_physical *)object;
    hd_memory_file *file = physical->file;
    if (physical->charged)
        hd_device_refund(physical->device, physical->size);
    if (file && --file->users) {
        fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)physical->offset,
                  (off_t)physical->size);
    } else if (file) {
        if (file == common_file)
            common_file = NULL;
        close(file->fd);
        free(file);
    }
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

/* Takes over `fd`, which may be -1. */
static hd_memory_file *adopt_file(int fd)
{
    hd_memory_file *file = fd >= 0 ? hd_malloc(sizeof *file) : NULL;
    if (file)
        *file = (hd_memory_file){.fd = fd, .users = 1};
    else if (fd >= 0)
        close(fd);
    return file;
}

static bool give_storage(hd_physical *physical)
{
    bool exportable = physical->properties.requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE;
    if (physical->properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
        !(physical->charged = hd_device_charge(physical->device, physical->size)))
        return false;
    hd_memory_file *file = exportable ? NULL : common_file;
    if (file)
        file->users++;
    else if (!(file = adopt_file(memfd_create("heddle-physical", MFD_CLOEXEC))))
        return false;
    if (!exportable)
        common_file = file;
    physical->file = file;
    physical->offset = file->size;
    if (physical->size > (uint64_t)INT64_MAX - file->size ||
        ftruncate(file->fd, (off_t)(file->size + physical->size)) != 0)
        return false;
    file->size += physical->size;
    trailer end = {TRAILER_MAGIC, physical->properties};
    return !exportable || pwrite(file->fd, &end, sizeof end, (off_t)file->size) == sizeof end;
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
    if (physical->file == common_file)
        return CUDA_ERROR_INVALID_VALUE;
    *fd = fcntl(physical->file->fd, F_DUPFD_CLOEXEC, 0);
    return *fd >= 0 ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}

CUresult hd_physical_import(int fd, hd_physical **imported)
{
    struct stat file;
    trailer end;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) ||
        (size_t)file.st_size % HD_VIRTUAL_GRANULE != sizeof end ||
        pread(fd, &end, sizeof end, file.st_size - (off_t)sizeof end) != sizeof end ||
        end.magic != TRAILER_MAGIC)
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(hd_location_check(&end.properties.location));
    hd_physical *physical = new_physical((size_t)file.st_size - sizeof end, &end.properties);
    return publish(physical,
                   physical && (physical->file = adopt_file(fcntl(fd, F_DUPFD_CLOEXEC, 0))),
                   imported);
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

hd_access *hd_mapping_access(const hd_allocation *mapping)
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
    mapping_state *state = hd_calloc(1, sizeof *state);
    if (!state)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&state->object, &state_type, NULL);
    state->physical = physical;
    hd_allocation *mapping, shape = {.address = address,
                                     .size = size,
                                     .kind = HEDDLE_MEMORY_MAPPED,
                                     .device = physical->device,
                                     .inaccessible = true,
                                     .freed = unmapped,
                                     .owner = &state->object};
    CUresult status = hd_memory_create(NULL, &shape, &mapping);
    hd_object_release(&state->object);
    HD_TRY(status);
    physical->mappings++;
    if (!hd_mmap(address, size, PROT_NONE, MAP_FIXED | MAP_SHARED, physical->file->fd,
                 (off_t)physical->offset)) {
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

/* All devices share the process's page tables, so those allow what any of them may do. */
static CUresult protect(hd_allocation *mapping)
{
    const hd_access *access = hd_mapping_access(mapping);
    unsigned widest = access->host;
    for (uint32_t i = 0; i < hd_device_count(); i++)
        widest |= access->devices[i];
    mapping->inaccessible = widest == CU_MEM_ACCESS_FLAGS_PROT_NONE;
    mapping->read_only = widest == CU_MEM_ACCESS_FLAGS_PROT_READ;
    int protection = mapping->inaccessible ? PROT_NONE
                     : mapping->read_only  ? PROT_READ
                                           : PROT_READ | PROT_WRITE;
    return mprotect(mapping->address, mapping->size, protection) ? CUDA_ERROR_OUT_OF_MEMORY
                                                                 : CUDA_SUCCESS;
}

CUresult hd_virtual_set_access(uint8_t *address, size_t size, const CUmemAccessDesc *descriptions,
                               size_t count)
{
    HD_TRY(check_whole_mappings(address, size));
    for (uint8_t *end = address + size; address < end;) {
        hd_allocation *mapping = hd_memory_find(address);
        HD_TRY(hd_access_apply(hd_mapping_access(mapping), descriptions, count));
        HD_TRY(protect(mapping));
        address += mapping->size;
    }
    return CUDA_SUCCESS;
}
