/* A program is a module's code before it has a place in any context: PTX, or a native module. */
#ifndef HD_CORE_PROGRAM_PROGRAM_H
#define HD_CORE_PROGRAM_PROGRAM_H

#include "core/base/lock.h"
#include "core/base/object.h"
#include "ptx/ptx.h"

/* Shared by a library's modules. Only its references need the lock. */
typedef struct hd_program {
    hd_object object;
    hd_ptx_module *ptx;              /* null for a native module */
    struct hd_native_module *native; /* null for PTX */
    const hd_ptx_contents *contents;
    uint32_t constant_bytes;
} hd_program;

typedef struct hd_load_request {
    const char *path; /* or else: */
    const void *image;
    uint32_t max_registers;
    uint32_t architecture; /* of CU_JIT_TARGET, or 0 */
    bool is_registered;    /* by a compiler's code, so the image stays until it is unloaded */
    /* Managed variables that are to live at addresses of the host's. */
    const char *const *names;
    void *const *addresses;
    size_t name_count;
    bool addresses_are_preset; /* they hold their values already */
} hd_load_request;

/* Call these two without the lock. `size` is SIZE_MAX where it is not known. */
CUresult hd_program_read_file(const char *path, hd_text *image, hd_text *log);
CUresult hd_program_from_image(const void *image, size_t size, const hd_ptx_load_options *options,
                               hd_program **loaded, hd_text *log);

/* May unlock. */
CUresult hd_program_load(const hd_load_request *request, uint32_t architecture,
                         hd_program **program, hd_text *log);

/* Makes a program of another's PTX, and more that has no header. May unlock. */
CUresult hd_program_extend(const hd_program *base, const char *more, hd_program **program,
                           hd_text *log);

/* Null if it has none of that name. */
const hd_ptx_kernel *hd_program_kernel(const hd_program *program, const char *name);

/* Only a kernel's name may be read before this. Logs why it fails. May unlock, the first time. */
CUresult hd_program_complete_kernel(const hd_program *program, const hd_ptx_kernel *kernel);

#endif
