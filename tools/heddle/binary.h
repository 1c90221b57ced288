/* Looking inside a file that may hold CUDA code. Nothing in it is trusted. */
#ifndef HD_TOOLS_BINARY_H
#define HD_TOOLS_BINARY_H

#include "util/base.h"

typedef struct hd_bytes {
    const uint8_t *data;
    size_t size;
} hd_bytes;

/* Maps a regular file; on failure returns false with errno set. */
bool hd_map_file(const char *path, hd_bytes *file);
void hd_unmap_file(hd_bytes file);

/* Each of these finds nothing in a file that is not 64-bit ELF. */
hd_bytes hd_elf_section(hd_bytes file, const char *name);
bool hd_elf_imports(hd_bytes file, const char *symbol);
/* The strings of the dynamic entries with a tag such as DT_NEEDED, from 0; null after the last. */
const char *hd_elf_dynamic_string(hd_bytes file, int64_t tag, size_t index);

/* Finds the next fatbin that has entries, and moves `rest` past it. */
bool hd_next_fatbin(hd_bytes *rest, hd_bytes *fatbin);

#endif
