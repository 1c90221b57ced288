/* Programs (parsed PTX), the modules that place one in a context, and their functions. */
#ifndef HD_CORE_MODULE_H
#define HD_CORE_MODULE_H

#include "core/memory.h"
#include "ptx/ptx.h"
#include "util/map.h"

typedef struct heddle_module hd_module;

/* Immutable, and shared by a library's modules. */
typedef struct hd_program {
    hd_object object;
    hd_ptx_module *ptx;              /* null for a native module */
    struct hd_native_module *native; /* null for PTX */
    const hd_ptx_contents *contents;
    uint32_t constant_bytes;
    uint32_t max_registers; /* from a load option, or 0 */
} hd_program;

typedef struct hd_function {
    hd_object object; /* opened when it is first looked up; references keep the module too */
    hd_module *module;
    const hd_ptx_kernel *kernel;
    struct hd_kernel *library_kernel; /* whose attributes it follows, or null */
    void *backend_kernel;
    bool prepared;                   /* backend_kernel is set */
    uint32_t registers;              /* 0 until first needed */
    int32_t max_dynamic_shared;      /* -1: not set */
    int32_t carveout;                /* -1: not set */
    struct hd_legacy_launch *legacy; /* what cuParamSet and its kin have stored */
} hd_function;

/* A name that a module defines. */
typedef struct hd_symbol {
    const hd_ptx_variable *variable; /* null for a function */
    const hd_ptx_kernel *kernel;     /* null unless it is a kernel */
    uint64_t address;                /* of a variable, or a function's handle */
    hd_allocation *storage;
    hd_function *function; /* a kernel's, once it has been looked up */
} hd_symbol;

struct heddle_module {
    hd_object object;
    hd_program *program;
    struct hd_library *library; /* that it was made for, or null */
    hd_symbol *symbols;
    uint32_t symbol_count;
    hd_map symbols_by_name; /* fixed once loaded */
    const heddle_driver *driver;
    heddle_module_info info;
    void *backend_module;
    bool backend_loaded;
    pthread_mutex_t prepare_lock; /* held around get_kernel, never with the core's lock */
};

extern const hd_object_type hd_module_type, hd_function_type;

/* Null if the module does not define it. Needs no lock. */
hd_symbol *hd_module_symbol(const hd_module *module, const char *name);

CUresult hd_module_function(hd_module *module, const char *name, hd_function **function);

/* Accepts a CUfunction of `context`, or a CUkernel, whose library it loads there. May unlock. */
CUresult hd_function_find(hd_context *context, const void *handle, hd_function **function);

#endif
