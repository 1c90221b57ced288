/* The text of a compressed entry, which is in memory only while it is read and for a while after.
 * A program may touch a gigabyte of PTX for the sake of a few kernels in each module. */
#ifndef HD_PTX_UNPACKED_H
#define HD_PTX_UNPACKED_H

#include "image/fatbin.h"
#include "ptx/ptx.h"

/* One thread at a time may use each. */
typedef struct hd_ptx_unpacked hd_ptx_unpacked;

/* Takes over `text`, which the entry decompresses to, unless memory runs out. It starts held. */
hd_ptx_unpacked *hd_ptx_unpacked_new(const hd_fatbin_entry *entry, hd_text *text);
void hd_ptx_unpacked_free(hd_ptx_unpacked *unpacked);

/* The text stays between these two. The first decompresses it if it has to. */
heddle_status hd_ptx_unpacked_hold(hd_ptx_unpacked *unpacked, const char **text, hd_text *log);
void hd_ptx_unpacked_release(hd_ptx_unpacked *unpacked);

/* Parses a held text whole. The result is kept, and dropped, along with the text. */
heddle_status hd_ptx_unpacked_parse(hd_ptx_unpacked *unpacked, size_t length,
                                    hd_ptx_module **parsed, hd_text *log);

/* Copies the entry, whose image is about to go. If memory runs out, holding may fail later. */
void hd_ptx_unpacked_leave_image(hd_ptx_unpacked *unpacked);

#endif
