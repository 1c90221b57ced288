/* A view of bytes that are not trusted. What lies outside a view reads as absent. */
#ifndef HD_IMAGE_BYTES_H
#define HD_IMAGE_BYTES_H

#include "util/text.h"

#include <string.h>

typedef struct hd_bytes {
    const uint8_t *data;
    size_t size;
} hd_bytes;

static inline hd_bytes hd_bytes_of(const hd_text *text)
{
    return (hd_bytes){(const uint8_t *)text->data, text->length};
}

/* Empty, with null data, unless all of it lies in `whole`. */
static inline hd_bytes hd_bytes_slice(hd_bytes whole, uint64_t offset, uint64_t size)
{
    if (!size || offset > whole.size || size > whole.size - offset)
        return (hd_bytes){0};
    return (hd_bytes){whole.data + offset, size};
}

/* What is left after `count` bytes, which `whole` must have. */
static inline hd_bytes hd_bytes_after(hd_bytes whole, size_t count)
{
    return (hd_bytes){whole.data + count, whole.size - count};
}

/* Copies an item out, since it may not be aligned. */
static inline bool hd_bytes_read(hd_bytes whole, uint64_t offset, void *item, size_t size)
{
    hd_bytes bytes = hd_bytes_slice(whole, offset, size);
    if (bytes.data)
        memcpy(item, bytes.data, size);
    return bytes.data;
}

#endif
