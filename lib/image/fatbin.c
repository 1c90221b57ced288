#include "image/fatbin.h"

#include "image/elf.h"
#include "image/format.h"
#include "util/alloc.h"

#include <ar.h>
#include <cuda.h>
#include <lz4.h>
#include <zstd.h>

static heddle_status damaged(hd_text *log, const char *problem)
{
    hd_text_printf(log, "error: the image is damaged: %s\n", problem);
    return CUDA_ERROR_INVALID_IMAGE;
}

heddle_status hd_image_too_large(hd_text *log)
{
    hd_text_printf(log, "error: the PTX is above the limit of %d bytes\n", HD_IMAGE_MAX_BYTES);
    return CUDA_ERROR_INVALID_PTX;
}

hd_image_kind hd_image_kind_of(hd_bytes image)
{
    if (!image.size)
        return HD_IMAGE_UNKNOWN;
    /* Text of unknown size may be shorter than a magic number, none of which holds a zero byte. */
    uint32_t magic = 0;
    memcpy(&magic, image.data, strnlen((const char *)image.data, HD_MIN(image.size, sizeof magic)));
    if (magic == HD_WRAPPER_MAGIC || magic == HD_FATBIN_MAGIC)
        return magic == HD_WRAPPER_MAGIC ? HD_IMAGE_WRAPPER : HD_IMAGE_FATBIN;
    if (magic == HD_LTO_IR_MAGIC)
        return HD_IMAGE_LTO_IR;
    if (hd_elf_has_magic(image))
        return HD_IMAGE_ELF;
    /* PTX starts with .version, after any comments, and a comment may hold anything. */
    uint8_t first = *image.data;
    return (first >= ' ' && first < 0x7F) || (first >= '\t' && first <= '\r') || first == 0xEF
               ? HD_IMAGE_TEXT
               : HD_IMAGE_UNKNOWN;
}

bool hd_image_is_archive(hd_bytes file)
{
    return file.size >= SARMAG && !strncmp((const char *)file.data, ARMAG, SARMAG);
}

heddle_status hd_image_unwrap(hd_bytes wrapper, hd_wrapped *wrapped, hd_text *log)
{
    *wrapped = (hd_wrapped){0};
    /* Only a compiler's own data has no size. Pointers read from a file would lead anywhere. */
    if (wrapper.size != SIZE_MAX)
        return damaged(log, "a fatbin wrapper holds pointers, so it cannot come from a file");
    hd_wrapper read;
    memcpy(&read, wrapper.data, sizeof read);
    if (read.version == 2 && read.parts && read.parts[0])
        wrapped->parts = read.parts;
    else if (read.version < 1 || read.version > 2 || !read.image)
        return damaged(log, "the fatbin's wrapper has an unknown form");
    else
        wrapped->whole = read.image;
    return CUDA_SUCCESS;
}

bool hd_fatbin_next_entry(hd_bytes *entries, hd_fatbin_entry *entry)
{
    hd_entry_header header;
    if (!hd_bytes_read(*entries, 0, &header, sizeof header) || header.header_size < sizeof header ||
        header.header_size > entries->size ||
        header.payload_size > entries->size - header.header_size)
        return false;
    const hd_sm_reach reach = header.flags & HD_ENTRY_EXACT    ? HD_SM_EXACT
                              : header.flags & HD_ENTRY_FAMILY ? HD_SM_FAMILY
                                                               : HD_SM_ONWARD;
    *entry =
        (hd_fatbin_entry){.kind = header.kind,
                          .target = {header.architecture, reach},
                          .header = {entries->data, header.header_size},
                          .payload = {entries->data + header.header_size, header.payload_size}};
    *entries = hd_bytes_after(*entries, header.header_size + header.payload_size);
    return true;
}

heddle_status hd_fatbin_open(hd_bytes fatbin, hd_bytes *entries, hd_text *log)
{
    hd_fatbin_header header;
    *entries = (hd_bytes){0};
    if (!hd_bytes_read(fatbin, 0, &header, sizeof header))
        return damaged(log, "the fatbin's header is cut short");
    if (header.version != 1 || header.header_size < sizeof header)
        return damaged(log, "the fatbin's header has an unknown form");
    if (header.header_size > fatbin.size ||
        header.size > HD_MIN(fatbin.size - header.header_size, UINT32_MAX))
        return damaged(log, "the fatbin is cut short");
    hd_bytes rest = *entries = hd_bytes_slice(fatbin, header.header_size, header.size);
    for (hd_fatbin_entry entry; rest.size;)
        if (!hd_fatbin_next_entry(&rest, &entry))
            return damaged(log, rest.size < sizeof(hd_entry_header)
                                    ? "an entry's header is cut short"
                                    : "an entry does not fit in the fatbin");
    return CUDA_SUCCESS;
}

static hd_entry_header header_of(const hd_fatbin_entry *entry)
{
    hd_entry_header header;
    memcpy(&header, entry->header.data, sizeof header);
    return header;
}

