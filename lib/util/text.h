/* A growing, NUL-terminated buffer: logs, generated text, a file's contents. */
#ifndef HD_UTIL_TEXT_H
#define HD_UTIL_TEXT_H

#include "util/base.h"

#include <stdarg.h>

/* Zero-initialise before use. Once memory has run out, `failed` is set and appending does nothing.
 * Appending to a null hd_text does nothing either, so a log can be optional. */
typedef struct hd_text {
    char *data;
    size_t length, capacity;
    bool failed;
} hd_text;

void hd_text_append(hd_text *text, const void *bytes, size_t length);
void hd_text_puts(hd_text *text, const char *string);
void hd_text_printf(hd_text *text, const char *format, ...) HD_PRINTF(2, 3);
void hd_text_vprintf(hd_text *text, const char *format, va_list arguments) HD_PRINTF(2, 0);

/* These append all that is left to read; on failure they return false with errno set. */
bool hd_text_read_fd(hd_text *text, int fd);
bool hd_text_read_file(hd_text *text, const char *path);

/* Writes all of `bytes`, through short writes and interruptions. */
bool hd_write_all(int fd, const void *bytes, size_t length);

/* Never null. */
const char *hd_text_string(const hd_text *text);
void hd_text_free(hd_text *text);

#endif
