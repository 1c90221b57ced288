/* Text that is kept for long and seldom read, and so is compressed. */
#ifndef HD_UTIL_PACKED_TEXT_H
#define HD_UTIL_PACKED_TEXT_H

#include "util/text.h"

typedef struct hd_packed_text {
    char *bytes;           /* null while it is empty */
    uint32_t size, length; /* packed, and unpacked */
} hd_packed_text;

/* These fail if memory runs out. The second gives a string for the caller to free. */
bool hd_text_pack(const hd_text *text, hd_packed_text *packed);
char *hd_text_unpack(const hd_packed_text *packed);

void hd_packed_text_free(hd_packed_text *packed);

#endif
