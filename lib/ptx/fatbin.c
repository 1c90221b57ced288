/* Finding the PTX in an image: plain text, a fatbin, or the wrapper that a compiler registers. */
#include "ptx/definitions.h"
#include "ptx/limits.h"
#include "ptx/ptx.h"
#include "util/alloc.h"

#include <cuda.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define WRAPPER_MAGIC UINT32_C(0x466243B1)
#define FATBIN_MAGIC UINT32_C(0xBA55ED50)
#define ELF_MAGIC UINT32_C(0x464C457F)

typedef struct wrapper {
    uint32_t magic, version;
    const void *image;
    const void *const *parts; /* in version 2: each object's fatbin, then a null */
} wrapper;

typedef struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size; /* of the entries */
} fatbin_header;

typedef struct entry_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t compressed_size, options_at;
    uint16_t minor, major;
    uint32_t architecture, name_at, name_length;
    uint64_t flags, reserved, full_size;
} entry_header;

enum { KIND_PTX = 1, KIND_CUBIN = 2, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };

/* What a fatbin offers a device. */
typedef struct choice {
    entry_header entry;
    const char *payload;     /* null if no entry suits */
    uint32_t lowest_too_new; /* the architecture of such a PTX entry, or 0 */
    const char *other;       /* the header of the first cubin or PTX entry, suitable or not */
} choice;

static heddle_status damaged(hd_text *log, const char *problem)
{
    hd_text_printf(log, "error: the image is damaged: %s\n", problem);
    return CUDA_ERROR_INVALID_IMAGE;
}

static heddle_status too_large(hd_text *log)
{
    hd_text_printf(log, "error: the PTX is above the limit of %d bytes\n", HD_PTX_MAX_TEXT_BYTES);
    return CUDA_ERROR_INVALID_PTX;
}

