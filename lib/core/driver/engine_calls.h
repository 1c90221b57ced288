/* The core's side of simt/core_calls.h. */
#ifndef HD_CORE_DRIVER_ENGINE_CALLS_H
#define HD_CORE_DRIVER_ENGINE_CALLS_H

#include "simt/core_calls.h"

/* Fills in hd_core, the first time that it is called. */
void hd_supply_engine_calls(void);

/* In child_calls.c. */
void hd_serve_runtime_call(hd_warp *warp, const struct hd_helper_call *helper);

#endif
