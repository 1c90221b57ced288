#include "util/text.h"

#include "util/alloc.h"
#include "util/cancellation.h"
#include "util/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool make_room(hd_text *text, size_t more)
{
    if (!text || text->failed)
        return false;
    if (more < text->capacity - text->length)
        return true;
    size_t capacity = HD_MAX(text->capacity * 2, text->length + more + 64);
    char *data = more < SIZE_MAX / 4 ? hd_realloc(text->data, capacity) : NULL;
    if (!data) {
        text->failed = true;
        errno = ENOMEM;
        return false;
    }
    data[text->length] = '\0';
    text->data = data;
    text->capacity = capacity;
    return true;
}

void hd_text_append(hd_text *text, const void *bytes, size_t length)
{
    if (!make_room(text, length) || !length)
        return;
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void hd_text_puts(hd_text *text, const char *string)
{
    hd_text_append(text, string, strlen(string));
}

void hd_text_vprintf(hd_text *text, const char *format, va_list arguments)
{
    if (!make_room(text, 64))
        return;
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->data + text->length, room, format, arguments);
    if (length >= 0 && (size_t)length >= room && make_room(text, (size_t)length))
        vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    va_end(again);
    if (length > 0 && !text->failed)
        text->length += (size_t)length;
    text->data[text->length] = '\0';
}

void hd_text_printf(hd_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hd_text_vprintf(text, format, arguments);
    va_end(arguments);
}

bool hd_text_read_fd(hd_text *text, int fd)
{
    HD_HOLD_CANCELLATION();
    while (make_room(text, 4096)) {
        ssize_t got = read(fd, text->data + text->length, text->capacity - text->length - 1);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return false;
        text->length += got > 0 ? (size_t)got : 0;
        text->data[text->length] = '\0';
    }
    return false;
}

bool hd_text_read_file(hd_text *text, const char *path)
{
    HD_HOLD_CANCELLATION();
    int fd = hd_open(path, O_RDONLY, 0);
    if (fd < 0)
        return false;
    bool whole = hd_text_read_fd(text, fd);
    int error = errno;
    close(fd);
    errno = error;
    return whole;
}

bool hd_write_all(int fd, const void *bytes, size_t length)
{
    HD_HOLD_CANCELLATION();
    for (size_t done = 0; done < length;) {
        ssize_t put = write(fd, (const char *)bytes + done, length - done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

const char *hd_text_string(const hd_text *text)
{
    return text->data ? text->data : "";
}

void hd_text_free(hd_text *text)
{
    free(text->data);
    *text = (hd_text){0};
}