static heddle_status no_ptx(hd_text *log, uint32_t architecture, uint32_t lowest_too_new)
{
    if (lowest_too_new)
        hd_text_printf(log, "error: the image's PTX needs sm_%u, and the device is sm_%u. ",
                       lowest_too_new, architecture);
    else
        hd_text_puts(log, "error: the image holds no PTX, and Heddle does not run a GPU's machine "
                          "code. ");
    hd_text_printf(log, "Rebuild with -gencode arch=compute_%u,code=compute_%u\n", architecture,
                   architecture);
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

/* Text of unknown size may be shorter than a magic number, none of which holds a zero byte. */
static uint32_t magic_of(const void *image, size_t size)
{
    uint32_t magic = 0;
    memcpy(&magic, image, strnlen(image, HD_MIN(size, sizeof magic)));
    return magic;
}

static heddle_status append_text(const char *text, size_t size, hd_text *ptx, hd_text *log)
{
    size_t length = strnlen(text, HD_MIN(size, (size_t)HD_PTX_MAX_TEXT_BYTES + 1));
    if (length > HD_PTX_MAX_TEXT_BYTES)
        return too_large(log);
    hd_text_append(ptx, text, length);
    return ptx->failed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

/* PTX starts with .version, after any comments, and a comment may hold anything. */
static bool looks_like_text(const char *text, size_t size)
{
    unsigned char first = size ? (unsigned char)*text : 0;
    return (first >= ' ' && first < 0x7F) || (first >= '\t' && first <= '\r') || first == 0xEF;
}

static heddle_status choose_entry(const char *image, size_t size, uint32_t architecture,
                                  choice *best, hd_text *log)
{
    fatbin_header header;
    if (size < sizeof header)
        return damaged(log, "the fatbin's header is cut short");
    memcpy(&header, image, sizeof header);
    if (header.version != 1 || header.header_size < sizeof header)
        return damaged(log, "the fatbin's header has an unknown form");
    if (header.header_size > size || header.size > HD_MIN(size - header.header_size, UINT32_MAX))
        return damaged(log, "the fatbin is cut short");
    const char *at = image + header.header_size;
    for (uint64_t left = header.size; left;) {
        entry_header entry;
        if (left < sizeof entry)
            return damaged(log, "an entry's header is cut short");
        memcpy(&entry, at, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > left ||
            entry.payload_size > left - entry.header_size)
            return damaged(log, "an entry does not fit in the fatbin");
        if (!best->other && (entry.kind == KIND_PTX || entry.kind == KIND_CUBIN))
            best->other = at;
        if (entry.kind == KIND_PTX && entry.architecture > architecture) {
            if (!best->lowest_too_new || entry.architecture < best->lowest_too_new)
                best->lowest_too_new = entry.architecture;
        } else if (entry.kind == KIND_PTX &&
                   (!best->payload || entry.architecture > best->entry.architecture)) {
            best->entry = entry;
            best->payload = at + entry.header_size;
        }
        at += entry.header_size + entry.payload_size;
        left -= entry.header_size + entry.payload_size;
    }
    return CUDA_SUCCESS;
}

typedef heddle_status payload_reader(const char *payload, size_t size, hd_text *out, hd_text *log);

static heddle_status unpack_entry(const choice *chosen, payload_reader *read, hd_text *out,
                                  hd_text *log)
{
    const entry_header *entry = &chosen->entry;
    if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return read(chosen->payload, entry->payload_size, out, log);
    if (entry->full_size > HD_PTX_MAX_TEXT_BYTES)
        return too_large(log);
    if (entry->compressed_size > HD_MIN(entry->payload_size, INT32_MAX))
        return damaged(log, "an entry's compressed size is wrong");
    char *text = hd_malloc(entry->full_size + 1);
    if (!text)
        return CUDA_ERROR_OUT_OF_MEMORY;
    /* Either library's error codes lie far above any size that is allowed here. */
    size_t length =
        entry->flags & FLAG_ZSTD
            ? ZSTD_decompress(text, entry->full_size, chosen->payload, entry->compressed_size)
            : (size_t)LZ4_decompress_safe(chosen->payload, text, (int)entry->compressed_size,
                                          (int)entry->full_size);
    heddle_status status = length == entry->full_size
                               ? read(text, length, out, log)
                               : damaged(log, "an entry does not decompress to its stated size");
    free(text);
    return status;
}

/* nvcc leaves -maxrregcount out of the PTX. It is among the options for the GPU's assembler, which
 * the entry's header holds after their offset and length. Returns the last one's value, or 0. */
static uint32_t register_limit_of(const choice *chosen)
{
    static const char name[] = "-maxrregcount";
    const char *header = chosen->payload - chosen->entry.header_size;
    uint64_t size = chosen->entry.header_size, place = chosen->entry.options_at;
    struct {
        uint32_t at, length;
    } options;
    if (place < sizeof chosen->entry || place + sizeof options > size)
        return 0;
    memcpy(&options, header + place, sizeof options);
    if ((uint64_t)options.at + options.length > size)
        return 0;
    uint32_t limit = 0;
    const char *at = header + options.at, *end = at + options.length;
    while ((at = memmem(at, (size_t)(end - at), name, strlen(name)))) {
        for (at += strlen(name); at < end && (*at == '=' || *at == ' ');)
            at++;
        for (limit = 0; at < end && *at >= '0' && *at <= '9' && limit < UINT16_MAX; at++)
            limit = limit * 10 + (uint32_t)(*at - '0');
    }
    return limit;
}

static heddle_status append_entry(const choice *chosen, hd_text *ptx, hd_text *log)
{
    uint32_t limit = register_limit_of(chosen);
    if (!limit)
        return unpack_entry(chosen, append_text, ptx, log);
    hd_text text = {0};
    heddle_status status = unpack_entry(chosen, append_text, &text, log);
    if (!status)
        status = hd_ptx_limit_registers(&text, limit, log);
    if (!status)
        status = append_text(text.data, text.length, ptx, log);
    hd_text_free(&text);
    return status;
}

/* A fatbin, or the plain text that clang embeds. */
static heddle_status extract_plain(const void *image, size_t size, uint32_t architecture,
                                   hd_text *ptx, hd_text *log)
{
    uint32_t magic = magic_of(image, size);
    if (magic == ELF_MAGIC)
        return no_ptx(log, architecture, 0);
    if (magic != FATBIN_MAGIC) {
        if (looks_like_text(image, size))
            return append_text(image, size, ptx, log);
        hd_text_puts(log, "error: the image is neither PTX nor a fatbin\n");
        return CUDA_ERROR_INVALID_IMAGE;
    }
    choice best = {0};
    heddle_status status = choose_entry(image, size, architecture, &best, log);
    if (status)
        return status;
    return best.payload ? append_entry(&best, ptx, log)
                        : no_ptx(log, architecture, best.lowest_too_new);
}

static heddle_status list_payload(const char *payload, size_t size, hd_text *names, hd_text *log)
{
    hd_text text = {0};
    heddle_status status = CUDA_SUCCESS;
    if (magic_of(payload, size) == ELF_MAGIC)
        hd_ptx_list_cubin_definitions(payload, size, names);
    else if (!(status = append_text(payload, size, &text, log)))
        hd_ptx_list_text_definitions(hd_text_string(&text), names);
    hd_text_free(&text);
    return names->failed ? CUDA_ERROR_OUT_OF_MEMORY : status;
}

heddle_status hd_ptx_list_definitions(const void *fatbin, size_t size, hd_text *names, hd_text *log)
{
    choice any = {0};
    heddle_status status = magic_of(fatbin, size) == FATBIN_MAGIC
                               ? choose_entry(fatbin, size, 0, &any, log)
                               : CUDA_SUCCESS;
    if (status || !any.other)
        return status;
    memcpy(&any.entry, any.other, sizeof any.entry);
    any.payload = any.other + any.entry.header_size;
    return unpack_entry(&any, list_payload, names, log);
}

/* Parts without usable PTX are left out: NVIDIA's device runtime, which Heddle replaces, is one. */
static heddle_status extract_parts(const void *const *parts, uint32_t architecture, hd_text *ptx,
                                   hd_text *log)
{
    size_t count = 0, found = 0, total = 0;
    while (parts[count])
        count++;
    char **texts = hd_calloc(count + 1, sizeof *texts);
    heddle_status status = texts ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    hd_text first_refusal = {0}, absent = {0};
    for (size_t i = 0; i < count && !status; i++) {
        hd_text text = {0}, message = {0};
        status = extract_plain(parts[i], SIZE_MAX, architecture, &text, &message);
        if (status == CUDA_ERROR_NO_BINARY_FOR_GPU) {
            if (!first_refusal.length)
                hd_text_puts(&first_refusal, hd_text_string(&message));
            status = hd_ptx_list_definitions(parts[i], SIZE_MAX, &absent, log);
        } else if (status) {
            hd_text_puts(log, hd_text_string(&message));
        } else if ((total += text.length) > HD_PTX_MAX_TEXT_BYTES) {
            status = too_large(log);
        }
        if (text.data)
            texts[found++] = text.data;
        hd_text_free(&message);
    }
    if (!status && !found && count) {
        hd_text_puts(log, hd_text_string(&first_refusal));
        status = CUDA_ERROR_NO_BINARY_FOR_GPU;
    } else if (!status) {
        status = found == 1 && !absent.length
                     ? append_text(texts[0], SIZE_MAX, ptx, log)
                     : hd_ptx_link_beside((const char *const *)texts, found,
                                          hd_text_string(&absent), ptx, log);
    }
    while (found)
        free(texts[--found]);
    free(texts);
    hd_text_free(&first_refusal);
    hd_text_free(&absent);
    return status;
}

heddle_status hd_ptx_extract(const void *image, size_t size, uint32_t architecture, hd_text *ptx,
                             hd_text *log)
{
    if (magic_of(image, size) != WRAPPER_MAGIC)
        return extract_plain(image, size, architecture, ptx, log);
    /* Only a compiler's own data has no size. Pointers read from a file would lead anywhere. */
    if (size != SIZE_MAX)
        return damaged(log, "a fatbin wrapper holds pointers, so it cannot come from a file");
    wrapper wrapped;
    memcpy(&wrapped, image, sizeof wrapped);
    if (wrapped.version == 2 && wrapped.parts && wrapped.parts[0])
        return extract_parts(wrapped.parts, architecture, ptx, log);
    if (wrapped.version < 1 || wrapped.version > 2 || !wrapped.image)
        return damaged(log, "the fatbin's wrapper has an unknown form");
    return extract_plain(wrapped.image, SIZE_MAX, architecture, ptx, log);
}
