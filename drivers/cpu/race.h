/* Whether a kernel with scattered addresses is faster as vectors or a thread at a time depends on
 * its data. So both forms take turns on a few blocks, now and then, and the faster one runs the
 * rest. */
#ifndef HD_CPU_RACE_H
#define HD_CPU_RACE_H

#include "drivers/cpu/loader.h"

#include <stdatomic.h>

typedef struct hd_race {
    hd_warp_code code; /* runs a block on one of the forms, and times it */
    const hd_warp_code *forms[2];
    _Atomic(const hd_warp_code *) *choice;
    _Atomic uint64_t ticks[2];
    _Atomic uint32_t blocks[2], turns, launches;
    atomic_bool ready;
} hd_race;

/* Sets `*choice`, now and whenever a race ends. A kernel with one form has no races. */
void hd_race_prepare(hd_race *race, const hd_compiled *compiled,
                     _Atomic(const hd_warp_code *) *choice);

/* Starts another race, ever more rarely. */
void hd_race_note_launch(hd_race *race);

#endif
