#include "ptx/linker.h"

#include "image/fatbin.h"
#include "ptx/ptx.h"
#include "util/alloc.h"

#include <cuda.h>

/* Parses it now, so that an error names a line of this input and not of the linked whole. */
static heddle_status add_image(hd_ptx_linker *linker, hd_bytes image, uint32_t max_registers,
                               hd_text *log)
{
    hd_text ptx = {0};
    char **inputs = hd_realloc((void *)linker->inputs, (linker->input_count + 1) * sizeof *inputs);
    if (!inputs)
        return CUDA_ERROR_OUT_OF_MEMORY;
    linker->inputs = inputs;
    heddle_status status = hd_ptx_extract(image.data, image.size, linker->architecture, &ptx, log);
    if (!status && hd_ptx_is_device_runtime(hd_text_string(&ptx))) {
        hd_text_free(&ptx);
        return CUDA_SUCCESS;
    }
    if (!status)
        status = ptx.failed ? CUDA_ERROR_OUT_OF_MEMORY
                            : hd_ptx_check_link_input(hd_text_string(&ptx), ptx.length, log);
    if (!status)
        status = hd_ptx_limit_registers(&ptx, max_registers, log);
    if (status)
        hd_text_free(&ptx);
    else
        inputs[linker->input_count++] = ptx.data;
    return status;
}

heddle_status hd_ptx_linker_add(hd_ptx_linker *linker, hd_ptx_input_kind kind, hd_bytes input,
                                uint32_t max_registers, hd_text *log)
{
    if (kind == HD_PTX_INPUT_IMAGE)
        return add_image(linker, input, max_registers, log);
    for (hd_bytes found; hd_fatbin_find_start(&input, &found);) {
        heddle_status status = add_image(linker, found, max_registers, log);
        /* Members with no PTX for the device are left out, as those that are not needed would be.
         */
        if (kind == HD_PTX_INPUT_LIBRARY && status == CUDA_ERROR_NO_BINARY_FOR_GPU)
            status = hd_ptx_list_definitions(found.data, found.size, &linker->absent, log);
        if (status)
            return status;
    }
    linker->has_library |= kind == HD_PTX_INPUT_LIBRARY;
    return CUDA_SUCCESS;
}

heddle_status hd_ptx_linker_finish(const hd_ptx_linker *linker, uint32_t max_registers,
                                   hd_text *ptx, hd_text *log)
{
    heddle_status status =
        hd_ptx_link_beside((const char *const *)linker->inputs, linker->input_count,
                           hd_text_string(&linker->absent), ptx, log);
    if (!status && ptx->failed)
        status = CUDA_ERROR_OUT_OF_MEMORY;
    /* A GPU's linker would take only the members that are needed, and those without PTX too. So
     * with a library, a kernel that lacks something fails alone, when it is launched. */
    if (!status && !linker->has_library)
        status = hd_ptx_check_resolved(ptx->data, ptx->length, log);
    if (!status)
        status = hd_ptx_limit_registers(ptx, max_registers, log);
    if (!status)
        hd_text_printf(log, "linked %zu inputs into %zu bytes of PTX\n", linker->input_count,
                       ptx->length);
    return status;
}

void hd_ptx_linker_free(hd_ptx_linker *linker)
{
    for (size_t i = 0; i < linker->input_count; i++)
        free(linker->inputs[i]);
    free((void *)linker->inputs);
    hd_text_free(&linker->absent);
}

bool hd_ptx_names_device_runtime(const char *name)
{
    return name && strstr(name, "cudadevrt");
}
