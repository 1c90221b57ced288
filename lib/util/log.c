#include "util/log.h"

#include "util/settings.h"
#include "util/text.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

bool hd_log_enabled(hd_log_level level)
{
    return level <= hd_settings_get()->log_level;
}

void hd_log(hd_log_level level, const char *format, ...)
{
    static const char *const names[] = {"", "error", "warning", "info", "debug"};
    if (!hd_log_enabled(level))
        return;
    int saved_errno = errno;
    char line[4096]; /* not allocated, since running out of memory is logged too */
    size_t length = (size_t)snprintf(line, sizeof line, "heddle: %s: ", names[level]);
    va_list arguments;
    va_start(arguments, format);
    int written = vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = HD_MIN(length + (size_t)HD_MAX(written, 0), sizeof line - 1);
    if (line[length - 1] != '\n')
        line[length++] = '\n';
    hd_write_all(STDERR_FILENO, line, length);
    errno = saved_errno;
}
