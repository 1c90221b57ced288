/* Running a grid's blocks on the process's workers. */
#ifndef HD_SIMT_GRID_H
#define HD_SIMT_GRID_H

#include "simt/warp.h"

#include <stdatomic.h>

typedef struct hd_grid_request {
    const heddle_launch *launch;
    /* Read before each block, so that an engine can change code in mid-grid. */
    const _Atomic(const hd_warp_code *) *code;
    const uint64_t *symbols;
    const hd_ir_location *locations; /* for messages; may be null */
    uint32_t shared_bytes;           /* static and dynamic */
    uint32_t local_bytes;
    void *engine;
    /* May be null. Called on a worker once every block has ended, before the host's `complete`. */
    void (*finished)(void *engine);
    hd_touch_function *touch; /* may be null */
    uint32_t worker_limit;    /* how many may run it at once; 0 for all */
    /* All serial grids run on one worker, in the order that they came, and start their blocks in
     * rising order; a later block or grid starts early only while those before it poll. */
    bool serial;
} hd_grid_request;

/* Copies the request and returns at once. On success the host's `complete` follows, on a worker.
 * That worker counts on running the first grid that `complete` submits, so it should not linger. */
heddle_status hd_grid_submit(const hd_grid_request *request);

/* A cooperative grid's two words for its barrier: their size in bytes, and a counter that starts at
 * 0. Null for any other grid. */
void *hd_grid_workspace_of(const hd_block *block);

#endif
