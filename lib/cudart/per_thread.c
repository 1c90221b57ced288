/* The _ptsz and _ptds entry points: the ordinary ones, with null meaning the thread's own stream.
 */
#include "cudart/registry.h"

#define HD_STREAM_CALL(name, status, in_12, suffix, parameters, arguments) \
    cudaError_t name##_##suffix parameters;                                \
    cudaError_t name##_##suffix parameters                                 \
    {                                                                      \
        bool outer = hd_rt_thread.per_thread;                              \
        hd_rt_thread.per_thread = true;                                    \
        cudaError_t error = name arguments;                                \
        hd_rt_thread.per_thread = outer;                                   \
        return error;                                                      \
    }
#include "cudart/entry_points.def"
