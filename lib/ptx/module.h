/* A parsed module from the inside: its symbols, functions and call graph. */
#ifndef HD_PTX_MODULE_H
#define HD_PTX_MODULE_H

#include "ptx/ptx.h"
#include "ptx/syntax.h"
#include "ptx/unpacked.h"
#include "util/map.h"

#include <pthread.h>
#include <stdarg.h>

typedef enum hd_ptx_symbol_kind {
    HD_PTX_VARIABLE,
    HD_PTX_KERNEL_PARAMETER,
    HD_PTX_CALL_PARAMETER, /* a device function's, or an argument or result in its caller */
    HD_PTX_FUNCTION,
    HD_PTX_KERNEL,
    HD_PTX_CALL_TARGETS, /* its `function` has no body, and refers to each possible callee */
    HD_PTX_BRANCH_TARGETS
} hd_ptx_symbol_kind;

/* In rising order of who wins when linking. */
typedef enum hd_ptx_linkage {
    HD_PTX_EXTERN,
    HD_PTX_WEAK,
    HD_PTX_COMMON,
    HD_PTX_VISIBLE,
    HD_PTX_PRIVATE
} hd_ptx_linkage;

typedef struct hd_ptx_function hd_ptx_function;

typedef struct hd_ptx_symbol {
    const char *name;
    uint32_t declared_at;         /* the offset of the first statement that declares it */
    uint32_t id;                  /* rises in the order of declaration, within a statement */
    uint32_t line, text_offset;   /* of its definition, if it has one */
    uint8_t kind, space, linkage; /* hd_ptx_symbol_kind, hd_ir_space, hd_ptx_linkage */
    uint8_t storage;              /* hd_ptx_storage, in global or constant space */
    uint8_t element_bytes;
    bool defined, unsized;
    bool opaque;        /* a texture, sampler or surface */
    hd_sampler sampler; /* of one of those, from its initializer */
    bool module_wide;   /* a local variable whose offset is from the start of local memory */
    bool address_taken; /* of a function or a call parameter */
    uint32_t alignment;
    uint32_t offset; /* in the kernel's parameters, its function's frame, or the list of kernels */
    uint64_t size;
    struct hd_ptx_initializer *initializer;
    hd_ptx_function *function; /* also of a table of functions that a call names */
    const hd_ptx_operand *labels;
    uint32_t label_count;
    /* What its address needs and nothing defines: itself, or what its initial value leads to. */
    const struct hd_ptx_symbol *missing;
    const hd_ptx_function *last_user; /* for the parser, to list each reference once */
} hd_ptx_symbol;

typedef struct hd_ptx_initializer {
    const uint8_t *bytes;
    uint64_t size;
    HD_VECTOR(hd_ptx_relocation) relocations;
    HD_VECTOR(hd_ptx_symbol *) targets; /* of each relocation */
} hd_ptx_initializer;

/* A parameter or result: a symbol, a register or a vector of registers. */
typedef struct hd_ptx_formal {
    hd_ptx_operand operand;
    uint32_t size;
} hd_ptx_formal;

typedef HD_VECTOR(hd_ptx_formal) hd_ptx_formals;
typedef HD_VECTOR(hd_ptx_symbol *) hd_ptx_symbols;

struct hd_ptx_function {
    hd_ptx_symbol *symbol;
    hd_ptx_formals parameters, results;
    const hd_ptx_instruction *instructions;
    const uint8_t *register_types;
    uint32_t instruction_count, register_count;
    hd_ptx_symbols references;      /* what it calls, and the shared variables that it names */
    hd_ptx_symbols frame_variables; /* local variables and call parameters */
    uint32_t unsized_bytes;         /* the most that a call passes as an unsized last parameter */
    bool is_prototype;              /* it stands for every address-taken function that fits */
    _Atomic bool is_unread;         /* in an index or a slice: only its name and place are known */
    bool uses_alloca, uses_reserved_shared, uses_cluster_addresses;
    hd_ptx_kernel kernel;

    /* Set by hd_ptx_lay_out. */
    uint32_t order; /* above that of what it calls; the same all round a cycle of calls */
    uint32_t frame_bytes, frame_alignment;
    uint32_t stack_bytes, call_depth; /* of the deepest chain of calls from here, without cycles */
    uint32_t services;                /* as in hd_ptx_kernel */
    bool recursive, reaches_shared, reaches_stack;
};

/* A module may use what any of its targets allows, and a device has to run them all. */
typedef HD_VECTOR(hd_sm) hd_ptx_targets;

