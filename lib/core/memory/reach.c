#include "core/memory/reach.h"

#include "core/base/context.h"
#include "core/memory/space.h"
#include "simt/confine.h"

#include <sys/mman.h>

/* Nothing is ever mapped below this, and nothing at or above the second. */
#define NULL_BYTES (UINT64_C(1) << 16)
#define ADDRESS_LIMIT (UINT64_C(1) << 56)

/* Bounds the work of one search, in each direction. */
enum { MOST_ZONES_JOINED = 512 };

/* Kernels that miss all the time must not keep the program from allocating. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static hd_tree zones, claims;

static hd_list users = {&users, &users}; /* oldest first; under the core's lock */
static _Atomic uint64_t oldest_generation_in_use = UINT64_MAX;

typedef struct range {
    uint64_t start, end;
} range;

void hd_reach_begin_change(void)
{
    pthread_rwlock_wrlock(&lock);
}

void hd_reach_end_change(void)
{
    hd_window_generation++;
    pthread_rwlock_unlock(&lock);
}

void hd_zone_add(hd_zone *zone, const void *address, size_t size, const hd_grant *grant)
{
    *zone = (hd_zone){.node.key = (uintptr_t)address, .size = size, .grant = grant};
    hd_reach_begin_change();
    hd_tree_insert(&zones, &zone->node);
    hd_reach_end_change();
}

void hd_zone_set_grant(hd_zone *zone, const hd_grant *grant)
{
    if (zone->grant == grant)
        return;
    hd_reach_begin_change();
    zone->grant = grant;
    hd_reach_end_change();
}

void hd_zone_remove(hd_zone *zone)
{
    hd_reach_begin_change();
    hd_tree_remove(&zones, &zone->node);
    hd_reach_end_change();
}

void hd_claim_add(hd_claim *claim, const void *address, size_t size, const char *refusal)
{
    *claim = (hd_claim){.node.key = (uintptr_t)address, .size = size, .refusal = refusal};
    hd_reach_begin_change();
    hd_tree_insert(&claims, &claim->node);
    hd_reach_end_change();
}

void hd_claim_remove(hd_claim *claim)
{
    hd_reach_begin_change();
    hd_tree_remove(&claims, &claim->node);
    hd_reach_end_change();
}

static const hd_claim *claim_below(uint64_t address)
{
    return (const hd_claim *)hd_tree_at_or_below(&claims, address);
}

static const hd_claim *claim_at(uint64_t address)
{
    const hd_claim *claim = claim_below(address);
    return claim && address - claim->node.key < claim->size ? claim : NULL;
}

bool hd_is_claimed(const void *address)
{
    pthread_rwlock_rdlock(&lock);
    bool claimed = claim_at((uintptr_t)address);
    pthread_rwlock_unlock(&lock);
    return claimed;
}

unsigned hd_grant_rights(const hd_grant *grant, const hd_context *context)
{
    if (!grant ||
        (grant->owner && grant->owner != context && !hd_context_has_peer(context, grant->owner)))
        return CU_MEM_ACCESS_FLAGS_PROT_NONE;
    if (grant->access)
        return grant->access->devices[context->device->info.ordinal];
    return grant->read_only ? CU_MEM_ACCESS_FLAGS_PROT_READ : CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
}

static bool allows(const hd_zone *zone, const hd_context *context, bool writes)
{
    unsigned rights = hd_grant_rights(zone->grant, context);
    return writes ? rights == CU_MEM_ACCESS_FLAGS_PROT_READWRITE : rights != 0;
}

static const char *refusal_of(const hd_grant *grant, const hd_context *context)
{
    if (!grant)
        return "the memory has been freed, or its context reset or destroyed";
    if (hd_grant_rights(grant, context))
        return "the memory is read-only for this device";
    if (grant->access)
        return "this device has not been given access to that pool, graph allocation or mapping";
    return grant->owner->device == context->device
               ? "the memory belongs to another context"
               : "the memory belongs to another device, and peer access is not enabled";
}

static range range_of(const hd_zone *zone, bool writes)
{
    range whole = {zone->node.key, zone->node.key + zone->size};
    if (writes || !zone->grant || !zone->grant->borrowed)
        return whole;
    return (range){whole.start - whole.start % HD_PAGE_BYTES,
                   hd_round_up(whole.end, HD_PAGE_BYTES)};
}

