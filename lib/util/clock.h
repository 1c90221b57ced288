/* A vector clock: for each key, the latest time that its holder is ordered after.
 *
 * Clocks are immutable and share their structure, so copying one is free and joining two costs what
 * they differ by. Null is the empty clock. A pointer to one owns a reference. */
#ifndef HD_UTIL_CLOCK_H
#define HD_UTIL_CLOCK_H

#include "util/base.h"

typedef struct hd_clock hd_clock;

/* 0 for a key that it does not have. */
uint64_t hd_clock_get(const hd_clock *clock, uint64_t key);

/* If memory runs out these leave the clock as it was, and return false. */
bool hd_clock_advance(hd_clock **clock, uint64_t key, uint64_t time);
bool hd_clock_join(hd_clock **clock, hd_clock *other);

void hd_clock_clear(hd_clock **clock);

/* The greatest `measure` of its times, or 0. Shared structure remembers the answer, so `measure`
 * must always give the same one for a time. */
double hd_clock_greatest(hd_clock *clock, double (*measure)(uint64_t time));

#endif
