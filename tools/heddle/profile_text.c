/* Source lines and numbers, as the summary and the page both show them. */
#include "tools/heddle/profile.h"

#include "tools/heddle/command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_SOURCE (16 << 20)

/* A path comes from the program's PTX, so it may name anything. */
static json_t *read_lines(const char *path)
{
    json_t *lines = hd_checked(json_array());
    struct stat status;
    hd_text text = {0};
    if (!stat(path, &status) && S_ISREG(status.st_mode) && status.st_size <= LARGEST_SOURCE &&
        hd_text_read_file(&text, path)) {
        for (char *rest = text.data, *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
            line[strcspn(line, "\r")] = '\0';
            json_array_append_new(lines, hd_json_text(line));
        }
    }
    hd_text_free(&text);
    return lines;
}

const char *hd_source_line(const char *path, int64_t number)
{
    static json_t *files;
    if (!files)
        files = hd_checked(json_object());
    if (!json_object_get(files, path))
        json_object_set_new(files, path, read_lines(path));
    return json_string_value(json_array_get(json_object_get(files, path), (size_t)number - 1));
}

const char *hd_line_text(const json_t *line)
{
    const char *text = hd_source_line(hd_text_of(line, "file"), hd_integer_of(line, "line"));
    return text ? text + strspn(text, " \t") : hd_text_of(line, "ptx");
}

char *hd_line_place(const json_t *line)
{
    return hd_format(
        "%s:%lld", json_object_get(line, "file") ? hd_short_path(hd_text_of(line, "file")) : "PTX",
        (long long)hd_integer_of(line, "line"));
}

const char *hd_grouped(hd_number_buffer buffer, int64_t count)
{
    char *at = buffer + sizeof(hd_number_buffer) - 1;
    *at = '\0';
    for (int digits = 0; count > 0 || !digits; digits++, count /= 10) {
        if (digits && digits % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + count % 10);
    }
    return at;
}

const char *hd_duration(hd_number_buffer buffer, double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; ns >= 999.5 && unit + 1 < HD_COUNT(units); unit++)
        ns /= 1000;
    snprintf(buffer, sizeof(hd_number_buffer), "%.3g %s", ns, units[unit]);
    return buffer;
}