uint32_t hd_fatbin_register_limit(const hd_fatbin_entry *entry)
{
    static const char name[] = "-maxrregcount";
    uint32_t place = header_of(entry).options_at, limit = 0;
    hd_entry_options where;
    if (place < sizeof(hd_entry_header) ||
        !hd_bytes_read(entry->header, place, &where, sizeof where))
        return 0;
    hd_bytes options = hd_bytes_slice(entry->header, where.at, where.length);
    if (!options.size)
        return 0;
    /* The last one counts. */
    const char *at = (const char *)options.data, *end = at + options.size;
    while ((at = memmem(at, (size_t)(end - at), name, strlen(name)))) {
        for (at += strlen(name); at < end && (*at == '=' || *at == ' ');)
            at++;
        for (limit = 0; at < end && *at >= '0' && *at <= '9' && limit < UINT16_MAX; at++)
            limit = limit * 10 + (uint32_t)(*at - '0');
    }
    return limit;
}

heddle_status hd_fatbin_unpack(const hd_fatbin_entry *entry, hd_text *storage, hd_bytes *contents,
                               hd_text *log)
{
    hd_entry_header header = header_of(entry);
    *contents = entry->payload;
    if (!(header.flags & (HD_ENTRY_LZ4 | HD_ENTRY_ZSTD)))
        return CUDA_SUCCESS;
    if (header.full_size > HD_IMAGE_MAX_BYTES)
        return hd_image_too_large(log);
    if (header.compressed_size > HD_MIN(header.payload_size, INT32_MAX))
        return damaged(log, "an entry's compressed size is wrong");
    char *full = hd_malloc(header.full_size + 1);
    if (!full)
        return CUDA_ERROR_OUT_OF_MEMORY;
    full[header.full_size] = '\0';
    *storage = (hd_text){full, header.full_size, header.full_size + 1, false};
    *contents = (hd_bytes){(const uint8_t *)full, header.full_size};
    /* Either library's error codes lie far above any size that is allowed here. */
    const char *packed = (const char *)entry->payload.data;
    size_t length = header.flags & HD_ENTRY_ZSTD
                        ? ZSTD_decompress(full, header.full_size, packed, header.compressed_size)
                        : (size_t)LZ4_decompress_safe(packed, full, (int)header.compressed_size,
                                                      (int)header.full_size);
    return length == header.full_size
               ? CUDA_SUCCESS
               : damaged(log, "an entry does not decompress to its stated size");
}

static bool is_hollow_cubin(const hd_fatbin_entry *entry, hd_text *log)
{
    hd_text storage = {0};
    hd_bytes cubin = {0};
    bool hollow = entry->kind == HD_FATBIN_CUBIN && !hd_fatbin_unpack(entry, &storage, &cubin, log);
    const hd_elf_symbols symbols = hd_elf_symbol_table(cubin, HD_ELF_LINKER_SYMBOLS);
    hollow &= symbols.entries.size != 0;
    hd_elf_symbol symbol;
    for (size_t i = 0; hollow && hd_elf_symbol_at(symbols, i, &symbol); i++)
        hollow = !symbol.is_defined || !symbol.size;
    hd_text_free(&storage);
    return hollow;
}

bool hd_fatbin_is_hollow(hd_bytes fatbin)
{
    hd_text log = {0};
    hd_bytes entries;
    bool hollow = !hd_fatbin_open(fatbin, &entries, &log);
    for (hd_fatbin_entry entry; hollow && hd_fatbin_next_entry(&entries, &entry);)
        hollow = is_hollow_cubin(&entry, &log);
    hd_text_free(&log);
    return hollow;
}

bool hd_fatbin_find_start(hd_bytes *rest, hd_bytes *from_start)
{
    static const hd_fatbin_header usual = {HD_FATBIN_MAGIC, 1, sizeof usual, 0};
    size_t length = offsetof(hd_fatbin_header, size);
    const uint8_t *start = rest->size ? memmem(rest->data, rest->size, &usual, length) : NULL;
    if (!start)
        return false;
    *from_start = hd_bytes_after(*rest, (size_t)(start - rest->data));
    *rest = hd_bytes_after(*from_start, length);
    return true;
}

bool hd_fatbin_find_whole(hd_bytes *rest, hd_bytes *fatbin)
{
    hd_fatbin_header header;
    for (hd_bytes found; hd_fatbin_find_start(rest, &found);) {
        if (hd_bytes_read(found, 0, &header, sizeof header) &&
            hd_bytes_slice(found, sizeof header, header.size).size) {
            *fatbin = (hd_bytes){found.data, sizeof header + header.size};
            *rest = hd_bytes_after(found, fatbin->size);
            return true;
        }
    }
    return false;
}

static bool has_machine_code(const void *image, uint32_t architecture)
{
    const hd_bytes fatbin = {image, SIZE_MAX};
    hd_bytes entries;
    if (hd_image_kind_of(fatbin) != HD_IMAGE_FATBIN || hd_fatbin_open(fatbin, &entries, NULL))
        return false;
    for (hd_fatbin_entry entry; hd_fatbin_next_entry(&entries, &entry);)
        if (entry.kind == HD_FATBIN_CUBIN && hd_sm_runs_machine_code(architecture, entry.target))
            return true;
    return false;
}

bool hd_image_has_machine_code(const void *wrapper, uint32_t architecture)
{
    hd_wrapped wrapped;
    if (hd_image_unwrap((hd_bytes){wrapper, SIZE_MAX}, &wrapped, NULL))
        return false;
    for (const void *const *part = wrapped.parts; part && *part; part++)
        if (has_machine_code(*part, architecture))
            return true;
    return wrapped.whole && has_machine_code(wrapped.whole, architecture);
}
