/* cuLink. */
#include "cuda/entry.h"

#include "cuda/options.h"
#include "image/fatbin.h"
#include "util/alloc.h"

#include <string.h>

typedef struct hd_linker {
    hd_object object;
    hd_jit_options options;
    uint32_t architecture;
    pthread_mutex_t lock; /* guards the rest, since linking runs without the core's lock */
    char **inputs;
    size_t input_count;
    bool has_library;
    hd_text absent; /* what the members that were left out define */
    hd_text output, cubin;
} hd_linker;

static void destroy(hd_object *object)
{
    hd_linker *linker = (hd_linker *)object;
    for (size_t i = 0; i < linker->input_count; i++)
        free(linker->inputs[i]);
    free((void *)linker->inputs);
    hd_text_free(&linker->absent);
    hd_text_free(&linker->output);
    hd_text_free(&linker->cubin);
    free(linker);
}

static const hd_object_type hd_linker_type = {.destroy = destroy};

static uint32_t begin_work(hd_linker *linker)
{
    hd_object_retain(&linker->object);
    uint32_t depth = hd_lock_suspend();
    pthread_mutex_lock(&linker->lock);
    return depth;
}

static CUresult end_work(hd_linker *linker, uint32_t depth, CUresult status, hd_text *log)
{
    status = hd_jit_options_report(&linker->options, status, log);
    pthread_mutex_unlock(&linker->lock);
    hd_lock_resume(depth);
    hd_object_release(&linker->object);
    return status;
}

/* Parses it now, so that an error names a line of this input and not of the linked whole. */
static CUresult add_image(hd_linker *linker, const void *image, size_t size, hd_text *log)
{
    hd_text ptx = {0};
    char **inputs = hd_realloc((void *)linker->inputs, (linker->input_count + 1) * sizeof *inputs);
    if (!inputs)
        return CUDA_ERROR_OUT_OF_MEMORY;
    linker->inputs = inputs;
    heddle_status status = hd_ptx_extract(image, size, linker->architecture, &ptx, log);
    if (!status && hd_ptx_is_device_runtime(hd_text_string(&ptx))) {
        hd_text_free(&ptx);
        return CUDA_SUCCESS;
    }
    if (!status)
        status = ptx.failed ? CUDA_ERROR_OUT_OF_MEMORY
                            : hd_ptx_check_link_input(hd_text_string(&ptx), ptx.length, log);
    if (status) {
        hd_text_free(&ptx);
        return (CUresult)status;
    }
    inputs[linker->input_count++] = ptx.data;
    return CUDA_SUCCESS;
}

/* A library's members that have no PTX for the device are left out, as members that are not needed
 * would be. */
