/* libnvJitLink's entry points. */
#include "image/file.h"
#include "nvjitlink/link.h"
#include "ptx/ptx.h"
#include "util/alloc.h"

#include <cuda.h>
#include <errno.h>

#define REQUIRE(pointer) \
    if (!(pointer))      \
    return NVJITLINK_ERROR_NULL_INPUT

static nvJitLinkResult refuse(hd_jitlink *link, const char *reason)
{
    hd_text_printf(&link->errors, "error: %s\n", reason);
    return NVJITLINK_ERROR_INVALID_INPUT;
}

#define REQUIRE_USABLE(link) \
    REQUIRE(link);           \
    if (!(link)->is_usable)  \
    return refuse(link, "the link's options were refused")

nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle *link, uint32_t option_count, const char **options)
{
    REQUIRE(link);
    *link = NULL;
    for (uint32_t i = 0; i < option_count; i++)
        REQUIRE(options && options[i]);
    hd_jitlink *made = *link = hd_calloc(1, sizeof *made);
    if (!made)
        return NVJITLINK_ERROR_INTERNAL;
    const nvJitLinkResult result = hd_jitlink_read_options(made, options, option_count);
    made->is_usable = result == NVJITLINK_SUCCESS;
    return result;
}

nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle *link)
{
    REQUIRE(link && *link);
    hd_jitlink *ended = *link;
    hd_ptx_linker_free(&ended->inputs);
    hd_text_free(&ended->ptx);
    hd_text_free(&ended->cubin);
    hd_text_free(&ended->errors);
    hd_text_free(&ended->information);
    free(ended);
    *link = NULL;
    return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle link, nvJitLinkInputType type, const void *data,
                                 size_t size, const char *name)
{
    REQUIRE_USABLE(link);
    if (!data || !size)
        return refuse(link, "the input is empty");
    return hd_jitlink_add(link, type, (hd_bytes){data, size}, name);
}

nvJitLinkResult nvJitLinkAddFile(nvJitLinkHandle link, nvJitLinkInputType type, const char *path)
{
    REQUIRE_USABLE(link);
    REQUIRE(path);
    hd_bytes file;
    if (!hd_map_file(path, &file)) {
        hd_text_printf(&link->errors, "error: cannot read %s: %s\n", path,
                       errno == ENODEV ? "not a regular file" : strerror(errno));
        return NVJITLINK_ERROR_INVALID_INPUT;
    }
    const nvJitLinkResult result = hd_jitlink_add(link, type, file, path);
    hd_unmap_file(file);
    return result;
}

static heddle_status complete(hd_jitlink *link, hd_text *log)
{
    /* Unlike cuLink, this may have nothing to link. */
    static const char nothing[] = ".version 6.0\n.target sm_50\n.address_size 64\n";
    heddle_status status = CUDA_SUCCESS;
    if (link->inputs.input_count)
        status = hd_ptx_linker_finish(&link->inputs, 0, &link->ptx, log);
    else
        hd_text_puts(&link->ptx, nothing);
    if (!status)
        status = hd_ptx_apply_assembly_options(&link->assembly, &link->ptx, log);
    if (!status)
        status = hd_ptx_write_cubin(link->ptx.data, link->inputs.architecture, &link->cubin, log);
    return status;
}

static void forget_results(hd_jitlink *link)
{
    hd_text_free(&link->ptx);
    hd_text_free(&link->cubin);
}

nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle link)
{
    REQUIRE_USABLE(link);
    hd_text log = {0};
    forget_results(link);
    const heddle_status status = complete(link, &log);
    if (status)
        forget_results(link);
    if (status || link->is_verbose)
        hd_text_puts(status ? &link->errors : &link->information, hd_text_string(&log));
    hd_text_free(&log);
    /* NVIDIA's library gives this for an undefined name too. */
    return status ? NVJITLINK_ERROR_INTERNAL : NVJITLINK_SUCCESS;
}

/* These set `bytes` to what a pair of entry points gives. */

