/* Making a module of an image, and the work that an index puts off. */
#include "ptx/choice.h"
#include "ptx/extract.h"
#include "ptx/hollow.h"
#include "ptx/parse/entry.h"
#include "util/alloc.h"

#include <cuda.h>
#include <stdlib.h>

/* Below this, parsing everything takes a few milliseconds, and finds every error at once. */
enum { SMALLEST_SLICED = 1 << 20 };

heddle_status hd_ptx_index(const char *text, size_t length, hd_ptx_module **module, hd_text *log)
{
    heddle_status status = hd_ptx_parse_index(text, length, module);
    /* A whole parse also says which of several errors is the first. */
    return status ? hd_ptx_parse(text, length, module, log) : CUDA_SUCCESS;
}

/* Such an index has its kernels from a whole parse, which is not kept for long. */
static bool is_small_and_packed(const hd_ptx_module *index)
{
    return index->unpacked && index->contents.length < SMALLEST_SLICED;
}

/* Makes the index's text one that can be dropped. */
static heddle_status hand_over_text(hd_ptx_module *index, hd_ptx_found_text *source, hd_text *log)
{
    if (!(index->unpacked = hd_ptx_unpacked_new(&source->packed, &source->storage))) {
        hd_text_puts(log, "error: out of memory while parsing PTX\n");
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    index->contents.text = NULL;
    heddle_status status = is_small_and_packed(index)
                               ? hd_ptx_unpacked_parse(index->unpacked, index->contents.length,
                                                       &(hd_ptx_module *){NULL}, log)
                               : CUDA_SUCCESS;
    hd_ptx_unpacked_release(index->unpacked);
    return status;
}

/* The module takes the source's storage if it needs that. */
static heddle_status read_source(hd_ptx_found_text *source, bool lazily, hd_ptx_module **module,
                                 hd_text *log)
{
    heddle_status status;
    if (lazily && (source->packed.kind || source->length >= SMALLEST_SLICED))
        status = hd_ptx_index(source->text, source->length, module, log);
    else if (!(status = hd_ptx_own_source(source, log)))
        status = hd_ptx_parse_in_place(source->text, source->length, module, log);
    if (status || (*module)->contents.text != source->storage.data)
        return status;
    if (!(*module)->is_index || !source->packed.kind) {
        (*module)->own_text = source->storage.data;
        source->storage = (hd_text){0};
    } else if ((status = hand_over_text(*module, source, log))) {
        hd_ptx_free(*module);
        *module = NULL;
    }
    return status;
}

/* Leaves the name and line, which other threads may be reading. */
static void describe_as(const hd_ptx_kernel *kernel, const hd_ptx_kernel *model)
{
    const size_t kept = offsetof(hd_ptx_kernel, parameters);
    memcpy((char *)kernel + kept, (const char *)model + kept, sizeof *model - kept);
}

static void replace(const hd_ptx_kernel *kernel, const hd_ptx_kernel *replacement)
{
    describe_as(kernel, replacement);
    ((hd_ptx_kernel *)kernel)->replacement = replacement->name;
}

/* An index does this for each kernel as that is completed. */
static heddle_status find_hollow_kernels(hd_ptx_module *module, hd_bytes entries, uint32_t device,
                                         hd_text *log)
{
    const hd_ptx_contents *contents = &module->contents;
    hd_ptx_machine_code code = {.entry = hd_ptx_choose_machine_code(entries, device)};
    if (code.entry.target.architecture == contents->target &&
        code.entry.target.reach == contents->target_reach)
        code.entry.kind = 0;
    if (module->is_index) {
        module->machine_code = code.entry;
        return CUDA_SUCCESS;
    }
    heddle_status status = CUDA_SUCCESS;
    for (uint32_t i = 0; i < contents->kernel_count && !status; i++) {
        hd_ptx_kernel *kernel = (hd_ptx_kernel *)&contents->kernels[i];
        const hd_ptx_function *function = hd_ptx_function_of(module, kernel);
        const hd_ptx_kernel *replacement = hd_ptx_find_replacement(module, function);
        if (replacement)
            replace(kernel, replacement);
        else
            status = hd_ptx_lacks_body(function, &code, &kernel->lacks_body, log);
    }
    hd_text_free(&code.storage);
    return status;
}

heddle_status hd_ptx_load(const void *image, size_t size, const hd_ptx_load_options *options,
                          hd_ptx_module **module, hd_text *log)
{
    hd_ptx_found_text source;
    heddle_status status =
        hd_ptx_find_source((hd_bytes){image, size}, options->architecture, &source, log);
    if (!status && options->asked_architecture &&
        hd_image_kind_of((hd_bytes){image, size}) == HD_IMAGE_TEXT &&
        (status = hd_ptx_check_device(source.text, source.length, options->asked_architecture,
                                      NULL)) == CUDA_ERROR_NO_BINARY_FOR_GPU) {
        status = HD_PTX_TEXT_FOR_OTHER_DEVICE;
        hd_text_printf(log,
                       "error: the PTX's .target does not suit CU_JIT_TARGET, which is sm_%u\n",
                       options->asked_architecture);
    }
    if (!status)
        status = hd_ptx_limit_source(&source, options->max_registers, log);
    if (!status)
        status = read_source(&source, options->lazily, module, log);
    if (!status &&
        (status = find_hollow_kernels(*module, source.entries, options->architecture, log))) {
        hd_ptx_free(*module);
        *module = NULL;
    }
    if (status == CUDA_ERROR_INVALID_PTX)
        hd_ptx_suggest_newer(source.entries, options->architecture, log);
    hd_text_free(&source.storage);
    return status;
}

bool hd_ptx_is_index(const hd_ptx_module *module)
{
    return module->is_index;
}

/* Callers see a module as constant, since what changes under its lock is only ever filled in. */
static hd_ptx_module *lock(const hd_ptx_module *module)
{
    hd_ptx_module *locked = (hd_ptx_module *)module;
    pthread_mutex_lock(&locked->lock);
    return locked;
}

static void unlock(const hd_ptx_module *module)
{
    pthread_mutex_unlock((pthread_mutex_t *)&module->lock);
}

void hd_ptx_copy_text(hd_ptx_module *module)
{
    hd_ptx_contents *contents = &lock(module)->contents;
    module->machine_code = (hd_fatbin_entry){0};
    if (module->unpacked) {
        hd_ptx_unpacked_leave_image(module->unpacked);
    } else if (!module->own_text && contents->text) {
        module->own_text = hd_malloc(contents->length + 1);
        contents->text = module->own_text
                             ? memcpy(module->own_text, contents->text, contents->length + 1)
                             : NULL;
    }
    unlock(module);
}

/* On success, the module is locked and the text stays until close_text. */
static heddle_status open_text(const hd_ptx_module *module, const char **text, hd_text *log)
{
    heddle_status status = CUDA_SUCCESS;
    if (lock(module)->unpacked) {
        status = hd_ptx_unpacked_hold(module->unpacked, text, log);
    } else if (!(*text = module->contents.text)) {
        hd_text_puts(log, "error: out of memory while keeping the PTX of an unloaded library\n");
        status = CUDA_ERROR_OUT_OF_MEMORY;
    }
    if (status)
        unlock(module);
    return status;
}

static void close_text(const hd_ptx_module *module)
{
    if (module->unpacked)
        hd_ptx_unpacked_release(module->unpacked);
    unlock(module);
}

heddle_status hd_ptx_append_text(const hd_ptx_module *module, hd_text *out, hd_text *log)
{
    const char *text;
    const heddle_status status = open_text(module, &text, log);
    if (status)
        return status;
    hd_text_append(out, text, module->contents.length);
    close_text(module);
    return out->failed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

static heddle_status parse_bodies(hd_ptx_module *index, const char *text, const char *kernel,
                                  hd_ptx_module **parsed, hd_text *log)
{
    if (is_small_and_packed(index))
        return hd_ptx_unpacked_parse(index->unpacked, index->contents.length, parsed, log);
    heddle_status status = hd_ptx_parse_kernel(index, text, kernel, parsed, log);
    if (status != CUDA_ERROR_NOT_SUPPORTED)
        return status;
    status = index->whole ? CUDA_SUCCESS
                          : hd_ptx_parse(text, index->contents.length, &index->whole, log);
    *parsed = index->whole;
    return status;
}

heddle_status hd_ptx_open_kernel(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                                 const hd_ptx_module **parsed, hd_text *log)
{
    *parsed = module;
    if (!module->is_index)
        return CUDA_SUCCESS;
    const char *text;
    hd_ptx_module *bodies = NULL;
    heddle_status status = open_text(module, &text, log);
    if (!status &&
        (status = parse_bodies((hd_ptx_module *)module, text, kernel->name, &bodies, log)))
        close_text(module);
    *parsed = bodies;
    return status;
}

void hd_ptx_close_kernel(const hd_ptx_module *module, const hd_ptx_module *parsed)
{
    if (!module->is_index)
        return;
    if (parsed != module->whole && !is_small_and_packed(module))
        hd_ptx_free((hd_ptx_module *)parsed);
    close_text(module);
}

bool hd_ptx_kernel_is_complete(const hd_ptx_module *module, const hd_ptx_kernel *kernel)
{
    return !module->is_index || !hd_ptx_function_of(module, kernel)->is_unread;
}

static void mark_complete(const hd_ptx_module *index, const hd_ptx_kernel *kernel)
{
    ((hd_ptx_function *)hd_ptx_function_of(index, kernel))->is_unread = false;
}

static heddle_status copy_description(hd_ptx_module *index, const hd_ptx_kernel *kernel,
                                      const hd_ptx_function *parsed, hd_text *log)
{
    hd_ptx_kernel complete = parsed->kernel;
    hd_ptx_machine_code code = {.entry = index->machine_code};
    const heddle_status status = hd_ptx_lacks_body(parsed, &code, &complete.lacks_body, log);
    hd_text_free(&code.storage);
    if (status)
        return status;
    size_t bytes = complete.parameter_count * sizeof *complete.parameters;
    void *parameters = hd_arena_alloc(&index->arena, 1, bytes);
    if (!parameters) {
        hd_text_puts(log, "error: out of memory while parsing PTX\n");
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    complete.parameters = memcpy(parameters, complete.parameters, bytes);
    describe_as(kernel, &complete);
    mark_complete(index, kernel);
    return CUDA_SUCCESS;
}

/* Another thread may complete the kernel whenever the index is unlocked. */
heddle_status hd_ptx_complete_kernel(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                                     hd_text *log)
{
    if (hd_ptx_kernel_is_complete(module, kernel))
        return CUDA_SUCCESS;
    const hd_ptx_module *parsed;
    heddle_status status = hd_ptx_open_kernel(module, kernel, &parsed, log);
    if (status)
        return status;
    const hd_ptx_function *function = hd_ptx_function_of(parsed, kernel);
    const hd_ptx_kernel *replacement = hd_ptx_find_replacement(module, function);
    if (!replacement && !hd_ptx_kernel_is_complete(module, kernel))
        status = copy_description((hd_ptx_module *)module, kernel, function, log);
    hd_ptx_close_kernel(module, parsed);
    if (!replacement || (status = hd_ptx_complete_kernel(module, replacement, log)))
        return status;
    if (!hd_ptx_kernel_is_complete(lock(module), kernel)) {
        replace(kernel, replacement);
        mark_complete(module, kernel);
    }
    unlock(module);
    return CUDA_SUCCESS;
}

bool hd_ptx_fingerprint(const hd_ptx_module *module, const hd_ptx_kernel *kernel, hd_digest *digest)
{
    if (!module->is_digested) {
        const char *text;
        if (open_text(module, &text, NULL))
            return false;
        hd_ptx_module *locked = (hd_ptx_module *)module;
        /* A slice may know less of where its lines were inlined. */
        if (!module->is_digested)
            locked->text_digest =
                hd_digest_of(text, module->contents.length, (hd_digest){.low = module->is_index});
        locked->is_digested = true;
        close_text(module);
    }
    *digest = hd_digest_of(kernel->name, strlen(kernel->name), module->text_digest);
    return true;
}