static CUresult add_embedded(hd_linker *linker, const void *data, size_t size, bool is_library,
                             hd_text *log)
{
    size_t before = linker->input_count;
    for (hd_bytes rest = {data, size}, found; hd_fatbin_find_start(&rest, &found);) {
        CUresult status = add_image(linker, found.data, found.size, log);
        if (is_library && status == CUDA_ERROR_NO_BINARY_FOR_GPU)
            status =
                (CUresult)hd_ptx_list_definitions(found.data, found.size, &linker->absent, log);
        HD_TRY(status);
    }
    linker->has_library |= is_library;
    if (is_library || linker->input_count > before)
        return CUDA_SUCCESS;
    hd_text_puts(log, "the object holds no device code\n");
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static CUresult add_input(hd_linker *linker, CUjitInputType type, const void *data, size_t size,
                          const char *name, hd_text *log)
{
    CUresult status;
    if (type == CU_JIT_INPUT_NVVM)
        return hd_unsupported("linking NVVM IR");
    if (type == CU_JIT_INPUT_PTX && hd_image_kind_of((hd_bytes){data, size}) == HD_IMAGE_TEXT)
        size = strnlen(data, size);
    if (type == CU_JIT_INPUT_OBJECT || type == CU_JIT_INPUT_LIBRARY)
        status = add_embedded(linker, data, size, type == CU_JIT_INPUT_LIBRARY, log);
    else
        status = add_image(linker, data, size, log);
    if (status && name && *name)
        hd_text_printf(log, "in %s\n", name);
    return status;
}

static CUresult limit_input(char **input, uint32_t max_registers, hd_text *log)
{
    if (!max_registers)
        return CUDA_SUCCESS;
    hd_text ptx = {0};
    hd_text_puts(&ptx, *input);
    CUresult status = ptx.failed ? CUDA_ERROR_OUT_OF_MEMORY
                                 : (CUresult)hd_ptx_limit_registers(&ptx, max_registers, log);
    if (status) {
        hd_text_free(&ptx);
        return status;
    }
    free(*input);
    *input = ptx.data;
    return CUDA_SUCCESS;
}

static CUresult add(CUlinkState handle, CUjitInputType type, const void *data, size_t size,
                    const char *name, unsigned int option_count, const CUjit_option *names,
                    void **values)
{
    HD_ENTER();
    HD_LOOK_UP(linker, linker, handle);
    hd_jit_options options;
    HD_REQUIRE((unsigned int)type < CU_JIT_NUM_INPUT_TYPES && (data ? size != 0 : name != NULL));
    HD_TRY(hd_jit_options_read(&options, option_count, names, values));
    /* Heddle itself supplies what NVIDIA's device runtime defines. */
    if (type == CU_JIT_INPUT_LIBRARY && name && strstr(name, "cudadevrt"))
        return CUDA_SUCCESS;
    hd_text log = {0}, file = {0};
    uint32_t depth = begin_work(linker);
    size_t first_new = linker->input_count;
    CUresult status = data ? CUDA_SUCCESS : hd_program_read_file(name, &file, &log);
    if (!status)
        status =
            add_input(linker, type, data ? data : file.data, data ? size : file.length, name, &log);
    for (size_t i = first_new; !status && i < linker->input_count; i++)
        status = limit_input(&linker->inputs[i], options.request.max_registers, &log);
    hd_text_free(&file);
    return end_work(linker, depth, status, &log);
}

CUresult cuLinkCreate(unsigned int option_count, CUjit_option *options, void **option_values,
                      CUlinkState *linker)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(linker);
    hd_jit_options read;
    HD_TRY(hd_jit_options_read(&read, option_count, options, option_values));
    hd_linker *created = hd_malloc(sizeof *created);
    HD_REQUIRE_OR(created, CUDA_ERROR_OUT_OF_MEMORY);
    *created = (hd_linker){.options = read,
                           .architecture = read.request.architecture
                                               ? read.request.architecture
                                               : context->device->model->architecture,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    hd_object_init(&created->object, &hd_linker_type, NULL);
    HD_TRY(hd_object_open(&created->object));
    *linker = HD_HANDLE(CUlinkState, created);
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState linker, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned int option_count, CUjit_option *options,
                       void **option_values)
{
    HD_REQUIRE(data);
    return add(linker, type, data, size, name, option_count, options, option_values);
}

CUresult cuLinkAddFile(CUlinkState linker, CUjitInputType type, const char *path,
                       unsigned int option_count, CUjit_option *options, void **option_values)
{
    return add(linker, type, NULL, 0, path, option_count, options, option_values);
}

static CUresult link_inputs(hd_linker *linker, hd_text *log)
{
    hd_text *output = &linker->output;
    hd_text_free(output);
    *output = (hd_text){0};
    hd_text_free(&linker->cubin);
    if (!linker->input_count) {
        hd_text_puts(log, "there is nothing to link\n");
        return CUDA_ERROR_INVALID_VALUE;
    }
    HD_TRY((CUresult)hd_ptx_link_beside((const char *const *)linker->inputs, linker->input_count,
                                        hd_text_string(&linker->absent), output, log));
    /* A GPU's linker would take only the members that are needed, and those without PTX too. So
     * with a library, a kernel that lacks something fails alone, when it is launched. */
    if (!linker->has_library)
        HD_TRY((CUresult)hd_ptx_check_resolved(output->data, output->length, log));
    HD_TRY((CUresult)hd_ptx_limit_registers(output, linker->options.request.max_registers, log));
    hd_text_printf(log, "linked %zu inputs into %zu bytes of PTX\n", linker->input_count,
                   output->length);
    return output->failed ? CUDA_ERROR_OUT_OF_MEMORY
                          : (CUresult)hd_ptx_write_cubin(output->data, linker->architecture,
                                                         &linker->cubin, log);
}

CUresult cuLinkComplete(CUlinkState linker, void **image, size_t *size)
{
    HD_ENTER();
    HD_LOOK_UP(linker, found, linker);
    HD_REQUIRE(image);
    hd_text log = {0};
    uint32_t depth = begin_work(found);
    CUresult status = link_inputs(found, &log);
    if (!status)
        *image = found->cubin.data;
    if (!status && size)
        *size = found->cubin.length;
    return end_work(found, depth, status, &log);
}

CUresult cuLinkDestroy(CUlinkState linker)
{
    HD_ENTER();
    HD_LOOK_UP(linker, found, linker);
    hd_object_close(&found->object);
    return CUDA_SUCCESS;
}
