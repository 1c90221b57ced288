#include "core/program/program.h"

#include "core/base/device.h"
#include "core/program/native.h"
#include "image/elf.h"
#include "ptx/limits.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

/* Zeros after a file, so that a reader of a truncated header stays inside the buffer. */
enum { FILE_PADDING = 64 };

static void destroy(hd_object *object)
{
    hd_program *program = (hd_program *)object;
    if (program->ptx)
        hd_ptx_free(program->ptx);
    if (program->native)
        hd_native_close(program->native);
    free(program);
}

static CUresult finish(hd_program *program, CUresult status, hd_program **finished, hd_text *log)
{
    static const hd_object_type program_type = {.destroy = destroy};
    hd_object_init(&program->object, &program_type, NULL);
    uint64_t constants = 0;
    if (!status) {
        const hd_ptx_contents *contents = program->contents =
            program->ptx ? hd_ptx_describe(program->ptx) : hd_native_describe(program->native);
        for (uint32_t i = 0; i < contents->variable_count; i++)
            if (contents->variables[i].storage == HD_PTX_CONSTANT)
                constants += HD_MIN(contents->variables[i].size, UINT32_MAX);
    }
    if (constants > HD_MAX_CONSTANT_BYTES) {
        hd_text_printf(log, "the module has %" PRIu64 " bytes of constants, and the limit is %d\n",
                       constants, HD_MAX_CONSTANT_BYTES);
        status = CUDA_ERROR_INVALID_PTX;
    }
    program->constant_bytes = (uint32_t)constants;
    if (status)
        destroy(&program->object);
    else
        *finished = program;
    return status;
}

CUresult hd_program_from_image(const void *image, size_t size, const hd_ptx_load_options *options,
                               hd_program **loaded, hd_text *log)
{
    hd_assert_unlocked();
    hd_program *program = hd_calloc(1, sizeof *program);
    if (!program)
        return CUDA_ERROR_OUT_OF_MEMORY;
    return finish(program, (CUresult)hd_ptx_load(image, size, options, &program->ptx, log), loaded,
                  log);
}

CUresult hd_program_read_file(const char *path, hd_text *image, hd_text *log)
{
    hd_assert_unlocked();
    static const char zeros[FILE_PADDING];
    struct stat file;
    if (stat(path, &file) == 0 && (file.st_size > HD_PTX_MAX_TEXT_BYTES || S_ISCHR(file.st_mode))) {
        hd_text_printf(log, "%s is not a file of at most %d MiB\n", path,
                       HD_PTX_MAX_TEXT_BYTES >> 20);
        return CUDA_ERROR_INVALID_IMAGE;
    }
    bool read = hd_text_read_file(image, path);
    int error = errno;
    hd_text_append(image, zeros, sizeof zeros);
    if (image->failed || (!read && error == ENOMEM))
        return CUDA_ERROR_OUT_OF_MEMORY;
    image->length -= sizeof zeros;
    if (read)
        return CUDA_SUCCESS;
    hd_text_printf(log, "cannot read %s: %s\n", path, strerror(error));
    return CUDA_ERROR_FILE_NOT_FOUND;
}

static CUresult open_native(const char *path, hd_program **loaded, hd_text *log)
{
    hd_program *program = hd_calloc(1, sizeof *program);
    return program
               ? finish(program, (CUresult)hd_native_open(path, &program->native, log), loaded, log)
               : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult from_file(const char *path, const hd_ptx_load_options *options,
                          hd_program **program, hd_text *log)
{
    hd_text image = {0};
    CUresult status = hd_program_read_file(path, &image, log);
    if (!status)
        status = hd_elf_is_host_library(hd_bytes_of(&image))
                     ? open_native(path, program, log)
                     : hd_program_from_image(image.data, image.length, options, program, log);
    hd_text_free(&image);
    return status;
}

CUresult hd_program_load(const hd_load_request *request, uint32_t architecture,
                         hd_program **program, hd_text *log)
{
    /* A caller that loads an image itself may free it next, and is owed every error now. Other back
     * ends read a module's whole text, and were promised it for as long as they have the module. */
    hd_ptx_load_options options = {.architecture = architecture,
                                   .asked_architecture = request->architecture,
                                   .max_registers = request->max_registers,
                                   .lazily = request->is_registered && !request->path &&
                                             !strcmp(hd_settings_get()->driver, "cpu")};
    uint32_t depth = hd_lock_suspend();
    CUresult status = request->path
                          ? from_file(request->path, &options, program, log)
                          : hd_program_from_image(request->image, SIZE_MAX, &options, program, log);
    hd_lock_resume(depth);
    return status;
}

CUresult hd_program_extend(const hd_program *base, const char *more, hd_program **program,
                           hd_text *log)
{
    if (!base->ptx)
        return CUDA_ERROR_INVALID_PTX;
    hd_text text = {0};
    uint32_t depth = hd_lock_suspend();
    CUresult status = (CUresult)hd_ptx_append_text(base->ptx, &text, log);
    hd_text_printf(&text, "\n%s", more);
    if (!status)
        status = text.failed
                     ? CUDA_ERROR_OUT_OF_MEMORY
                     : hd_program_from_image(
                           text.data, SIZE_MAX,
                           &(hd_ptx_load_options){.architecture = HD_SM_ANY_DEVICE}, program, log);
    hd_text_free(&text);
    hd_lock_resume(depth);
    return status;
}

const hd_ptx_kernel *hd_program_kernel(const hd_program *program, const char *name)
{
    if (program->ptx)
        return hd_ptx_find_kernel(program->ptx, name);
    for (uint32_t i = 0; i < program->contents->kernel_count; i++)
        if (!strcmp(program->contents->kernels[i].name, name))
            return &program->contents->kernels[i];
    return NULL;
}

CUresult hd_program_complete_kernel(const hd_program *program, const hd_ptx_kernel *kernel)
{
    if (!program->ptx || hd_ptx_kernel_is_complete(program->ptx, kernel))
        return CUDA_SUCCESS;
    hd_text log = {0};
    uint32_t depth = hd_lock_suspend();
    CUresult status = (CUresult)hd_ptx_complete_kernel(program->ptx, kernel, &log);
    if (status)
        hd_log(HD_LOG_ERROR, "%s", hd_text_string(&log));
    hd_text_free(&log);
    hd_lock_resume(depth);
    return status;
}
