// For the rows that measure everything but a kernel.
#ifndef __OPENCL_VERSION__
#include "portable.h"
#endif

KERNEL empty(GLOBAL int *out)
{
    (void)out;
}

KERNEL squares(GLOBAL int *out)
{
    out[GLOBAL_X] = GLOBAL_X * GLOBAL_X;
}
