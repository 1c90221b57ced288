#include "nvjitlink/link.h"

#include <cuda.h>

const hd_jitlink_release hd_jitlink_this_release = {CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10};