/* Where one target includes another, it alone is kept. Call it inside hd_arena_try. */
void hd_ptx_add_target(hd_arena *arena, hd_ptx_targets *targets, hd_sm target);

/* Whether the text may use what is too new for its .target. The linker passes that on by starting
 * with this line. */
bool hd_ptx_ignores_target(const char *text);
#define HD_PTX_INPUTS_WERE_CHECKED "// Heddle's linker has checked each input's target.\n"

struct hd_ptx_module {
    hd_arena arena;
    hd_ptx_contents contents;
    char *own_text; /* from malloc; null while the text is another's */
    bool is_index;
    hd_ptx_targets targets;
    bool debug, maps_doubles; /* options of .target */
    uint32_t symbol_count;
    hd_map globals;                         /* symbols by name */
    hd_map files;                           /* paths by their .file number */
    hd_ptx_symbols variables;               /* global and constant */
    hd_ptx_symbols constants;               /* the constant ones that are defined */
    HD_VECTOR(hd_ptx_function *) functions; /* with kernels and sets of call targets */

    /* PTX before 3.0 has local variables that all functions share. They lie at the start of every
     * kernel's frame. */
    hd_ptx_symbols locals;

    /* Guards the rest, and in an index also the text, the arena and kernels' descriptions. */
    pthread_mutex_t lock;
    hd_fatbin_entry machine_code; /* of an index, while it has its image; see ptx/hollow.h */
    hd_ptx_unpacked *unpacked;    /* or null; with it, the contents have no text */
    hd_ptx_module *whole;         /* an index's text, parsed whole once a kernel has needed that */
    hd_digest text_digest;
    _Atomic bool is_digested;
};

/* The function behind an entry of `references`, or null for a shared variable. */
static inline hd_ptx_function *hd_ptx_callee(const hd_ptx_symbol *reference)
{
    return reference->function;
}

/* Gives a module that has the bodies which the kernel needs: this one, unless it is an index, which
 * then stays locked until the kernel is closed. */
heddle_status hd_ptx_open_kernel(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                                 const hd_ptx_module **parsed, hd_text *log);
void hd_ptx_close_kernel(const hd_ptx_module *module, const hd_ptx_module *parsed);

/* Logs an error, and quotes the statement at `offset` in the module's text. */
void hd_ptx_report(hd_text *log, const char *text, uint32_t line, uint32_t offset,
                   const char *format, va_list arguments) HD_PRINTF(5, 0);

/* Whether Heddle stands in for a function of that name that a module leaves undefined. */
bool hd_ptx_is_provided(const char *name);

/* Whether the name is one of NVIDIA's device runtime, which Heddle replaces, in part. */
bool hd_ptx_is_of_device_runtime(const char *name);

/* Sets each symbol's `missing`. Call it inside hd_arena_try. */
void hd_ptx_find_missing(hd_ptx_module *module, hd_arena *scratch);

/* The HD_PTX_USES_ flags of a function that Heddle provides. */
uint32_t hd_ptx_extern_services(const char *name);

/* Lays out frames and analyses the call graph. Call it inside hd_arena_try for both arenas. */
void hd_ptx_lay_out(hd_ptx_module *module, hd_arena *scratch);

/* Finds what a kernel can reach. Zero-initialise it, and reuse it for any number of kernels. */
typedef struct hd_ptx_reach {
    HD_VECTOR(const hd_ptx_function *) functions; /* the kernel first */
    HD_VECTOR(const hd_ptx_symbol *) shared;      /* in the order of declaration */
    hd_map seen;
    uint64_t steps;
} hd_ptx_reach;

/* With `only_to_shared` it skips the functions that lead to no shared variable. */
void hd_ptx_find_reach(hd_arena *arena, const hd_ptx_function *kernel, bool only_to_shared,
                       hd_ptx_reach *reach);

/* Static variables come first, then the system's area if a function uses it, then dynamic memory.
 */
typedef struct hd_ptx_shared_layout {
    uint32_t reserved_at, reserved_bytes;
    uint64_t dynamic_at;
} hd_ptx_shared_layout;

/* Fills `offsets`, one for each variable. If that is null, the layout is the one that users are
 * told of, without the system's area. */
hd_ptx_shared_layout hd_ptx_place_shared(const hd_ptx_reach *reach, uint32_t options,
                                         uint32_t *offsets);

const hd_ptx_function *hd_ptx_function_of(const hd_ptx_module *module, const hd_ptx_kernel *kernel);

#endif
