/* Fall back when a call is not supported. */
#include <cuda_runtime.h>
#include <stdio.h>

int main(void)
{
    struct cudaExternalMemoryHandleDesc description = {
        .type = cudaExternalMemoryHandleTypeOpaqueFd};
    cudaExternalMemory_t memory;
    if (cudaImportExternalMemory(&memory, &description) ==
        cudaErrorNotSupported)
        puts("copying instead");
    return 0;
}

// $ heddle-cc unsupported.c -o unsupported
// $ ./unsupported 2>&1
// heddle: warning: cudaImportExternalMemory is not supported
// copying instead
