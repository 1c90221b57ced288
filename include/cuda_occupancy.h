/* Heddle has no offline occupancy calculator (cudaOcc*); use
 * cudaOccupancyMaxActiveBlocksPerMultiprocessor and its kin. Thrust 1.x includes this header
 * without using it, so it must exist. An installed toolkit's is passed through. */
#if __has_include_next(<cuda_occupancy.h>)
#include_next <cuda_occupancy.h>
#endif