static nvJitLinkResult find_cubin(hd_jitlink *link, hd_bytes *bytes)
{
    *bytes = hd_bytes_of(&link->cubin);
    return bytes->size ? NVJITLINK_SUCCESS : refuse(link, "the link is not complete");
}

static hd_bytes string_of(const hd_text *text)
{
    return (hd_bytes){(const uint8_t *)text->data, text->length ? text->length + 1 : 0};
}

static nvJitLinkResult find_ptx(hd_jitlink *link, hd_bytes *bytes)
{
    *bytes = string_of(&link->ptx);
    if (!link->gives_ptx)
        return refuse(link, "the linked PTX needs the options -lto and -ptx");
    return bytes->size ? NVJITLINK_SUCCESS : refuse(link, "the link is not complete");
}

static nvJitLinkResult find_lto_ir(hd_jitlink *link, hd_bytes *bytes)
{
    *bytes = (hd_bytes){0};
    return refuse(link, "Heddle does not make LTO IR");
}

static nvJitLinkResult find_errors(hd_jitlink *link, hd_bytes *bytes)
{
    *bytes = string_of(&link->errors);
    return NVJITLINK_SUCCESS;
}

static nvJitLinkResult find_information(hd_jitlink *link, hd_bytes *bytes)
{
    *bytes = string_of(&link->information);
    return NVJITLINK_SUCCESS;
}

typedef nvJitLinkResult finder(hd_jitlink *link, hd_bytes *bytes);

static nvJitLinkResult get_size(hd_jitlink *link, finder *find, size_t *size)
{
    REQUIRE(link && size);
    hd_bytes bytes;
    const nvJitLinkResult result = find(link, &bytes);
    *size = result ? 0 : bytes.size;
    return result;
}

static nvJitLinkResult get(hd_jitlink *link, finder *find, void *copy)
{
    REQUIRE(link);
    hd_bytes bytes;
    const nvJitLinkResult result = find(link, &bytes);
    if (result || !bytes.size)
        return result;
    REQUIRE(copy);
    memcpy(copy, bytes.data, bytes.size);
    return NVJITLINK_SUCCESS;
}

/* NVIDIA's header calls each by a name that ends in the toolkit's version. The version script of
 * each library keeps those of its own major version. */
#define ALIAS(name, version)                                         \
    extern __typeof__(nvJitLink##name) __nvJitLink##name##_##version \
        __attribute__((alias("nvJitLink" #name)))
#define ALIASES_OF_MAJOR(name, major) \
    ALIAS(name, major##_0);           \
    ALIAS(name, major##_1);           \
    ALIAS(name, major##_2);           \
    ALIAS(name, major##_3);           \
    ALIAS(name, major##_4);           \
    ALIAS(name, major##_5);           \
    ALIAS(name, major##_6);           \
    ALIAS(name, major##_7);           \
    ALIAS(name, major##_8);           \
    ALIAS(name, major##_9)
#define ALIASES(name)           \
    ALIASES_OF_MAJOR(name, 12); \
    ALIASES_OF_MAJOR(name, 13)

#define DEFINE_GETTERS(what, find, pointer)                                      \
    nvJitLinkResult nvJitLinkGet##what##Size(nvJitLinkHandle link, size_t *size) \
    {                                                                            \
        return get_size(link, find, size);                                       \
    }                                                                            \
    nvJitLinkResult nvJitLinkGet##what(nvJitLinkHandle link, pointer copy)       \
    {                                                                            \
        return get(link, find, copy);                                            \
    }                                                                            \
    ALIASES(Get##what##Size);                                                    \
    ALIASES(Get##what)

DEFINE_GETTERS(LinkedCubin, find_cubin, void *);
DEFINE_GETTERS(LinkedPtx, find_ptx, char *);
DEFINE_GETTERS(LinkedLTOIR, find_lto_ir, void *);
DEFINE_GETTERS(ErrorLog, find_errors, char *);
DEFINE_GETTERS(InfoLog, find_information, char *);
ALIASES(Create);
ALIASES(Destroy);
ALIASES(AddData);
ALIASES(AddFile);
ALIASES(Complete);
