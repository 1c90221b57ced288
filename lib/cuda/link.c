/* cuLink. */
#include "cuda/entry.h"

#include "cuda/options.h"
#include "image/fatbin.h"
#include "ptx/linker.h"
#include "util/alloc.h"

#include <string.h>

typedef struct hd_linker {
    hd_object object;
    hd_jit_options options;
    pthread_mutex_t lock; /* guards the rest, since linking runs without the core's lock */
    hd_ptx_linker inputs;
    hd_text cubin;
} hd_linker;

static void destroy(hd_object *object)
{
    hd_linker *linker = (hd_linker *)object;
    hd_ptx_linker_free(&linker->inputs);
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

static CUresult add_input(hd_ptx_linker *inputs, CUjitInputType type, hd_bytes input,
                          uint32_t max_registers, hd_text *log)
{
    if (type == CU_JIT_INPUT_NVVM)
        return hd_unsupported("linking NVVM IR");
    if (type == CU_JIT_INPUT_PTX && hd_image_kind_of(input) == HD_IMAGE_TEXT)
        input.size = strnlen((const char *)input.data, input.size);
    const hd_ptx_input_kind kind = type == CU_JIT_INPUT_OBJECT    ? HD_PTX_INPUT_OBJECT
                                   : type == CU_JIT_INPUT_LIBRARY ? HD_PTX_INPUT_LIBRARY
                                                                  : HD_PTX_INPUT_IMAGE;
    const size_t before = inputs->input_count;
    HD_TRY((CUresult)hd_ptx_linker_add(inputs, kind, input, max_registers, log));
    if (kind != HD_PTX_INPUT_OBJECT || inputs->input_count > before)
        return CUDA_SUCCESS;
    hd_text_puts(log, "the object holds no device code\n");
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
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
    if (type == CU_JIT_INPUT_LIBRARY && hd_ptx_names_device_runtime(name))
        return CUDA_SUCCESS;
    hd_text log = {0}, file = {0};
    uint32_t depth = begin_work(linker);
    CUresult status = data ? CUDA_SUCCESS : hd_program_read_file(name, &file, &log);
    if (!status) {
        const hd_bytes input = data ? (hd_bytes){data, size} : hd_bytes_of(&file);
        status = add_input(&linker->inputs, type, input, options.request.max_registers, &log);
        if (status && name && *name)
            hd_text_printf(&log, "in %s\n", name);
    }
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
                           .inputs.architecture = read.request.architecture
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
    hd_text_free(&linker->cubin);
    if (!linker->inputs.input_count) {
        hd_text_puts(log, "there is nothing to link\n");
        return CUDA_ERROR_INVALID_VALUE;
    }
    hd_text ptx = {0};
    heddle_status status =
        hd_ptx_linker_finish(&linker->inputs, linker->options.request.max_registers, &ptx, log);
    if (!status)
        status = hd_ptx_write_cubin(ptx.data, linker->inputs.architecture, &linker->cubin, log);
    hd_text_free(&ptx);
    return (CUresult)status;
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
