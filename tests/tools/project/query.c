/* A plain C client of both host APIs. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void)
{
    int count;
    char name[64];
    if (cudaGetDeviceCount(&count) || cuDeviceGetName(name, sizeof name, 0))
        return 1;
    printf("%d of %s\n", count, name);
    return 0;
}
