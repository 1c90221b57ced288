/* When a cooperative grid may start. All its warps need stacks at once, so grids that would crowd
 * each other out wait their turn, as on a full GPU. These need the pool's lock. */
#ifndef HD_SIMT_ADMISSION_H
#define HD_SIMT_ADMISSION_H

#include "simt/dispatch.h"

/* Returns whether it may start now. If not, hd_admission_next gives it back later. */
bool hd_admission_request(hd_grid *grid);

/* For a grid that was admitted and has ended. */
void hd_admission_release(const hd_grid *grid);

/* Admits a grid that waited for that device, or returns null. */
hd_grid *hd_admission_next(const heddle_device_info *device);

#endif
