#include "nvrtc/release.h"

#include <cuda.h>

const hd_rtc_release hd_rtc_this_release = {.major = CUDA_VERSION / 1000,
                                            .minor = CUDA_VERSION % 1000 / 10};
