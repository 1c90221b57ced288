#include "tests/ptx/fatbin_writer.h"

#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

static void put(char *at, uint64_t value, size_t bytes)
{
    memcpy(at, &value, bytes);
}

void add_entry(hd_text *fatbin, entry_kind kind, uint32_t architecture, packing how,
               const char *text)
{
    add_binary_entry(fatbin, kind, architecture, how, text, strlen(text) + 1);
}

void add_binary_entry(hd_text *fatbin, entry_kind kind, uint32_t architecture, packing how,
                      const void *bytes, size_t full)
{
    if (!fatbin->length)
        hd_text_append(fatbin, "\x50\xED\x55\xBA\1\0\x10\0\0\0\0\0\0\0\0", FIRST_ENTRY_AT);
    size_t room = 2 * full + 256, packed = full;
    char *entry = calloc(1, ENTRY_HEADER_BYTES + room);
    if (!entry)
        abort();
    char *payload = entry + ENTRY_HEADER_BYTES;
    if (how == LZ4)
        packed = (size_t)LZ4_compress_default(bytes, payload, (int)full, (int)room);
    else if (how == ZSTD)
        packed = ZSTD_compress(payload, room, bytes, full, 1);
    else
        memcpy(payload, bytes, full);
    memset(payload + packed, 0, 8);
    put(entry, 0x01010000U | kind, 4);
    put(entry + 4, ENTRY_HEADER_BYTES, 4);
    put(entry + 8, hd_round_up(packed, 8), 8);
    put(entry + 16, how == RAW ? 0 : packed, 4);
    const uint32_t suffix = architecture & (SUFFIX_A | SUFFIX_F);
    put(entry + 28, architecture - suffix, 4);
    put(entry + 40, suffix | (how == LZ4 ? 0x2011 : how == ZSTD ? 0x8011 : 0x11), 8);
    put(entry + 56, how == RAW ? 0 : full, 8);
    hd_text_append(fatbin, entry, ENTRY_HEADER_BYTES + hd_round_up(packed, 8));
    put(fatbin->data + FATBIN_SIZE_AT, fatbin->length - FIRST_ENTRY_AT, 8);
    free(entry);
}

void add_entry_with_options(hd_text *fatbin, const char *text, const char *options)
{
    enum { PLACE_AT = 64, OPTIONS_AT = 72 };
    size_t start = HD_MAX(fatbin->length, (size_t)FIRST_ENTRY_AT);
    size_t extra = hd_round_up(strlen(options), 8);
    /* The options go in as the start of the payload, and the header then grows over them. */
    hd_text padded = {0};
    hd_text_printf(&padded, "%*s%s", (int)extra, "", text);
    add_entry(fatbin, PTX_ENTRY, 75, RAW, padded.data);
    char *entry = fatbin->data + start;
    put(entry + 4, ENTRY_HEADER_BYTES + extra, 4);
    put(entry + 8, hd_round_up(padded.length + 1, 8) - extra, 8);
    put(entry + 20, PLACE_AT, 4);
    put(entry + PLACE_AT, OPTIONS_AT | (uint64_t)strlen(options) << 32, 8);
    memcpy(entry + OPTIONS_AT, options, strlen(options) + 1);
    hd_text_free(&padded);
}
