/* Values that are the same in every warp, such as a shuffle's source lanes. They are worked out
 * once, and kept in a pool that all warps share. Call these inside hd_arena_try. */
#ifndef HD_INTERP_CONSTANTS_H
#define HD_INTERP_CONSTANTS_H

#include "interp/code.h"
#include "util/map.h"

typedef struct hd_constant hd_constant;

/* Zero-initialise before use, and set `arena`. */
typedef struct hd_constant_pool {
    hd_arena *arena;
    hd_map same_in_all_lanes[HD_SLOT_LONGS + 1]; /* by class, then by bits */
    hd_map by_lanes[HD_SLOT_LONGS + 1];
    HD_VECTOR(const hd_constant *) placed;
    uint32_t bytes;
} hd_constant_pool;

/* By instruction id; null for a value that is not constant. The blocks are ordered. */
const hd_constant **hd_interp_find_constants(hd_constant_pool *pool,
                                             const hd_ir_function *function);

/* Only a constant that is asked for takes room in the pool. */
hd_slot hd_interp_pool_slot(hd_constant_pool *pool, const hd_constant *constant);
const char *hd_interp_fill_pool(const hd_constant_pool *pool, hd_arena *arena);

#endif