static bool holds(const hd_zone *zone, uint64_t address, bool writes)
{
    range whole = zone ? range_of(zone, writes) : (range){0, 0};
    return address >= whole.start && address < whole.end;
}

/* Programs build one buffer from many mappings side by side, so neighbours are joined. */
static range window_around(const hd_zone *zone, const hd_context *context, bool writes)
{
    range window = range_of(zone, writes);
    for (int side = 0; side < 2; side++) {
        const hd_zone *next = (const hd_zone *)zone->node.neighbour[side];
        for (int i = 0; next && i < MOST_ZONES_JOINED; i++) {
            range more = range_of(next, writes);
            if (more.start > window.end || more.end < window.start ||
                !allows(next, context, writes))
                break;
            window = (range){HD_MIN(window.start, more.start), HD_MAX(window.end, more.end)};
            next = (const hd_zone *)next->node.neighbour[side];
        }
    }
    return window;
}

/* The addresses around one that is in no zone and no claim. */
static range host_range_around(uint64_t address, const hd_zone *below, const hd_zone *above)
{
    const hd_claim *claimed_below = claim_below(address);
    const hd_tree_node *claimed_above = hd_tree_at_or_above(&claims, address);
    range window = {below ? below->node.key + below->size : 0,
                    above ? above->node.key : ADDRESS_LIMIT};
    window.start = HD_MAX(
        window.start, claimed_below ? claimed_below->node.key + claimed_below->size : NULL_BYTES);
    window.end = HD_MIN(window.end, claimed_above ? claimed_above->key : ADDRESS_LIMIT);
    return window;
}

static bool is_mapped(uint64_t address)
{
    unsigned char resident;
    return mincore((void *)(uintptr_t)(address - address % HD_PAGE_BYTES), 1, &resident) == 0;
}

/* Returns null and a window, or why there is none. */
static const char *search(const hd_context *context, uint64_t address, bool writes, range *window,
                          bool *is_pageable)
{
    const hd_zone *below = (const hd_zone *)hd_tree_at_or_below(&zones, address);
    const hd_zone *above =
        (const hd_zone *)(below ? below->node.neighbour[1] : hd_tree_at_or_above(&zones, address));
    const hd_zone *zone = holds(below, address, writes)   ? below
                          : holds(above, address, writes) ? above
                                                          : NULL;
    if (zone && !allows(zone, context, writes))
        return refusal_of(zone->grant, context);
    if (zone) {
        *window = window_around(zone, context, writes);
        return NULL;
    }
    const hd_claim *claim = claim_at(address);
    if (claim)
        return claim->refusal;
    if (address < NULL_BYTES || address > UINT64_MAX - NULL_BYTES)
        return "the pointer is probably null";
    if (address >= ADDRESS_LIMIT || !is_mapped(address))
        return "no memory is there: the index or the pointer is wild, or the memory was freed";
    if (!context->device->pageable)
        return "it is host memory that is not pinned, registered or managed; only a device with "
               "the option pageable may use that";
    *window = host_range_around(address, below, above);
    *is_pageable = true;
    return NULL;
}

hd_permit hd_find_window(const hd_context *context, uint64_t address, bool writes)
{
    range window = {0, 0};
    bool is_pageable = false;
    pthread_rwlock_rdlock(&lock);
    const char *refusal = search(context, address, writes, &window, &is_pageable);
    pthread_rwlock_unlock(&lock);
    return (hd_permit){{(int64_t)window.start, (int64_t)window.end}, refusal, is_pageable};
}

static void note_oldest_user(void)
{
    hd_assert_locked();
    atomic_store_explicit(&oldest_generation_in_use,
                          hd_list_empty(&users)
                              ? UINT64_MAX
                              : HD_CONTAINER(users.next, hd_reach_user, link)->generation,
                          memory_order_release);
}

void hd_reach_begin_use(hd_reach_user *user)
{
    user->generation = hd_reach_generation();
    hd_list_append(&users, &user->link);
    note_oldest_user();
}

void hd_reach_end_use(hd_reach_user *user)
{
    hd_list_remove(&user->link);
    note_oldest_user();
}

uint64_t hd_reach_generation(void)
{
    return hd_window_generation;
}

bool hd_reach_has_passed(uint64_t generation)
{
    return oldest_generation_in_use >= generation;
}
