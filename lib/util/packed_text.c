#include "util/packed_text.h"

#include "util/alloc.h"

#include <lz4.h>
#include <stdlib.h>

bool hd_text_pack(const hd_text *text, hd_packed_text *packed)
{
    if (text->length > LZ4_MAX_INPUT_SIZE)
        return false;
    const int length = (int)text->length, room = LZ4_compressBound(length);
    char *buffer = hd_malloc((size_t)room);
    if (!buffer)
        return false;
    const int size = LZ4_compress_default(text->data, buffer, length, room);
    *packed = (hd_packed_text){hd_memdup(buffer, (size_t)size), (uint32_t)size, (uint32_t)length};
    free(buffer);
    return packed->bytes != NULL;
}

char *hd_text_unpack(const hd_packed_text *packed)
{
    char *text = hd_malloc((size_t)packed->length + 1);
    if (text) {
        LZ4_decompress_safe(packed->bytes, text, (int)packed->size, (int)packed->length);
        text[packed->length] = '\0';
    }
    return text;
}

void hd_packed_text_free(hd_packed_text *packed)
{
    free(packed->bytes);
    *packed = (hd_packed_text){0};
}
