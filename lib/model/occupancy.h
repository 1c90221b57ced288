/* How many blocks of a kernel fit on one SM. Needs neither the lock nor an initialized driver. */
#ifndef HD_MODEL_OCCUPANCY_H
#define HD_MODEL_OCCUPANCY_H

#include "model/model.h"
#include "ptx/ptx.h"

typedef struct hd_block_needs {
    uint32_t threads;
    uint32_t registers;    /* a thread's; 0 leaves them out of account */
    uint64_t shared_bytes; /* static and dynamic */
    int32_t carveout;      /* the percentage of shared memory preferred, or -1 for all */
} hd_block_needs;

/* Each `by_` field is what that resource alone allows, UINT32_MAX if it sets no limit. */
typedef struct hd_occupancy {
    uint32_t blocks, warps; /* 0 if even one block does not fit */
    uint32_t by_warps, by_blocks, by_registers, by_shared;
} hd_occupancy;

hd_occupancy hd_occupancy_of(const hd_model *model, const hd_block_needs *needs);

/* The most threads that its .reqntid or .maxntid allows; 0 if it has neither. */
uint32_t hd_declared_bound(const hd_model *model, const hd_ptx_kernel *kernel);

/* The registers that a thread gets. `estimate` comes from its live values, `bound` and
 * `min_blocks` from __launch_bounds__, `limit` from .maxnreg or an option; 0 means not given. */
uint32_t hd_register_count(const hd_model *model, uint32_t estimate, uint32_t bound,
                           uint32_t min_blocks, uint32_t limit);

#endif
