/* Recognising NVIDIA's static runtime, which nvcc links by default, in a program or a library. */
#ifndef HD_IMAGE_STATIC_RUNTIME_H
#define HD_IMAGE_STATIC_RUNTIME_H

#include "image/bytes.h"

/* Whether the file holds it, and still has the symbol table that says where its functions are. */
bool hd_names_static_runtime(hd_bytes file);

/* For such a file, 12 or 13; or 0 for an older one, which Heddle has no runtime for. */
int hd_static_runtime_version(hd_bytes file);

/* For a file that holds it: why it cannot be redirected, as a clause; null if it can. */
const char *hd_static_runtime_obstacle(hd_bytes file);

#endif
