#include "tools/heddle-cc/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

hd_arena hd_cc_arena;

static void report(const char *kind, const char *format, va_list arguments) HD_PRINTF(2, 0);

static void report(const char *kind, const char *format, va_list arguments)
{
    fprintf(stderr, "heddle-cc: %s: ", kind);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void hd_cc_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("error", format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void hd_cc_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("note", format, arguments);
    va_end(arguments);
}

void hd_cc_add_all(hd_cc_list *list, const char *const *strings)
{
    for (; *strings; strings++)
        HD_PUSH(&hd_cc_arena, *list, *strings);
}

bool hd_cc_is_any(const char *text, const char *const *choices)
{
    for (; *choices; choices++)
        if (strcmp(text, *choices) == 0)
            return true;
    return false;
}

bool hd_cc_starts_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (hd_cc_after(text, *prefixes))
            return true;
    return false;
}

void hd_cc_extend(hd_cc_list *list, const hd_cc_list *more)
{
    for (uint32_t i = 0; i < more->count; i++)
        HD_PUSH(&hd_cc_arena, *list, more->items[i]);
}

bool hd_cc_contains(const hd_cc_list *list, const char *text)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

hd_cc_list hd_cc_split(const char *text, const char *separators)
{
    hd_cc_list words = {0};
    char *end = hd_arena_alloc(&hd_cc_arena, strlen(text) + 1, 1);
    while (*(text += strspn(text, separators))) {
        const char *word = end;
        for (char quote = 0; *text && (quote || !strchr(separators, *text)); text++) {
            if (*text == '\\' && quote != '\'' && text[1])
                *end++ = *++text;
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\'') && strchr(text + 1, *text))
                quote = *text;
            else
                *end++ = *text;
        }
        *end++ = '\0';
        HD_CC_ADD(&words, word);
    }
    return words;
}

hd_cc_list hd_cc_lines(const char *text)
{
    hd_cc_list lines = {0};
    while (*text) {
        const char *end = strchrnul(text, '\n');
        HD_CC_ADD(&lines, hd_cc_slice(text, end));
        text = *end ? end + 1 : end;
    }
    return lines;
}

const char *hd_cc_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

char *hd_cc_slice(const char *start, const char *end)
{
    return hd_arena_strndup(&hd_cc_arena, start, (size_t)(end - start));
}

const char *hd_cc_finish(hd_text *text)
{
    if (text->failed)
        hd_cc_fail("out of memory");
    const char *copy = hd_arena_strndup(&hd_cc_arena, hd_text_string(text), text->length);
    hd_text_free(text);
    return copy;
}

const char *hd_cc_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *hd_cc_folder_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return !slash ? "." : slash == path ? "/" : hd_cc_slice(path, slash);
}

const char *hd_cc_extension(const char *path)
{
    const char *dot = strrchr(hd_cc_base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *hd_cc_with_extension(const char *path, const char *extension)
{
    return HD_CC_FORMAT("%s%s", hd_cc_slice(path, hd_cc_extension(path)), extension);
}

bool hd_cc_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool hd_cc_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool hd_cc_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *hd_cc_read(const char *path)
{
    hd_text text = {0};
    if (!hd_text_read_file(&text, path))
        hd_cc_fail("cannot read '%s': %s", path, strerror(errno));
    const char *contents = hd_cc_finish(&text), *unmarked = hd_cc_after(contents, "\xEF\xBB\xBF");
    return unmarked ? unmarked : contents;
}

void hd_cc_write(const char *path, const void *bytes, size_t length)
{
    int fd = strcmp(path, "-") == 0 ? dup(STDOUT_FILENO)
                                    : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0 || !hd_write_all(fd, bytes, length) || close(fd) != 0)
        hd_cc_fail("cannot write '%s': %s", path, strerror(errno));
}

void hd_cc_write_text(const char *path, const char *text)
{
    hd_cc_write(path, text, strlen(text));
}
