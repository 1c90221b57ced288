/* A library is a program that belongs to no context, and becomes a module in each that uses it. */
#ifndef HD_CORE_PROGRAM_LIBRARY_H
#define HD_CORE_PROGRAM_LIBRARY_H

#include "core/program/module.h"

typedef struct hd_library {
    hd_object object;
    hd_program *programs[HD_MAX_DEVICES]; /* by device; null if it has no code for that one */
    hd_program *first;                    /* answers what does not depend on the device */
    hd_map modules;                       /* by context id */
    hd_map kernels, managed;              /* by name: hd_kernel and hd_allocation */
} hd_library;

typedef struct hd_kernel {
    hd_object object; /* lives as long as its library: retain that instead */
    hd_library *library;
    const hd_ptx_kernel *description;
    uint64_t last_context_id; /* saves looking up last_function on each launch */
    hd_function *last_function;
    hd_function on_device[]; /* its attributes; `kernel` is null where a device lacks it */
} hd_kernel;

typedef struct hd_load_request {
    const char *path; /* or else: */
    const void *image;
    uint32_t max_registers;
    /* Managed variables that are to live at addresses of the host's. */
    const char *const *names;
    void *const *addresses;
    size_t name_count;
    bool addresses_are_preset; /* they hold their values already */
} hd_load_request;

extern const hd_object_type hd_library_type, hd_kernel_type;

/* These two may unlock. */
CUresult hd_program_load(const hd_load_request *request, uint32_t architecture,
                         hd_program **program, hd_text *log);
CUresult hd_library_load(const hd_load_request *request, hd_library **loaded, hd_text *log);

/* These two may unlock, the first time in a context. A null context is the current one. */
CUresult hd_library_module(hd_library *library, hd_context *context, hd_module **module);
CUresult hd_kernel_function(hd_kernel *kernel, hd_context *context, hd_function **function);

CUresult hd_library_kernel(hd_library *library, const char *name, hd_kernel **found);

/* Null unless it has a managed variable of that name. */
hd_allocation *hd_library_managed(const hd_library *library, const char *name);

/* Unloads its module in the context, if it has one. Queued kernels still run. */
void hd_library_drop_module(hd_library *library, const hd_context *context);

void hd_library_forget_module(hd_library *library, const hd_module *module);

#endif
