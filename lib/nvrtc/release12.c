#include "nvrtc/release.h"

#include <nvrtc.h>

const hd_rtc_release hd_rtc_this_release = {12, 9, {50, 52, 53, 60, 61, 62, 70, 72}};

/* Earlier names for LTO IR, which CUDA 13 dropped. */
nvrtcResult nvrtcGetNVVMSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetNVVM(nvrtcProgram program, char *ir);

nvrtcResult nvrtcGetNVVMSize(nvrtcProgram program, size_t *size)
{
    return nvrtcGetLTOIRSize(program, size);
}

nvrtcResult nvrtcGetNVVM(nvrtcProgram program, char *ir)
{
    return nvrtcGetLTOIR(program, ir);
}
