/* Whether a launch is running at this moment, for HEDDLE_TIMEOUT. It is not while it is compiled or
 * queued, or while its workers serve other grids. */
#ifndef HD_SIMT_CLOCK_H
#define HD_SIMT_CLOCK_H

#include "util/base.h"

#include <heddle/driver.h>
#include <stdatomic.h>

/* Zero-initialise before use. */
typedef struct hd_run_clock {
    atomic_uint workers;   /* those whose latest turn went to one of its blocks */
    atomic_bool scheduled; /* it runs on these workers, so that count tells the whole story */
} hd_run_clock;

/* Sets how a launch's clock is found. Until then launches have none. */
void hd_run_clocks_enable(hd_run_clock *(*find)(const heddle_launch *launch));

/* Marks the launch as scheduled, and returns its clock or null. hd_grid_submit calls this; so does
 * a back end that will submit the grid only after its `launch` has returned. */
hd_run_clock *hd_run_clock_adopt(const heddle_launch *launch);

/* From now on this thread's time goes to `clock`, or with null to no launch. Returns the one that
 * had it. Does nothing on a thread that is no worker. */
hd_run_clock *hd_run_clock_switch(hd_run_clock *clock);

#endif
