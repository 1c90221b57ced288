#include "util/log.h"

#include "util/log_listeners.h"
#include "util/settings.h"
#include "util/text.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_REMEMBERED = 4096 };

bool hd_log_enabled(hd_log_level level)
{
    return level <= hd_settings_get()->log_level;
}

void hd_log(hd_log_level level, const char *format, ...)
{
    static const char *const names[] = {"", "error", "warning", "info", "debug"};
    const bool is_problem = level == HD_LOG_ERROR || level == HD_LOG_WARNING;
    if (!is_problem && !hd_log_enabled(level))
        return;
    int saved_errno = errno;
    char line[4096]; /* not allocated, since running out of memory is logged too */
    const size_t label = (size_t)snprintf(line, sizeof line, "heddle: %s: ", names[level]);
    size_t length = label;
    va_list arguments;
    va_start(arguments, format);
    int written = vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = HD_MIN(length + (size_t)HD_MAX(written, 0), sizeof line - 1);
    if (line[length - 1] != '\n')
        line[length++] = '\n';
    if (hd_log_enabled(level))
        hd_write_all(STDERR_FILENO, line, length);
    line[--length] = '\0';
    if (is_problem)
        hd_log_tell_listeners(level == HD_LOG_WARNING, line + label, length - label);
    errno = saved_errno;
}

void hd_log_once(hd_log_level level, const char *format, ...)
{
    static _Atomic uint64_t said[MAX_REMEMBERED];
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const uint64_t hash = XXH3_64bits(text, strlen(text)) | 1;
    for (size_t i = 0; i < MAX_REMEMBERED; i++) {
        uint64_t entry = 0;
        if (atomic_compare_exchange_strong(&said[i], &entry, hash))
            break;
        if (entry == hash)
            return;
    }
    hd_log(level, "%s", text);
}
