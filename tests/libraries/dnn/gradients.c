/* For tools.sh: a convolution's gradients, of numbers whose sums round. It prints a hash of them.
 * "small" gives the call a short buffer. With "halves", two streams set alternate channels of one
 * tensor, and with "race" the same channels. With "corner", the second sets only one element of the
 * first's many rows, and with "gap" the one after a row. */
#include <cuda_runtime.h>
#include <cudnn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) ((call) ? (fprintf(stderr, "line %d failed\n", __LINE__), exit(1)) : (void)0)

enum {
    IMAGES = 24,
    CHANNELS = 8,
    SIDE = 30,
    PLANE = SIDE * SIDE,
    COUNT = IMAGES * CHANNELS * PLANE,
    WEIGHTS = CHANNELS * CHANNELS * 9
};

static const float one = 1, zero = 0;

static float *new_floats(size_t count)
{
    float *made;
    OK(cudaMallocManaged((void **)&made, count * sizeof *made, cudaMemAttachGlobal));
    for (size_t i = 0; i < count; i++)
        made[i] = (float)(i * 7919 % 1009) / 1009 - 0.5f;
    return made;
}

static unsigned hash_of(const float *values, size_t count)
{
    unsigned hash = 0;
    for (size_t i = 0; i < count * sizeof *values; i++)
        hash = hash * 31 + ((const unsigned char *)values)[i];
    return hash;
}

static void set_on_two_streams(cudnnHandle_t handle, cudnnTensorDescriptor_t tensor, float *first,
                               float *second, bool is_second_single)
{
    OK(cudnnSetTensor4dDescriptorEx(tensor, CUDNN_DATA_FLOAT, IMAGES, CHANNELS / 2, SIDE, SIDE - 1,
                                    CHANNELS * PLANE, 2 * PLANE, SIDE, 1));
    for (int i = 0; i < 2; i++) {
        cudaStream_t stream;
        OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        OK(cudnnSetStream(handle, stream));
        if (i && is_second_single)
            OK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 1));
        OK(cudnnSetTensor(handle, tensor, i ? second : first, &one));
        OK(cudaStreamDestroy(stream));
    }
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    float *x = new_floats(COUNT), *y = new_floats(COUNT - !strcmp(mode, "small")),
          *w = new_floats(WEIGHTS), *b = new_floats(CHANNELS);
    cudnnHandle_t handle;
    cudnnTensorDescriptor_t tensor, bias;
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t convolution;
    OK(cudnnCreate(&handle) || cudnnCreateTensorDescriptor(&tensor) ||
       cudnnCreateTensorDescriptor(&bias) || cudnnCreateFilterDescriptor(&filter) ||
       cudnnCreateConvolutionDescriptor(&convolution));
    OK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, IMAGES, CHANNELS,
                                  SIDE, SIDE));
    OK(cudnnSetTensor4dDescriptor(bias, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, CHANNELS, 1, 1));
    OK(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, CHANNELS, CHANNELS,
                                  3, 3));
    OK(cudnnSetConvolution2dDescriptor(convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                       CUDNN_DATA_FLOAT));
    if (!strcmp(mode, "halves") || !strcmp(mode, "race")) {
        set_on_two_streams(handle, tensor, x, *mode == 'h' ? x + PLANE : x, false);
    } else if (!strcmp(mode, "corner") || !strcmp(mode, "gap")) {
        set_on_two_streams(handle, tensor, x, x + SIDE - (*mode == 'c' ? 2 : 1), true);
    } else {
        OK(cudnnConvolutionForward(handle, &one, tensor, x, filter, w, convolution,
                                   CUDNN_CONVOLUTION_FWD_ALGO_GEMM, NULL, 0, &zero, tensor, y));
        OK(cudnnConvolutionBackwardData(handle, &one, filter, w, tensor, y, convolution,
                                        CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, NULL, 0, &zero, tensor,
                                        x));
        OK(cudnnConvolutionBackwardFilter(handle, &one, tensor, x, tensor, y, convolution,
                                          CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0, NULL, 0, &zero,
                                          filter, w));
        OK(cudnnConvolutionBackwardBias(handle, &one, tensor, y, &zero, bias, b));
    }
    OK(cudnnDestroyConvolutionDescriptor(convolution) || cudnnDestroyFilterDescriptor(filter) ||
       cudnnDestroyTensorDescriptor(bias) || cudnnDestroyTensorDescriptor(tensor) ||
       cudnnDestroy(handle));
    OK(cudaDeviceSynchronize());
    printf("%08x %08x %08x\n", hash_of(x, COUNT), hash_of(w, WEIGHTS), hash_of(b, CHANNELS));
    return cudaFree(x) || cudaFree(y) || cudaFree(w) || cudaFree(b);
}
