/* An image's PTX, copied only where it has to be. */
#ifndef HD_PTX_EXTRACT_H
#define HD_PTX_EXTRACT_H

#include "image/fatbin.h"

/* A NUL follows the text, and may come sooner. */
typedef struct hd_ptx_found_text {
    const char *text;
    size_t length;
    hd_text storage;        /* holds the text, or is empty while that lies in the image */
    hd_bytes entries;       /* of the fatbin that it was chosen from, or that its first part was */
    hd_fatbin_entry packed; /* which decompresses to the text, or of kind 0 */
} hd_ptx_found_text;

/* As hd_ptx_extract. Free the storage afterwards, also on failure. */
heddle_status hd_ptx_find_source(hd_bytes image, uint32_t architecture, hd_ptx_found_text *source,
                                 hd_text *log);

/* Puts the text in the source's own storage, cut at its first NUL. */
heddle_status hd_ptx_own_source(hd_ptx_found_text *source, hd_text *log);

/* hd_ptx_limit_registers, for a source. */
heddle_status hd_ptx_limit_source(hd_ptx_found_text *source, uint32_t limit, hd_text *log);

#endif
