/* Moving a kernel from the interpreter to machine code once it has run long enough to repay that.
 */
#ifndef HD_CPU_TIERING_H
#define HD_CPU_TIERING_H

#include "drivers/cpu/race.h"
#include "util/list.h"

#include <stdatomic.h>

/* A kernel in one block shape. */
typedef struct hd_variant {
    _Atomic(const hd_warp_code *) code; /* what the next block runs */
    _Atomic(hd_compiled *) compiled;
    hd_race race;
    struct hd_variant *next_of_kernel;
    const char *name;
    hd_jit_job job;
    uint64_t patience_ns; /* how long it may be interpreted before it is compiled */

    bool evictable;
    /* Under the eviction lock. */
    uint32_t holders;
    hd_list idle_link;

    /* Under the tiering lock. */
    struct hd_variant *next_watched;
    uint64_t spent_ns, running_since;
    uint32_t running_grids;
    bool watched, attempted;
    bool *forgotten; /* while it is being compiled: how to tell that thread that it is gone */
} hd_variant;

/* A grid starts, and ends, in the interpreter. */
void hd_tiering_begin(hd_variant *variant);
void hd_tiering_end(void *engine);

/* Compiles on this thread. */
bool hd_tiering_compile_now(hd_variant *variant, hd_text *log);

void hd_tiering_install(hd_variant *variant, hd_compiled *compiled);

/* Call before freeing a variant, or starting it afresh. Does not wait for the compiler. */
void hd_tiering_forget(hd_variant *variant);

#endif
