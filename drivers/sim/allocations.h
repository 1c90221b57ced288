/* The memory that the program has allocated, and what it has lately freed. Needs sim's lock. */
#ifndef HD_SIM_ALLOCATIONS_H
#define HD_SIM_ALLOCATIONS_H

#include "drivers/sim/stack.h"
#include "util/base.h"

#include <heddle/driver.h>

typedef struct hd_sim_allocation {
    uint64_t address, bytes;
    heddle_memory_kind kind;
    const heddle_context *context; /* null where it belongs to none */
    uint32_t device;
    const char *name; /* interned, or null */
    const hd_sim_stack *allocated_at, *freed_at;
    bool freed;
    struct hd_sim_allocation *older, *newer; /* among the live, or among the freed */
    void *tool;
    void (*release_tool)(struct hd_sim_allocation *allocation); /* called as it is freed */
} hd_sim_allocation;

/* Returns null if memory ran out. */
hd_sim_allocation *hd_sim_allocate(const heddle_event *event, const hd_sim_stack *stack);
void hd_sim_free(hd_sim_allocation *allocation, const hd_sim_stack *stack);

/* The allocation, live or freed, that holds the address; or null. */
hd_sim_allocation *hd_sim_find_allocation(uint64_t address);
/* One that is about as near as any, if there is one within `reach`. */
hd_sim_allocation *hd_sim_find_near(uint64_t address, uint64_t reach);
hd_sim_allocation *hd_sim_oldest_allocation(void);

/* Whether host code may use it directly. */
bool hd_sim_is_host_visible(const hd_sim_allocation *allocation);

/* Such as "device" or "managed". */
const char *hd_sim_memory_name(heddle_memory_kind kind);
json_t *hd_sim_allocation_json(const hd_sim_allocation *allocation);

#endif
