/* Virtual memory: reserved addresses, physical memory, and mappings of one into the other. */
#ifndef HD_CORE_MEMORY_VIRTUAL_H
#define HD_CORE_MEMORY_VIRTUAL_H

#include "core/memory/memory.h"

#define HD_VIRTUAL_GRANULE ((size_t)2 << 20) /* as on a GPU */

/* Its handle stays open while it is retained or mapped. */
typedef struct hd_physical {
    hd_object object;
    CUmemAllocationProp properties;
    hd_device *device;
    hd_piece *piece;
    uint64_t size;
    uint64_t retains, mappings;
    bool charged;
} hd_physical;

CUresult hd_location_check(const CUmemLocation *location);

/* These take a location that has been checked. */
hd_device *hd_location_device(const CUmemLocation *location); /* the first one for the host */
uint8_t *hd_rights_at(hd_rights *access, const CUmemLocation *location);

/* Applies all the descriptions, or none, to an access that no grant refers to. */
CUresult hd_rights_apply(hd_rights *access, const CUmemAccessDesc *descriptions, size_t count);

/* Work that was queued while a device had a right must keep it. So if the descriptions take one
 * away, this waits for that work, and may unlock. */
void hd_rights_wait_if_narrowed(const hd_rights *access, const CUmemAccessDesc *descriptions,
                                size_t count);

/* Changes an access that a grant refers to. */
void hd_rights_replace(hd_rights *access, const hd_rights *with);

CUresult hd_virtual_reserve(size_t size, size_t alignment, void *hint, uint8_t **address);
CUresult hd_virtual_unreserve(uint8_t *address, size_t size);

CUresult hd_physical_create(size_t size, const CUmemAllocationProp *properties,
                            hd_physical **created);
CUresult hd_physical_export(const hd_physical *physical, int *fd);
CUresult hd_physical_import(int fd, hd_physical **imported);

/* Null unless the program still holds that handle. */
hd_physical *hd_physical_find(CUmemGenericAllocationHandle handle);
void hd_physical_release(hd_physical *physical);

CUresult hd_virtual_map(uint8_t *address, size_t size, hd_physical *physical);

/* These take ranges of whole mappings. They may wait for queued work, and so unlock. */
CUresult hd_virtual_unmap(uint8_t *address, size_t size);
CUresult hd_virtual_set_access(uint8_t *address, size_t size, const CUmemAccessDesc *descriptions,
                               size_t count);

/* For an allocation of the kind HEDDLE_MEMORY_MAPPED. */
hd_physical *hd_mapping_physical(const hd_allocation *mapping);
hd_rights *hd_mapping_rights(const hd_allocation *mapping);

#endif
