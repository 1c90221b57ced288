/* The formatting of device code's printf. */
#ifndef HD_DEVICE_PRINTF_H
#define HD_DEVICE_PRINTF_H

#include "util/text.h"

/* Stands between a formatter and a kernel's pointers. Null trusts them all. */
typedef struct hd_format_guard {
    /* How many bytes may be read from `address` on. If none may, it does not return. */
    size_t (*readable)(const struct hd_format_guard *guard, const void *address);
} hd_format_guard;

/* Appends what `format` makes of `arguments`, where each value is at its natural alignment, and
 * returns how many it used. The host's locale has no effect. No lock is held, and `text` is whole,
 * whenever a kernel's pointer is followed. */
int hd_format(hd_text *text, const char *format, const uint8_t *arguments,
              const hd_format_guard *guard);

/* As strnlen. */
size_t hd_format_length(const hd_format_guard *guard, const char *string, size_t limit);

#endif
