/* All that the engines ask of the core, apart from what heddle_host offers every back end.
 *
 * The core lies above the engines, so they cannot name its functions. Nor can these be members of
 * heddle_host: a back end that wraps an engine may hand it a table of its own, which has only the
 * members of version 1. So the process has one table, which cuInit supplies before any grid exists.
 */
#ifndef HD_SIMT_CORE_CALLS_H
#define HD_SIMT_CORE_CALLS_H

#include "simt/warp.h"

/* Either a range around an address, all of which a context may use, or why it may not. */
typedef struct hd_permit {
    hd_window window;
    const char *refusal; /* null if there is a window */
    bool is_pageable;    /* the window is the host's own memory */
} hd_permit;

struct hd_helper_call;

/* Workers call these, without the core's lock. */
typedef struct hd_core_calls {
    /* The permit holds until the grid ends. */
    hd_permit (*find_window)(const heddle_context *context, uint64_t address, bool writes);
    /* Does the helper RUNTIME_CALL: a call of the device runtime, such as a child's launch. */
    void (*runtime_call)(hd_warp *warp, const struct hd_helper_call *call);
} hd_core_calls;

extern hd_core_calls hd_core;

#endif
