/* Programs (parsed PTX), the modules that place one in a context, and their functions. */
#ifndef HD_CORE_PROGRAM_MODULE_H
#define HD_CORE_PROGRAM_MODULE_H

#include "core/base/lock.h"
#include "core/memory/memory.h"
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
} hd_program;

typedef struct hd_function {
    hd_object object; /* lives as long as its module: retain that instead */
    hd_module *module;
    const hd_program *program;
    const hd_device *device;
    const hd_ptx_kernel *kernel;
    const struct hd_function *defaults; /* its CUkernel's attributes on this device, or null */
    void *backend_kernel;
    atomic_bool prepared;            /* backend_kernel is set; written under prepare_lock */
    CUresult refusal;                /* why the back end cannot run it; guarded by prepare_lock */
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
    uint64_t reference;              /* the handle that a texture or surface reference holds */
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
    pthread_mutex_t prepare_lock; /* held around get_kernel; taken without the core lock */
    hd_deferred unloading;
};

extern const hd_object_type hd_module_type, hd_function_type;

/* These three need no lock. `size` is SIZE_MAX where it is not known; `max_registers` may be 0. */
CUresult hd_image_read_file(const char *path, hd_text *image, hd_text *log);
CUresult hd_program_from_image(const void *image, size_t size, uint32_t architecture,
                               uint32_t max_registers, hd_program **loaded, hd_text *log);
CUresult hd_program_from_file(const char *path, uint32_t architecture, uint32_t max_registers,
                              hd_program **program, hd_text *log);

/* Gives the program's variables storage in `context`. `library` may be null. May unlock. */
CUresult hd_module_load(hd_context *context, hd_program *program, struct hd_library *library,
                        hd_module **loaded);

/* Listed storage, with a reference for the caller. It is at
 * `address` if that is not null. `context` is null for what all contexts share. */
CUresult hd_variable_place(hd_context *context, const hd_ptx_variable *variable, void *address,
                           hd_allocation **placed);

/* Gives such storage the variable's initial bytes. */
void hd_variable_initialize(hd_allocation *storage, const hd_ptx_variable *variable);

/* heddle_host.symbol_address. Takes the lock if it needs it. */
heddle_status hd_module_symbol_address(hd_module *module, const char *name, uint64_t *address);

/* Null if the module does not define it. Needs no lock. */
hd_symbol *hd_module_symbol(const hd_module *module, const char *name);

CUresult hd_module_function(hd_module *module, const char *name, hd_function **found);

/* Accepts a CUfunction of `context`, or a CUkernel, whose library it loads there. A null context
 * means any for the first, and the current one for the second. May unlock. */
CUresult hd_function_find(hd_context *context, const void *handle, hd_function **function);

/* These may unlock, the first time. The first has the back end lower the kernel; the second
 * estimates `registers`. */
CUresult hd_function_prepare(hd_function *function);
CUresult hd_function_count_registers(hd_function *function);

/* The most threads that its launch bounds allow, and the most dynamic shared memory. */
uint32_t hd_function_thread_bound(const hd_function *function);
uint32_t hd_function_dynamic_shared_limit(const hd_function *function);

/* Blocks that fit on one SM, as reported. Call hd_function_count_registers first. */
uint32_t hd_function_occupancy(const hd_function *function, uint32_t threads,
                               uint64_t dynamic_shared_bytes);

/* The same, or more, for a launch: registers count only if they are known and not estimated. */
uint32_t hd_function_capacity(const hd_function *function, uint32_t threads,
                              uint64_t dynamic_shared_bytes);

/* A function outside any context, which can only answer questions about attributes. */
hd_function hd_function_describe(const hd_program *program, const hd_ptx_kernel *kernel,
                                 const hd_device *device);

/* May unlock, so keep the function's module or program alive. */
CUresult hd_function_attribute(hd_function *function, CUfunction_attribute attribute, int *value);
CUresult hd_function_set_attribute(hd_function *function, CUfunction_attribute attribute,
                                   int value);

#endif
