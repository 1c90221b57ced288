/* Programs that use a host kernel rightly and wrongly, for host_kernels.sh. */
#include "tests/driver/mixer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 256, BYTES = WORDS * sizeof(uint32_t) };

static void check(CUresult status)
{
    if (status) {
        printf("error %d\n", (int)status);
        exit(3);
    }
}

int main(int argc, char **argv)
{
    const char *mistake = argc > 1 ? argv[1] : "";
    CUcontext context;
    CUstream first, second;
    CUdeviceptr from, to;
    uint32_t results[WORDS];
    check(cuInit(0));
    check(cuCtxCreate(&context, NULL, 0, 0));
    check(cuStreamCreate(&first, 0));
    check(cuStreamCreate(&second, 0));
    check(cuMemAlloc(&from, BYTES));
    check(cuMemAlloc(&to, BYTES));
    check(cuMemsetD32Async(from, 1, WORDS, first));
    if (!strcmp(mistake, "freed"))
        check(cuMemFree(from));
    size_t count = WORDS + !strcmp(mistake, "overrun") - !strcmp(mistake, "unwritten");
    check(mix_words(!strcmp(mistake, "unordered_input") ? second : first, to, from, count, 2));
    check(cuMemcpyDtoHAsync(results, to, BYTES,
                            !strcmp(mistake, "unordered_output") ? second : first));
    check(cuCtxSynchronize());
    printf("%u\n", results[0]);
    if (strcmp(mistake, "freed") != 0)
        check(cuMemFree(from));
    check(cuMemFree(to));
    check(cuCtxDestroy(context));
    return 0;
}
