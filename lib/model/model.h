/* Device models, which are rows of limits, and the settings that choose among them. Nothing here
 * needs the lock or an initialized driver. */
#ifndef HD_MODEL_MODEL_H
#define HD_MODEL_MODEL_H

#include "util/base.h"

#define HD_MAX_DEVICES 64
#define HD_MAX_CONSTANT_BYTES 65536
#define HD_MAX_PARAMETER_BYTES 32764
/* Every model's nominal speeds. The first is 1 GHz because a kernel's clocks count nanoseconds. */
#define HD_CLOCK_MHZ 1000
#define HD_MEMORY_CLOCK_MHZ 1600
#define HD_MEMORY_BUS_BITS 128
/* Clusters came with this architecture, and each model that has them allows this many blocks. */
#define HD_CLUSTER_ARCHITECTURE 90u
#define HD_PORTABLE_CLUSTER_BLOCKS 8u

typedef struct hd_model {
    const char *name;
    uint32_t architecture; /* such as 80 */
    uint32_t max_threads, max_block[3], max_grid[3];
    uint64_t max_blocks;    /* in a whole grid; 0: only max_grid limits it */
    uint32_t default_bound; /* the threads that a kernel without __launch_bounds__ may have */
    uint32_t warps_per_sm, blocks_per_sm;
    uint32_t registers_per_sm, max_registers;
    uint32_t shared_per_block, shared_per_block_opt_in, shared_per_sm;
    uint32_t shared_reserved, shared_granule; /* for each block */
    uint16_t shared_carveouts_kb[10];         /* rising, up to shared_per_sm */
    uint32_t l2_bytes;
    uint32_t max_cluster_blocks; /* if a kernel opts in to more than 8; 0 without clusters */
    uint32_t floats_per_double;  /* the ratio of their throughputs */
    bool registers_follow_bound; /* the launch bound alone fixes a thread's registers */
    bool independent_lanes;
} hd_model;

/* They only make a GPU's fences cheaper, so nothing here depends on them. */
static inline uint32_t hd_model_sync_domains(const hd_model *model)
{
    return model->architecture >= 90 ? 4 : 1;
}

/* Null past the last, or for an unknown name. Case is ignored. */
const hd_model *hd_model_at(size_t index);
const hd_model *hd_model_find(const char *name);

typedef struct hd_device_choice {
    const hd_model *model;
    uint64_t memory_bytes;
    uint32_t sm_count;
    uint32_t position; /* in HEDDLE_DEVICES, which fixes its UUID and bus */
    char uuid[16];
    bool pageable;
    bool is_alone; /* HEDDLE_DEVICES lists no other */
} hd_device_choice;

typedef struct hd_device_list {
    hd_device_choice devices[HD_MAX_DEVICES];
    uint32_t count;
    char error[256];
} hd_device_list;

/* The size of a device without memory=, in a process that may use that much RAM. */
uint64_t hd_device_default_memory(uint64_t usable_bytes);

/* Applies the values of HEDDLE_DEVICES and CUDA_VISIBLE_DEVICES, either of which may be null.
 * On failure `error` names the variable and the valid values. */
bool hd_device_list_parse(hd_device_list *list, const char *devices, const char *visible,
                          uint32_t workers);

/* What a device of that model is called, which says that it is Heddle's. */
void hd_device_name(const hd_model *model, char *name, size_t size);

/* As CUDA_VISIBLE_DEVICES takes it: "GPU-", then hexadecimal groups. */
#define HD_UUID_TEXT_BYTES 41
void hd_uuid_text(const char uuid[16], char text[HD_UUID_TEXT_BYTES]);

#endif
