/* The formatting of device code's printf. */
#ifndef HD_SIMT_PRINTF_H
#define HD_SIMT_PRINTF_H

#include "util/text.h"

/* Appends what `format` makes of `arguments`, where each value is at its natural alignment, and
 * returns how many it used. The host's locale has no effect. No lock is held, and `text` is whole,
 * whenever a kernel's pointer is followed. */
int hd_format(hd_text *text, const char *format, const uint8_t *arguments);

#endif
