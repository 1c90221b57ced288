/* Hold one stream up while another runs on. */
#include <cuda_runtime.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

static void wait_for(void *gate)
{
    sem_wait(gate);
}

static void say(void *text)
{
    puts(text);
}

int main(void)
{
    sem_t gate;
    sem_init(&gate, 0, 0);
    cudaStream_t slow, fast;
    check(cudaStreamCreate(&slow));
    check(cudaStreamCreate(&fast));

    check(cudaLaunchHostFunc(slow, wait_for, &gate));
    check(cudaLaunchHostFunc(slow, say, "queued first"));
    check(cudaLaunchHostFunc(fast, say, "queued second"));
    check(cudaStreamSynchronize(fast));
    puts(cudaGetErrorName(cudaStreamQuery(slow)));

    sem_post(&gate);
    check(cudaStreamSynchronize(slow));
    return 0;
}

// $ heddle-cc stream.c -o stream
// $ ./stream
// queued second
// cudaErrorNotReady
// queued first
