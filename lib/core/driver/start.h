/* Starting the driver. */
#ifndef HD_CORE_DRIVER_START_H
#define HD_CORE_DRIVER_START_H

#include <cuda.h>

/* cuInit's work: reads the settings and opens the back end. Call it without the lock. */
CUresult hd_driver_start(void);

#endif
