/* Kernels that make one access in each thread, at addresses of a chosen shape. They take a base
 * address, a table of an i64 for each thread, a table of which threads take part, and where to put
 * what they read. */
#ifndef HD_TESTS_CONFINEMENT_SHAPES_H
#define HD_TESTS_CONFINEMENT_SHAPES_H

#include "util/text.h"

/* Between them, these reach each way in which compiled code tests and moves a warp's addresses. */
typedef enum shape {
    SAME,
    RISING,
    FALLING,
    FIELDS,
    FAR_APART,
    ROWS,
    WRAPPING, /* the first table entry plus the thread, as a u32 */
    WALKING,
    NEIGHBOURS,
    TWO_VALUES,
    SIGNED_INDEX,
    UNSIGNED_INDEX,
    ODD_SCALE,
    BYTE_OFFSET,
    POINTER,
    SHAPE_COUNT
} shape;

typedef enum action { LOADS, STORES, UPDATES, ACTION_COUNT } action;

/* With the last two, the kernel turns each address into an offset in that memory. */
typedef enum space { GLOBAL, GENERIC, SHARED, LOCAL } space;

enum { MOST_THREADS = 64, MOST_PER_THREAD = 3, OWN_BYTES = 1024, STORED_BYTE = 0x5A };

typedef struct access_kernel {
    shape shape;
    action action;
    space space;
    uint32_t bytes;
    uint32_t block[2];
    bool masked;  /* it looks at which threads take part */
    bool crowded; /* it has so many other accesses that compiled code fits no window to its own */
} access_kernel;

void write_kernel(const access_kernel *kernel, hd_text *ptx);

/* How far from the base each of a thread's accesses is; returns how many it makes. */
uint32_t offsets_of(const access_kernel *kernel, const int64_t *table, uint32_t thread,
                    int64_t offsets[MOST_PER_THREAD]);

/* The table entry that puts a thread that far from the base, if there is one. */
bool entry_for(const access_kernel *kernel, int64_t offset, int64_t *entry);

#endif
