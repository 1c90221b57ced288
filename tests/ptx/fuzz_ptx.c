/* A libFuzzer target for PTX text, through lowering and validation. */
#include "tests/ptx/survive.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *problem = survive_ptx((const char *)data, size, &(survival){0});
    if (problem) {
        fputs(problem, stderr);
        abort();
    }
    return 0;
}
