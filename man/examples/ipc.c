/* Let a child process write into its parent's device memory. */
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

int main(void)
{
    cudaIpcMemHandle_t handle;
    void *shared;
    int channel[2];
    if (pipe(channel) != 0)
        return 1;

    if (fork() == 0) {
        if (read(channel[0], &handle, sizeof handle) != sizeof handle)
            return 1;
        check(cudaIpcOpenMemHandle(&shared, handle,
                                   cudaIpcMemLazyEnablePeerAccess));
        check(cudaMemcpy(shared, "from the child", 15,
                         cudaMemcpyHostToDevice));
        check(cudaDeviceSynchronize());
        check(cudaIpcCloseMemHandle(shared));
        return 0;
    }

    check(cudaMalloc(&shared, 15));
    check(cudaIpcGetMemHandle(&handle, shared));
    if (write(channel[1], &handle, sizeof handle) != sizeof handle)
        return 1;
    wait(NULL);
    char text[15];
    check(
        cudaMemcpy(text, shared, sizeof text, cudaMemcpyDeviceToHost));
    puts(text);
    return 0;
}

// $ heddle-cc ipc.c -o ipc
// $ ./ipc
// from the child
