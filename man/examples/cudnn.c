// Find the vertical edges of a small image, with a convolution.
#include <cuda_runtime.h>
#include <cudnn.h>
#include <stdio.h>

enum { ROWS = 2, COLUMNS = 6 };

int main(void)
{
    struct {
        float image[ROWS][COLUMNS], filter[2], edges[ROWS][COLUMNS - 1];
    } *p;
    if (cudaMallocManaged((void **)&p, sizeof *p, cudaMemAttachGlobal))
        return 1;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            p->image[i][j] = j > i && j < 4 ? 9 : 1;
    p->filter[0] = -1;
    p->filter[1] = 1;

    cudnnHandle_t handle;
    cudnnTensorDescriptor_t x, y;
    cudnnFilterDescriptor_t w;
    cudnnConvolutionDescriptor_t conv;
    const cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
    const cudnnDataType_t type = CUDNN_DATA_FLOAT;
    const float one = 1, zero = 0;
    if (cudnnCreate(&handle) || cudnnCreateTensorDescriptor(&x) ||
        cudnnCreateTensorDescriptor(&y) ||
        cudnnCreateFilterDescriptor(&w) ||
        cudnnCreateConvolutionDescriptor(&conv) ||
        cudnnSetTensor4dDescriptor(x, format, type, 1, 1, ROWS,
                                   COLUMNS) ||
        cudnnSetTensor4dDescriptor(y, format, type, 1, 1, ROWS,
                                   COLUMNS - 1) ||
        cudnnSetFilter4dDescriptor(w, type, format, 1, 1, 1, 2) ||
        cudnnSetConvolution2dDescriptor(
            conv, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, type) ||
        cudnnConvolutionForward(handle, &one, x, p->image, w, p->filter,
                                conv, CUDNN_CONVOLUTION_FWD_ALGO_GEMM,
                                NULL, 0, &zero, y, p->edges) ||
        cudaDeviceSynchronize())
        return 1;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS - 1; j++)
            printf("%g%c", p->edges[i][j],
                   j < COLUMNS - 2 ? ' ' : '\n');
    return cudnnDestroyConvolutionDescriptor(conv) ||
           cudnnDestroyFilterDescriptor(w) ||
           cudnnDestroyTensorDescriptor(x) ||
           cudnnDestroyTensorDescriptor(y) || cudnnDestroy(handle) ||
           cudaFree(p);
}

// $ heddle-cc cudnn.c -lcudnn -run
// 8 0 0 -8 0
// 0 8 0 -8 0
