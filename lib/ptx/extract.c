/* Choosing an image's PTX for a device, and linking its parts if it has several. */
#include "ptx/extract.h"

#include "image/cubin.h"
#include "image/fatbin.h"
#include "ptx/choice.h"
#include "ptx/definitions.h"
#include "ptx/ptx.h"
#include "util/alloc.h"

#include <cuda.h>
#include <stdlib.h>

heddle_status hd_ptx_own_source(hd_ptx_found_text *source, hd_text *log)
{
    size_t length = strnlen(source->text, HD_MIN(source->length, (size_t)HD_IMAGE_MAX_BYTES + 1));
    if (length > HD_IMAGE_MAX_BYTES)
        return hd_image_too_large(log);
    if (!source->storage.data)
        hd_text_append(&source->storage, source->text, length);
    if (source->storage.failed)
        return CUDA_ERROR_OUT_OF_MEMORY;
    source->text = source->storage.data;
    source->length = source->storage.length = length;
    return CUDA_SUCCESS;
}

heddle_status hd_ptx_limit_source(hd_ptx_found_text *source, uint32_t limit, hd_text *log)
{
    if (!limit)
        return CUDA_SUCCESS;
    source->packed = (hd_fatbin_entry){0};
    heddle_status status = hd_ptx_own_source(source, log);
    if (!status)
        status = hd_ptx_limit_registers(&source->storage, limit, log);
    source->text = source->storage.data;
    source->length = source->storage.length;
    return status;
}

/* Text of known size is not read, but for its padding. */
static heddle_status take_text(hd_bytes bytes, hd_ptx_found_text *source, hd_text *log)
{
    source->text = (const char *)bytes.data;
    source->length = bytes.size;
    if (bytes.size == SIZE_MAX)
        source->length = strnlen(source->text, (size_t)HD_IMAGE_MAX_BYTES + 1);
    while (source->length && !source->text[source->length - 1])
        source->length--;
    return source->length == bytes.size || source->length > HD_IMAGE_MAX_BYTES
               ? hd_ptx_own_source(source, log)
               : CUDA_SUCCESS;
}

static heddle_status from_fatbin(hd_bytes fatbin, uint32_t architecture, hd_ptx_found_text *source,
                                 hd_text *log)
{
    hd_bytes contents;
    hd_fatbin_entry entry;
    heddle_status status = hd_fatbin_open(fatbin, &source->entries, log);
    if (!status)
        status = hd_ptx_choose_entry(source->entries, architecture, &entry, log);
    if (!status)
        status = hd_fatbin_unpack(&entry, &source->storage, &contents, log);
    if (!status && source->storage.data)
        source->packed = entry;
    if (!status)
        status = take_text(contents, source, log);
    return status ? status : hd_ptx_limit_source(source, hd_fatbin_register_limit(&entry), log);
}

static heddle_status from_text(hd_bytes text, uint32_t architecture, hd_ptx_found_text *source,
                               hd_text *log)
{
    heddle_status status = take_text(text, source, log);
    return status ? status : hd_ptx_check_device(source->text, source->length, architecture, log);
}

/* Any image but a wrapper. */
static heddle_status from_plain(hd_bytes image, uint32_t architecture, hd_ptx_found_text *source,
                                hd_text *log)
{
    switch (hd_image_kind_of(image)) {
    case HD_IMAGE_TEXT: return from_text(image, architecture, source, log);
    case HD_IMAGE_FATBIN: return from_fatbin(image, architecture, source, log);
    case HD_IMAGE_ELF:
        return hd_cubin_find_fatbin(image, &image)
                   ? from_fatbin(image, architecture, source, log)
                   : hd_ptx_refuse_machine_code(image.data, architecture, log);
    case HD_IMAGE_LTO_IR: return hd_ptx_refuse_lto_ir(log);
    default:
        hd_text_puts(log, "error: the image is neither PTX nor a fatbin\n");
        return CUDA_ERROR_INVALID_IMAGE;
    }
}

