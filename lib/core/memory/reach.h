/* Which memory each context's kernels may use. Workers ask while the program goes on, so this has
 * a lock of its own, which is taken last. Nothing here needs the core's lock unless it says so. */
#ifndef HD_CORE_MEMORY_REACH_H
#define HD_CORE_MEMORY_REACH_H

#include "core/base/object.h"
#include "model/model.h"
#include "simt/core_calls.h"
#include "util/tree.h"

/* What each device, and the host, may do with some memory. */
typedef struct hd_rights {
    uint8_t devices[HD_MAX_DEVICES], host; /* CUmemAccess_flags */
} hd_rights;

/* Who may use some memory. With neither an owner nor an access, every context may. */
typedef struct hd_grant {
    const hd_context *owner; /* that context may, and those that have it as a peer */
    const hd_rights *access; /* or each device may do what this says */
    bool read_only;
    /* It is the program's own memory. A GPU maps whole pages of that, so reads may use the rest of
     * the first and the last. Writes may not, since other data of the host's lies there. */
    bool borrowed;
} hd_grant;

/* A range of memory with one grant. Zones do not overlap. */
typedef struct hd_zone {
    hd_tree_node node; /* its key is the address */
    size_t size;
    const hd_grant *grant; /* null once the memory is freed */
} hd_zone;

void hd_zone_add(hd_zone *zone, const void *address, size_t size, const hd_grant *grant);
void hd_zone_set_grant(hd_zone *zone, const hd_grant *grant);
void hd_zone_remove(hd_zone *zone);

/* Addresses that are the driver's, whether or not a zone is there. Claims do not overlap. */
typedef struct hd_claim {
    hd_tree_node node;
    size_t size;
    const char *refusal; /* why a kernel may not use the parts that are in no zone */
} hd_claim;

void hd_claim_add(hd_claim *claim, const void *address, size_t size, const char *refusal);
void hd_claim_remove(hd_claim *claim);
bool hd_is_claimed(const void *address);

hd_permit hd_find_window(const hd_context *context, uint64_t address, bool writes);

/* Put these around a change to what a grant refers to: an hd_rights, or a context's peers. */
void hd_reach_begin_change(void);
void hd_reach_end_change(void);

/* What that context's kernels may do under a grant, as CUmemAccess_flags. Needs the core's lock. */
unsigned hd_grant_rights(const hd_grant *grant, const hd_context *context);

/* A running grid remembers the windows that it has found. So addresses that it may have had must
 * go to nobody else until it ends. These two need the core's lock. */
typedef struct hd_reach_user {
    hd_list link;
    uint64_t generation;
} hd_reach_user;

void hd_reach_begin_use(hd_reach_user *user);
void hd_reach_end_use(hd_reach_user *user);

/* Take the generation after revoking a grant. Once it has passed, no grid remembers that grant. */
uint64_t hd_reach_generation(void);
bool hd_reach_has_passed(uint64_t generation);

#endif
