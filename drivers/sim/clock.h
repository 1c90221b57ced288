/* How sim uses vector clocks. */
#ifndef HD_SIM_CLOCK_H
#define HD_SIM_CLOCK_H

#include "drivers/sim/session.h"
#include "util/clock.h"

/* The top bits of a key say what it stands for. */
#define HD_CLOCK_STREAM (UINT64_C(1) << 62)
#define HD_CLOCK_PART (UINT64_C(1) << 61)

static inline void hd_sim_clock_advance(hd_clock **clock, uint64_t key, uint64_t time)
{
    if (!hd_clock_advance(clock, key, time))
        hd_sim_exhausted();
}

static inline void hd_sim_clock_join(hd_clock **clock, hd_clock *other)
{
    if (!hd_clock_join(clock, other))
        hd_sim_exhausted();
}

#endif
