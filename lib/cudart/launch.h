/* What launches share with occupancy queries and graph nodes. */
#ifndef HD_CUDART_LAUNCH_H
#define HD_CUDART_LAUNCH_H

#include "cudart/state.h"

CUlaunchConfig hd_rt_launch_config(const cudaLaunchConfig_t *config);

/* As hd_rt_result. The driver calls a shape that no kernel could have an invalid value, where the
 * runtime calls it an invalid configuration. */
cudaError_t hd_rt_launch_result(CUresult status, dim3 grid, dim3 block);

#endif
