/* Mapping a file that may hold CUDA code, for lib/image to read. */
#ifndef HD_TOOLS_BINARY_H
#define HD_TOOLS_BINARY_H

#include "image/bytes.h"

/* Maps a regular file; on failure returns false with errno set. */
bool hd_map_file(const char *path, hd_bytes *file);
void hd_unmap_file(hd_bytes file);

#endif
