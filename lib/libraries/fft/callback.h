/* A plan's callbacks: device functions of the program that load the input or store the output.
 *
 * Each is called by a kernel of ours, before or after the transform, which moves the elements to or
 * from a packed array. The program's own array is then only the callback's business. */
#ifndef HD_LIBRARIES_FFT_CALLBACK_H
#define HD_LIBRARIES_FFT_CALLBACK_H

#include "libraries/fft/caller.h"
#include "libraries/fft/transform.h"

typedef struct hd_fft_callbacks {
    hd_fft_callback sides[HD_FFT_SIDES];
    /* For calls out of place and in place, with the packed arrays. Null if there is no callback. */
    hd_fft_transform *transforms[2];
} hd_fft_callbacks;

/* Call these without the lock. The first is for a plan that is being made, and may have been given
 * callbacks in images. */
struct hd_fft_plan;
cufftResult hd_fft_callbacks_prepare(const char *call, struct hd_fft_plan *plan);
CUresult hd_fft_callbacks_launch(const hd_fft_callbacks *callbacks, const hd_fft_shape *planned,
                                 const char *call, CUstream stream, void *input, void *output,
                                 bool inverse);
void hd_fft_callbacks_free(hd_fft_callbacks *callbacks);

#endif
