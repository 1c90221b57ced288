/* What each process is doing with its devices, published for monitors such as NVML.
 *
 * A process keeps its figures in a segment of System V shared memory that is marked for removal.
 * That takes no descriptor and no file, only its user can read it, the kernel says whose it is, and
 * it goes with the process however that ends. Publishing a change is one store. */
#ifndef HD_CORE_BASE_USAGE_H
#define HD_CORE_BASE_USAGE_H

#include "model/model.h"

#include <sys/types.h>

/* Kernels are one kind of activity. The other is any work on memory: they, copies and fills. */
typedef enum hd_activity { HD_ACTIVITY_KERNELS, HD_ACTIVITY_MEMORY, HD_ACTIVITIES } hd_activity;

/* Called once, as the driver starts. If it fails, only this process sees the figures. */
void hd_usage_publish(const hd_device_list *list);

/* These take a device's position, and need the core's lock. A `change` is 1 or -1. */
void hd_usage_set_memory(uint32_t position, uint64_t bytes);
void hd_usage_count_context(uint32_t position, int change);
void hd_usage_count_activity(uint32_t position, hd_activity activity, int change);

/* An activity is sampled at instants that all processes share, over about the last half second. */
#define HD_USAGE_SAMPLES 32

typedef struct hd_usage {
    pid_t process;
    uint64_t memory_bytes;
    uint32_t samples[HD_ACTIVITIES]; /* a bit for each, set if some was under way */
} hd_usage;

/* Visits each process that has a context or memory on a device of that model, position and size:
 * this user's, or everyone's for root. Needs neither the lock nor a started driver. */
void hd_usage_visit(const hd_device_choice *device,
                    void (*visit)(const hd_usage *usage, void *argument), void *argument);

#endif