heddle_status hd_ptx_list_definitions(const void *fatbin, size_t size, hd_text *names, hd_text *log)
{
    hd_bytes image = {fatbin, size}, entries, contents;
    if (hd_image_kind_of(image) == HD_IMAGE_TEXT && size == SIZE_MAX)
        hd_ptx_list_text_definitions(fatbin, names);
    if (hd_image_kind_of(image) != HD_IMAGE_FATBIN)
        return names->failed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
    heddle_status status = hd_fatbin_open(image, &entries, log);
    hd_fatbin_entry entry = {0};
    while (entry.kind != HD_FATBIN_PTX && entry.kind != HD_FATBIN_CUBIN)
        if (status || !hd_fatbin_next_entry(&entries, &entry))
            return status;
    hd_ptx_found_text source = {0};
    status = hd_fatbin_unpack(&entry, &source.storage, &contents, log);
    if (!status && hd_image_kind_of(contents) == HD_IMAGE_ELF)
        hd_ptx_list_cubin_definitions(contents, names);
    else if (!status && !(status = take_text(contents, &source, log)))
        hd_ptx_list_text_definitions(source.text, names);
    hd_text_free(&source.storage);
    return names->failed ? CUDA_ERROR_OUT_OF_MEMORY : status;
}

/* Parts without usable PTX are left out, as is NVIDIA's device runtime, which Heddle replaces. */
static heddle_status from_parts(const void *const *parts, uint32_t architecture,
                                hd_ptx_found_text *linked, hd_text *log)
{
    size_t count = 0, found = 0, total = 0;
    while (parts[count])
        count++;
    hd_ptx_found_text *sources = hd_calloc(count + 1, sizeof *sources);
    const char **texts = hd_calloc(count + 1, sizeof *texts);
    heddle_status status = sources && texts ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    hd_text refusals = {0}, absent = {0};
    for (size_t i = 0; i < count && !status; i++) {
        hd_text message = {0};
        status =
            from_plain((hd_bytes){parts[i], SIZE_MAX}, architecture, &sources[found], &message);
        if (status == CUDA_ERROR_NO_BINARY_FOR_GPU) {
            hd_text_free(&sources[found].storage);
            if (!strstr(hd_text_string(&refusals), hd_text_string(&message)))
                hd_text_puts(&refusals, hd_text_string(&message));
            status = hd_ptx_list_definitions(parts[i], SIZE_MAX, &absent, log);
        } else if (status) {
            hd_text_puts(log, hd_text_string(&message));
        } else if (hd_ptx_is_device_runtime(sources[found].text)) {
            hd_text_free(&sources[found].storage);
        } else if ((total += sources[found].length) > HD_IMAGE_MAX_BYTES) {
            status = hd_image_too_large(log);
        } else {
            texts[found] = sources[found].text;
            found++;
        }
        hd_text_free(&message);
    }
    if (!status && !found && refusals.length) {
        status = CUDA_ERROR_NO_BINARY_FOR_GPU;
    } else if (!status && found == 1 && !absent.length) {
        *linked = sources[0];
        sources[0] = (hd_ptx_found_text){0};
    } else if (!status) {
        status = hd_ptx_link_beside(texts, found, hd_text_string(&absent), &linked->storage, log);
        linked->text = linked->storage.data;
        linked->length = linked->storage.length;
    }
    if (found && !linked->entries.size)
        linked->entries = sources[0].entries;
    if (!status || status == CUDA_ERROR_NO_BINARY_FOR_GPU)
        hd_text_puts(log, hd_text_string(&refusals));
    for (size_t i = 0; sources && i <= found; i++)
        hd_text_free(&sources[i].storage);
    free(sources);
    free((void *)texts);
    hd_text_free(&refusals);
    hd_text_free(&absent);
    return status;
}

heddle_status hd_ptx_find_source(hd_bytes image, uint32_t architecture, hd_ptx_found_text *source,
                                 hd_text *log)
{
    *source = (hd_ptx_found_text){.text = ""};
    if (hd_image_kind_of(image) == HD_IMAGE_TEXT) {
        const heddle_status status = from_text(image, architecture, source, log);
        return status == CUDA_ERROR_NO_BINARY_FOR_GPU ? HD_PTX_TEXT_FOR_OTHER_DEVICE : status;
    }
    if (hd_image_kind_of(image) != HD_IMAGE_WRAPPER)
        return from_plain(image, architecture, source, log);
    hd_wrapped wrapped;
    heddle_status status = hd_image_unwrap(image, &wrapped, log);
    if (status)
        return status;
    return wrapped.parts
               ? from_parts(wrapped.parts, architecture, source, log)
               : from_plain((hd_bytes){wrapped.whole, SIZE_MAX}, architecture, source, log);
}

heddle_status hd_ptx_extract(const void *image, size_t size, uint32_t architecture, hd_text *ptx,
                             hd_text *log)
{
    hd_ptx_found_text source;
    heddle_status status = hd_ptx_find_source((hd_bytes){image, size}, architecture, &source, log);
    if (!status)
        status = hd_ptx_own_source(&source, log);
    if (status)
        hd_text_free(&source.storage);
    *ptx = source.storage;
    return status;
}
