/* Enlarges an image with a texture's bilinear filter. */
#include <stdio.h>

__global__ void enlarge(cudaTextureObject_t image, float *pixels)
{
    float u = (threadIdx.x + 0.5f) / blockDim.x,
          v = (threadIdx.y + 0.5f) / blockDim.y;
    pixels[threadIdx.y * blockDim.x + threadIdx.x] =
        tex2D<float>(image, u, v);
}

int main()
{
    const float texels[2][2] = {{0, 16}, {32, 48}};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    cudaMallocArray(&array, &format, 2, 2);
    cudaMemcpy2DToArray(array, 0, 0, texels, sizeof texels[0],
                        sizeof texels[0], 2, cudaMemcpyHostToDevice);

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] =
        cudaAddressModeClamp;
    sampling.filterMode = cudaFilterModeLinear;
    sampling.normalizedCoords = 1;
    cudaTextureObject_t image;
    cudaCreateTextureObject(&image, &resource, &sampling, NULL);

    float *pixels;
    cudaMallocManaged(&pixels, 16 * sizeof(float));
    enlarge<<<1, dim3(4, 4)>>>(image, pixels);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 1;
    for (int i = 0; i < 16; i++)
        printf("%g%c", pixels[i], i % 4 == 3 ? '\n' : ' ');

    cudaDestroyTextureObject(image);
    cudaFreeArray(array);
    return cudaFree(pixels);
}

// $ heddle-cc texture.cu -o texture && ./texture
// 0 4 12 16
// 8 12 20 24
// 24 28 36 40
// 32 36 44 48
