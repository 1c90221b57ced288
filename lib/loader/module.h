/* The loader's two files in lib/heddle, and the call between them. */
#ifndef HD_LOADER_MODULE_H
#define HD_LOADER_MODULE_H

#include "image/bytes.h"

#define HD_LOADER_MODULE "heddle-loader.so"
#define HD_REDIRECT_MODULE "heddle-redirect.so"

/* Sends the public functions of NVIDIA's static runtime to Heddle's. The object was loaded from
 * `file`, at `path`, with its addresses moved by `base`. */
void hd_redirect_static_runtime(hd_bytes file, const char *path, uintptr_t base);

#endif
