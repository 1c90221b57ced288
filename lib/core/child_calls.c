/* The device runtime's calls. */
#include "simt/helper.h"

#include <cuda.h>

void hd_helper_runtime_call(hd_warp *warp, const hd_helper_call *call)
{
    hd_warp_fault(warp, CUDA_ERROR_NOT_SUPPORTED, "there is no device runtime call %u",
                  call->modifier);
}
