/* Telling what an input is, and handing it to the linker. */
#include "image/elf.h"
#include "image/fatbin.h"
#include "nvjitlink/link.h"
#include "ptx/ptx.h"

#include <cuda.h>

static const char *const descriptions[] = {
    [NVJITLINK_INPUT_CUBIN] = "a cubin",    [NVJITLINK_INPUT_PTX] = "PTX",
    [NVJITLINK_INPUT_LTOIR] = "LTO IR",     [NVJITLINK_INPUT_FATBIN] = "a fatbin",
    [NVJITLINK_INPUT_OBJECT] = "an object", [NVJITLINK_INPUT_LIBRARY] = "a library"};

static nvJitLinkInputType type_of(hd_bytes input)
{
    if (hd_image_is_archive(input))
        return NVJITLINK_INPUT_LIBRARY;
    switch (hd_image_kind_of(input)) {
    case HD_IMAGE_TEXT: return NVJITLINK_INPUT_PTX;
    case HD_IMAGE_FATBIN: return NVJITLINK_INPUT_FATBIN;
    case HD_IMAGE_LTO_IR: return NVJITLINK_INPUT_LTOIR;
    case HD_IMAGE_ELF:
        return hd_elf_is_cubin(input) ? NVJITLINK_INPUT_CUBIN : NVJITLINK_INPUT_OBJECT;
    default: return NVJITLINK_INPUT_NONE;
    }
}

static nvJitLinkResult add(hd_jitlink *link, nvJitLinkInputType asked, hd_bytes input,
                           const char *name, hd_text *log)
{
    const nvJitLinkInputType type = type_of(input);
    if (asked == NVJITLINK_INPUT_LTOIR && type == NVJITLINK_INPUT_CUBIN)
        asked = type; /* which is what our NVRTC gives for -dlto */
    if (asked == NVJITLINK_INPUT_LTOIR) {
        hd_ptx_refuse_lto_ir(log);
        return NVJITLINK_ERROR_INVALID_INPUT;
    }
    if (asked == NVJITLINK_INPUT_INDEX) {
        hd_text_puts(log, "error: Heddle does not support index files\n");
        return NVJITLINK_ERROR_INVALID_INPUT;
    }
    if (!type) {
        hd_text_puts(log,
                     "error: the input is not PTX, a cubin, a fatbin, an object or a library\n");
        return NVJITLINK_ERROR_UNRECOGNIZED_INPUT;
    }
    if (asked != type && asked != NVJITLINK_INPUT_ANY) {
        hd_text_printf(log, "error: the input is %s, which is not the type that it was given as\n",
                       descriptions[type]);
        return NVJITLINK_ERROR_INCORRECT_INPUT_TYPE;
    }
    if (type == NVJITLINK_INPUT_LIBRARY && hd_ptx_names_device_runtime(name))
        return NVJITLINK_SUCCESS;
    const hd_ptx_input_kind kind = type == NVJITLINK_INPUT_OBJECT    ? HD_PTX_INPUT_OBJECT
                                   : type == NVJITLINK_INPUT_LIBRARY ? HD_PTX_INPUT_LIBRARY
                                                                     : HD_PTX_INPUT_IMAGE;
    switch (hd_ptx_linker_add(&link->inputs, kind, input, 0, log)) {
    case CUDA_SUCCESS: return NVJITLINK_SUCCESS;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return NVJITLINK_ERROR_INVALID_INPUT;
    case CUDA_ERROR_OUT_OF_MEMORY: return NVJITLINK_ERROR_INTERNAL;
    default: return NVJITLINK_ERROR_PTX_COMPILE;
    }
}

nvJitLinkResult hd_jitlink_add(hd_jitlink *link, nvJitLinkInputType type, hd_bytes input,
                               const char *name)
{
    hd_text log = {0};
    const nvJitLinkResult result = add(link, type, input, name, &log);
    if (log.length && name && *name)
        hd_text_printf(&log, "in %s\n", name);
    /* After a success, it says why some of a library was left out. */
    hd_text_puts(result ? &link->errors : &link->information, hd_text_string(&log));
    hd_text_free(&log);
    return result;
}
