/* Mapping a file that may hold CUDA code. */
#ifndef HD_IMAGE_FILE_H
#define HD_IMAGE_FILE_H

#include "image/bytes.h"

/* Maps a regular file; on failure returns false with errno set. */
bool hd_map_file(const char *path, hd_bytes *file);
void hd_unmap_file(hd_bytes file);

#endif
