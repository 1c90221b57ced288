/* Questions about the process's mappings, which only /proc answers. */
#ifndef HD_UTIL_MAPPINGS_H
#define HD_UTIL_MAPPINGS_H

#include "util/base.h"

typedef enum hd_page_rights {
    HD_PAGES_ABSENT,
    HD_PAGES_READ_ONLY,
    HD_PAGES_WRITABLE
} hd_page_rights;

/* The least that any page of the range allows. */
hd_page_rights hd_page_rights_of(const void *address, size_t size);

/* Ask this before making a mapping that the program has called for, such as cuMemMap's. The system
 * limits their number, and the host needs some for its threads, its libraries and its heap. */
bool hd_may_add_mapping(void);

#endif
