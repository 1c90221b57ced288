/* Make one stream wait for what another produces. */
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

int main(void)
{
    cudaStream_t producer, consumer;
    cudaEvent_t filled;
    unsigned char *buffer, *result;
    check(cudaStreamCreate(&producer));
    check(cudaStreamCreate(&consumer));
    check(cudaEventCreateWithFlags(&filled, cudaEventDisableTiming));
    check(cudaMalloc((void **)&buffer, 1 << 20));
    check(cudaMallocHost((void **)&result, 1));

    check(cudaMemsetAsync(buffer, 7, 1 << 20, producer));
    check(cudaEventRecord(filled, producer));
    check(cudaStreamWaitEvent(consumer, filled, 0));
    check(cudaMemcpyAsync(result, buffer + (1 << 20) - 1, 1,
                          cudaMemcpyDefault, consumer));
    check(cudaStreamSynchronize(consumer));
    printf("last byte %d, event %s\n", *result,
           cudaGetErrorName(cudaEventQuery(filled)));
    return 0;
}

// $ heddle-cc event.c -o event
// $ ./event
// last byte 7, event cudaSuccess
