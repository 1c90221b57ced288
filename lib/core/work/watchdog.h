/* HEDDLE_TIMEOUT: fails the context of a kernel that has run for too long. */
#ifndef HD_CORE_WORK_WATCHDOG_H
#define HD_CORE_WORK_WATCHDOG_H

#include "core/queue/command.h"
#include "simt/clock.h"

/* Zero-initialise before use. */
typedef struct hd_watch {
    hd_command *command; /* null unless it is watched */
    hd_list link;
    hd_run_clock clock;
    atomic_bool accepted; /* the back end's `launch` has returned */
    uint64_t ran_ns;
} hd_watch;

/* Returns false, and does nothing, if there is no timeout. */
bool hd_watchdog_add(hd_watch *watch, hd_command *command);
void hd_watchdog_remove(hd_watch *watch);

#endif
