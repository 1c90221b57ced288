/* HEDDLE_TIMEOUT: fails the context of a kernel that has run for too long. */
#ifndef HD_CORE_WORK_WATCHDOG_H
#define HD_CORE_WORK_WATCHDOG_H

#include "core/base/object.h"
#include "simt/clock.h"

struct hd_command;

typedef struct hd_watch {
    hd_run_clock clock;
    atomic_bool accepted; /* the back end's `launch` has returned */
    uint64_t ran_ns;
} hd_watch;

/* Watches a launch until its `running_link` is removed. */
void hd_watchdog_add(struct hd_command *command);

#endif
