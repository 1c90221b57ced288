/* Free a resource when the last graph that needs it is gone. */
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

static void destroy(void *name)
{
    printf("%s destroyed\n", (const char *)name);
}

int main(void)
{
    cudaGraph_t graph, clone;
    cudaUserObject_t object;
    check(cudaGraphCreate(&graph, 0));
    check(cudaUserObjectCreate(&object, "resource", destroy, 1,
                               cudaUserObjectNoDestructorSync));
    check(cudaGraphRetainUserObject(graph, object, 1,
                                    cudaGraphUserObjectMove));
    check(cudaGraphClone(&clone, graph));

    check(cudaGraphDestroy(graph));
    puts("the clone remains");
    check(cudaGraphDestroy(clone));
    return 0;
}

// $ heddle-cc user-object.c -o user-object
// $ ./user-object
// the clone remains
// resource destroyed
