/* The kernel that calls one callback. It is written in PTX, and added to the module that holds the
 * program's function, since a call cannot leave its module. */
#ifndef HD_LIBRARIES_FFT_CALLER_H
#define HD_LIBRARIES_FFT_CALLER_H

#include "image/bytes.h"
#include "libraries/fft/shape.h"

enum { HD_FFT_LOAD, HD_FFT_STORE, HD_FFT_SIDES };

typedef struct hd_fft_callback {
    CUmodule module;  /* null if there is no callback */
    CUmodule image;   /* null unless the function came in an image of its own */
    const char *name; /* the function's, in that image */
    CUfunction caller;
    cudaDataType type;
    void *function, *info;
    unsigned shared_bytes;
} hd_fft_callback;

/* Sets `image`, `name` and `function`, or gives CUDA_ERROR_NOT_FOUND if the image has no device
 * function that was written with that name. */
CUresult hd_fft_caller_find(hd_fft_callback *callback, hd_bytes image, const char *name);

/* Sets `module` and `caller`, or gives CUDA_ERROR_NOT_FOUND if the current context has no such
 * function. Unload it even if this fails. */
CUresult hd_fft_caller_load(hd_fft_callback *callback, int side, cudaDataType type);
void hd_fft_caller_unload(const hd_fft_callback *callback);

/* Moves each element between the program's `data`, which is laid out as `array`, and `packed`. */
CUresult hd_fft_caller_launch(const hd_fft_callback *callback, const hd_fft_array *array,
                              void *data, CUdeviceptr packed, CUstream stream);

#endif
