/* A set of an allocation's bytes, such as the rows of a strided tensor. It takes no memory until it
 * has a gap, and then a bit for each byte of the pages that it partly fills. */
#ifndef HD_SIM_CHECK_BYTE_SET_H
#define HD_SIM_CHECK_BYTE_SET_H

#include "util/map.h"

/* Zero-initialise before use. */
typedef struct hd_byte_set {
    uint64_t start, end; /* its bounds */
    hd_map pages;        /* empty if it has all that is within them */
} hd_byte_set;

/* False if memory ran out. The set may then lack some of its bytes. */
bool hd_byte_set_add(hd_byte_set *set, uint64_t start, uint64_t end);

/* Its first byte from `start` to before `end`; `end` if there is none. */
uint64_t hd_byte_set_find(const hd_byte_set *set, uint64_t start, uint64_t end);

void hd_byte_set_clear(hd_byte_set *set);

#endif
