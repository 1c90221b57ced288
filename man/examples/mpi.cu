/* A Jacobi solver over two MPI ranks, which exchange halos from device memory. */
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <stdio.h>

const int width = 64, height = 32, steps = 200;

__global__ void relax(const float *in, float *out)
{
    int x = threadIdx.x + 1, i = (blockIdx.x + 1) * width + x;
    out[i] =
        (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]) / 4;
}

int main(int argc, char **argv)
{
    int rank, ranks, devices;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (height % ranks || cudaGetDeviceCount(&devices))
        MPI_Abort(MPI_COMM_WORLD, 1);
    cudaSetDevice(rank % devices);

    /* A band of rows between two halo rows. The plate's top edge is hot. */
    int rows = height / ranks;
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    static float band[(height + 2) * width], plate[height * width];
    for (int x = 0; rank == 0 && x < width; x++)
        band[x] = 100;
    float *grids[2];
    size_t bytes = (rows + 2) * width * sizeof(float);
    for (float *&grid : grids) {
        cudaMalloc(&grid, bytes);
        cudaMemcpy(grid, band, bytes, cudaMemcpyHostToDevice);
    }

    for (int step = 0; step < steps; step++) {
        float *next = grids[(step + 1) % 2];
        relax<<<rows, width - 2>>>(grids[step % 2], next);
        if (cudaDeviceSynchronize())
            MPI_Abort(MPI_COMM_WORLD, 1);
        MPI_Sendrecv(next + width, width, MPI_FLOAT, above, 0,
                     next + (rows + 1) * width, width, MPI_FLOAT, below,
                     0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(next + rows * width, width, MPI_FLOAT, below, 1,
                     next, width, MPI_FLOAT, above, 1, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }

    MPI_Gather(grids[steps % 2] + width, rows * width, MPI_FLOAT, plate,
               rows * width, MPI_FLOAT, 0, MPI_COMM_WORLD);
    for (int y = 0; rank == 0 && y < height; y += 8)
        printf("row %2d: %7.4f\n", y, plate[y * width + width / 2]);
    MPI_Finalize();
}

// $ heddle-cc mpi.cu -o mpi $(pkg-config --cflags --libs ompi-c)
// $ heddle run --devices 2 mpirun -n 2 --oversubscribe ./mpi
// row  0: 92.0437
// row  8: 36.8609
// row 16:  8.9334
// row 24:  1.2378
