/* What is known about each byte of an allocation, or of a block's shared memory: whether it is
 * initialized, and who last used it. Both are made on demand, and together cost a little over six
 * times the memory that kernels touch. If memory runs out, these call hd_sim_exhausted. */
#ifndef HD_SIM_CHECK_SHADOW_H
#define HD_SIM_CHECK_SHADOW_H

#include "drivers/sim/check/byte_set.h"
#include "drivers/sim/sim.h"

/* A stretch of one warp's life, between two synchronizations, or asynchronous work that it started.
 */
typedef struct hd_segment {
    hd_sim_command *command; /* null if it is free */
    uint64_t block_serial, block_number;
    /* If this key of a vector clock is not 0, the accesses are over once it has passed `round`.
     * Unless the path is direct, nothing else shows that they are. */
    uint64_t completion;
    uint32_t round;
    uint32_t time;
    uint16_t warp;
    uint8_t path; /* an hd_access_path */
    bool renews;  /* it initializes an mbarrier that has completed a phase */
    uint32_t id;
    uint32_t references; /* if it is free, the next free one's id */
} hd_segment;

/* One access to a word. */
typedef struct hd_record {
    uint32_t segment; /* 0 in an empty record */
    uint32_t site : HD_SIM_SITE_BITS, lane : 5;
    uint32_t bytes : 4; /* a bit for each */
    uint32_t strength : 2, writes : 1;
    uint32_t agreed : 1; /* it stored what an unordered thread had stored; see race.c */
} hd_record;

/* Room for the last write and two reads. With one read, a thread that read a word last and then
 * wrote it would find only its own, and miss its race with the other readers. */
#define HD_CELL_RECORDS 3
#define HD_CELL_BYTES 4
typedef struct hd_cell {
    hd_record records[HD_CELL_RECORDS];
} hd_cell;

/* All that a copy, a fill or a library's call has read of an allocation, or all that it has
 * written. That would be wasteful to record in every cell. */
typedef struct hd_range_access {
    hd_sim_command *command;
    hd_byte_set bytes;
    bool writes;
} hd_range_access;

void hd_range_access_clear(hd_range_access *range);

#define HD_MOST_RANGES 32

/* A thread that has stored an uninitialized value, and the read that probably made it so. */
typedef struct hd_taint {
    hd_sim_command *command; /* null if there is none */
    const hd_sim_site *source;
    uint64_t block;
    uint32_t thread;
    const char *shared_variable;
} hd_taint;

typedef struct hd_shadow {
    uint64_t bytes;

    uint8_t *defined; /* a bit for each byte, or null if all are as `all_defined` says */
    bool all_defined;
    bool always_defined;  /* something that sim cannot see may write it */
    uint8_t widest_store; /* in bytes; copies.c takes it for the alignment of the data */
    hd_taint taint;

    hd_cell **pages;
    hd_range_access *ranges;
    uint32_t range_count;
    uint64_t clear_for; /* the id of a command that follows all the ranges */
} hd_shadow;

void hd_shadow_clear(hd_shadow *shadow);

/* A bit for each of up to 32 bytes, set if it is uninitialized. */
uint32_t hd_shadow_undefined(const hd_shadow *shadow, uint64_t offset, uint32_t bytes);
void hd_shadow_store(hd_shadow *shadow, uint64_t offset, uint32_t bytes, uint32_t undefined);
void hd_shadow_define(hd_shadow *shadow, uint64_t offset, uint64_t bytes);
/* The first offset below `end` whose byte is, or is not, initialized; `end` if there is none. */
uint64_t hd_shadow_find(const hd_shadow *shadow, uint64_t offset, uint64_t end, bool defined);
void hd_shadow_blame(hd_shadow *shadow, hd_taint taint);

/* Cells are made for this much memory at a time, whatever the host's page is. */
#define HD_SHADOW_PAGE_BYTES 4096

/* Null if memory ran out. */
hd_cell *hd_shadow_make_cell(hd_shadow *shadow, uint64_t offset);

/* Null if no kernel has touched its page. */
static inline hd_cell *hd_shadow_cell(const hd_shadow *shadow, uint64_t offset)
{
    hd_cell *page = shadow->pages ? shadow->pages[offset / HD_SHADOW_PAGE_BYTES] : NULL;
    return page ? &page[offset % HD_SHADOW_PAGE_BYTES / HD_CELL_BYTES] : NULL;
}

/* Comes with one reference; null if memory ran out. */
hd_segment *hd_segment_new(hd_sim_command *command);
void hd_segment_free(hd_segment *segment);

#define HD_SEGMENTS_PER_CHUNK 4096
extern hd_segment **hd_segment_chunks;

static inline hd_segment *hd_segment_at(uint32_t id)
{
    return &hd_segment_chunks[id / HD_SEGMENTS_PER_CHUNK][id % HD_SEGMENTS_PER_CHUNK];
}

static inline void hd_segment_release(hd_segment *segment)
{
    if (!--segment->references)
        hd_segment_free(segment);
}

static inline void hd_record_clear(hd_record *record)
{
    if (record->segment)
        hd_segment_release(hd_segment_at(record->segment));
    *record = (hd_record){0};
}

#endif
