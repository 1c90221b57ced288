#include "cuda/options.h"

#include "core/driver/runtime.h"
#include "util/log.h"
#include "util/system.h"

#include <string.h>

static void read_size(hd_log_buffer *buffer, void **value)
{
    buffer->capacity = (unsigned int)(uintptr_t)*value;
    buffer->filled = value;
}

CUresult hd_jit_options_read(hd_jit_options *options, unsigned int count, const CUjit_option *names,
                             void **values)
{
    *options = (hd_jit_options){.started_ns = hd_now_ns()};
    hd_load_request *request = &options->request;
    if (count && (!names || !values))
        return CUDA_ERROR_INVALID_VALUE;
    for (unsigned int i = 0; i < count; i++) {
        switch (names[i]) {
        case CU_JIT_MAX_REGISTERS: request->max_registers = (uint32_t)(uintptr_t)values[i]; break;
        /* The higher bits tell sm_90a from sm_90, which are the same device. */
        case CU_JIT_TARGET: request->architecture = (uint16_t)(uintptr_t)values[i]; break;
        case CU_JIT_WALL_TIME: options->wall_time = &values[i]; break;
        case CU_JIT_INFO_LOG_BUFFER: options->information.text = values[i]; break;
        case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: read_size(&options->information, &values[i]); break;
        case CU_JIT_ERROR_LOG_BUFFER: options->errors.text = values[i]; break;
        case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: read_size(&options->errors, &values[i]); break;
        case CU_JIT_GLOBAL_SYMBOL_NAMES: request->names = values[i]; break;
        case CU_JIT_GLOBAL_SYMBOL_ADDRESSES: request->addresses = values[i]; break;
        case CU_JIT_GLOBAL_SYMBOL_COUNT:
            request->name_count = (unsigned int)(uintptr_t)values[i];
            break;
        default:
            if (names[i] == HD_JIT_SYMBOLS_ARE_PRESET)
                request->addresses_are_preset = true;
            else if (names[i] == HD_JIT_IMAGE_IS_REGISTERED)
                request->is_registered = true;
            else if ((unsigned int)names[i] >= CU_JIT_NUM_OPTIONS)
                return CUDA_ERROR_INVALID_VALUE;
        }
    }
    return request->name_count && (!request->names || !request->addresses)
               ? CUDA_ERROR_INVALID_VALUE
               : CUDA_SUCCESS;
}

static bool fill(const hd_log_buffer *buffer, const char *text)
{
    if (!buffer->text || !buffer->capacity)
        return false;
    size_t length = strnlen(text, buffer->capacity - 1);
    memcpy(buffer->text, text, length);
    buffer->text[length] = '\0';
    *buffer->filled = (void *)length;
    return true;
}

CUresult hd_jit_options_report(const hd_jit_options *options, CUresult status, hd_text *log)
{
    const char *text = hd_text_string(log);
    fill(&options->information, status ? "" : text);
    bool delivered = fill(&options->errors, status ? text : "");
    static const char label[] = "error: "; /* which hd_log adds too */
    /* Few programs print the buffer, and this error has a cure that its code does not name. */
    const bool is_for_other_device =
        status == CUDA_ERROR_NO_BINARY_FOR_GPU || status == HD_PTX_TEXT_FOR_OTHER_DEVICE;
    const char *message = text + (strncmp(text, label, strlen(label)) ? 0 : strlen(label));
    /* A library may have hundreds of images, which all fail alike. */
    if (*text && is_for_other_device && options->request.is_registered)
        hd_log_once(HD_LOG_ERROR, "%s", message);
    else if (status && *text && (!delivered || is_for_other_device))
        hd_log(HD_LOG_ERROR, "%s", message);
    if (options->wall_time) {
        float milliseconds = (float)((double)(hd_now_ns() - options->started_ns) / 1e6);
        *options->wall_time = NULL;
        memcpy((void *)options->wall_time, &milliseconds, sizeof milliseconds);
    }
    hd_text_free(log);
    return status == HD_PTX_TEXT_FOR_OTHER_DEVICE ? CUDA_ERROR_INVALID_PTX : status;
}
