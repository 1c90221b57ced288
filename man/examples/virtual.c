/* Map the same memory twice in a row, to make a ring that never wraps. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

static void check(CUresult status)
{
    if (status != CUDA_SUCCESS) {
        fprintf(stderr, "driver error %d\n", status);
        exit(1);
    }
}

int main(void)
{
    CUcontext context;
    check(cuInit(0));
    check(cuCtxCreate(&context, NULL, 0, 0));

    CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location = device};
    CUmemAccessDesc access = {device,
                              CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory;
    CUdeviceptr ring;
    size_t size;
    check(cuMemGetAllocationGranularity(
        &size, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    check(cuMemCreate(&memory, size, &kind, 0));
    check(cuMemAddressReserve(&ring, 2 * size, 0, 0, 0));
    check(cuMemMap(ring, size, 0, memory, 0));
    check(cuMemMap(ring + size, size, 0, memory, 0));
    check(cuMemSetAccess(ring, 2 * size, &access, 1));

    char start[7];
    check(cuMemcpyHtoD(ring + size - 5, "wrap around", 12));
    check(cuMemcpyDtoH(start, ring, sizeof start));
    puts(start);
    return 0;
}

// $ heddle-cc virtual.c -o virtual -lcuda
// $ ./virtual
// around
