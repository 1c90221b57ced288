/* A vector clock: for each key, the latest time that its holder is ordered after.
 *
 * Clocks are immutable and share their structure, so copying one is free and joining two costs what
 * they differ by. Null is the empty clock. A pointer to one owns a reference. */
#ifndef HD_SIM_CLOCK_H
#define HD_SIM_CLOCK_H

#include "util/base.h"

typedef struct hd_clock hd_clock;

/* The top bits of a key say what it stands for. */
#define HD_CLOCK_STREAM (UINT64_C(1) << 62)
#define HD_CLOCK_PART (UINT64_C(1) << 61)

/* 0 for a key that it does not have. */
uint64_t hd_clock_get(const hd_clock *clock, uint64_t key);

/* If memory runs out these leave the clock as it was, and call hd_sim_exhausted. */
void hd_clock_advance(hd_clock **clock, uint64_t key, uint64_t time);
void hd_clock_join(hd_clock **clock, hd_clock *other);

void hd_clock_clear(hd_clock **clock);
void hd_clock_visit(const hd_clock *clock, void (*visit)(uint64_t key, uint64_t time, void *user),
                    void *user);

#endif
