/* PTX: finding it in an image, parsing, linking, and lowering a kernel to the IR.
 * A status is a CUresult value. Each failure is explained in `log`, with the line and instruction.
 */
#ifndef HD_PTX_PTX_H
#define HD_PTX_PTX_H

#include "image/sm.h"
#include "ir/helpers/sampler.h"
#include "ir/ir.h"
#include "util/digest.h"
#include "util/text.h"

#include <heddle/driver.h>

/* Any number of threads may use one at once. */
typedef struct hd_ptx_module hd_ptx_module;

typedef struct hd_ptx_parameter {
    uint32_t offset, size;
} hd_ptx_parameter;

enum { HD_PTX_USES_PRINTF = 1, HD_PTX_USES_HEAP = 2 };

typedef struct hd_ptx_kernel {
    const char *name;
    uint32_t line;
    /* In an index, the rest is unknown until hd_ptx_complete_kernel. */
    const hd_ptx_parameter *parameters;
    uint32_t parameter_count, parameter_bytes;
    uint32_t shared_bytes, local_bytes; /* static, with those of the functions that it calls */
    uint32_t max_threads[3], required_threads[3], min_blocks_per_sm,
        max_registers;                                /* 0: not given */
    uint32_t required_cluster[3], max_cluster_blocks; /* likewise */
    bool needs_clusters;      /* a launch must have a cluster's size, its own or the kernel's */
    bool blocks_are_clusters; /* a launch gives its grid's size in clusters */
    uint32_t services;        /* HD_PTX_USES_ flags, of it and the functions that it may call */
    /* See ptx/hollow.h. With a replacement, the description is that kernel's. */
    const char *replacement; /* the name of the kernel to run in its place, or null */
    bool lacks_body;         /* it must not run */
} hd_ptx_kernel;

/* A place in a variable's initial value that holds another symbol's address. */
typedef struct hd_ptx_relocation {
    const char *symbol; /* a variable or a function */
    uint64_t offset;
    int64_t addend;
    uint8_t first_byte, byte_count; /* which bytes of the address */
} hd_ptx_relocation;

typedef enum hd_ptx_storage {
    HD_PTX_GLOBAL,
    HD_PTX_MANAGED,
    HD_PTX_CONSTANT,
    HD_PTX_TEXTURE, /* references: 8 bytes of memory that hold the bound object's handle */
    HD_PTX_SURFACE,
    HD_PTX_SAMPLER
} hd_ptx_storage;

typedef struct hd_ptx_variable {
    const char *name;
    hd_ptx_storage storage;
    uint64_t size, alignment;
    const uint8_t *initial; /* the rest is zero */
    uint64_t initial_size;
    const hd_ptx_relocation *relocations;
    uint32_t relocation_count;
    const char *missing; /* an undefined name that its initial value leads to, or null */
    hd_sampler sampler;  /* that a reference starts with */
} hd_ptx_variable;

/* What a module defines. */
typedef struct hd_ptx_contents {
    const char *text; /* null in the index of a compressed image; see hd_ptx_append_text */
    size_t length;
    uint32_t version, target; /* such as 85 and 80 */
    hd_sm_reach target_reach;
    const hd_ptx_kernel *kernels;
    const hd_ptx_variable *variables;
    const char *const *functions; /* the names of the device functions */
    uint32_t kernel_count, variable_count, function_count;
} hd_ptx_contents;

/* The status for an image that is bare text, with a .target that the device does not run. Another
 * device may take it, and a program is given CUDA_ERROR_INVALID_PTX, as on a GPU. */
#define HD_PTX_TEXT_FOR_OTHER_DEVICE CUDA_ERROR_INVALID_SOURCE

/* Sets `ptx` to an image's PTX. The image is PTX text, a fatbin, one of Heddle's cubins or a fatbin
 * wrapper, whose parts are linked if it has several. It has to suit a device of `architecture`: see
 * ptx/choice.h. `size` is SIZE_MAX where the caller does not know it. After a success, the log says
 * why a part was left out. */
heddle_status hd_ptx_extract(const void *image, size_t size, uint32_t architecture, hd_text *ptx,
                             hd_text *log);

/* heddle-cc and the nvcc wrapper end PTX with this and a number such as 80, where a build for that
 * device named only newer architectures. Devices from that one on then take the text, so that such
 * a build runs unedited. The newer models are chosen on purpose, and keep to a GPU's rules. */
#define HD_PTX_FIRST_UNMARKED 90
#define HD_PTX_STAND_IN_MARK "\n// This also serves as Heddle's code for sm_"

bool hd_ptx_is_marked_for(const char *text, size_t length, uint32_t device);

/* Gives the .version, such as 85, and the highest .target. */
heddle_status hd_ptx_read_header(const char *text, uint32_t *version, hd_sm *target, hd_text *log);

/* Logs that Heddle cannot use LTO IR, and what to do. */
heddle_status hd_ptx_refuse_lto_ir(hd_text *log);

/* Whether the text is NVIDIA's libcudadevrt, which linking has to leave out. */
bool hd_ptx_is_device_runtime(const char *text);

/* Makes the text into what a program gets for a cubin; see image/cubin.h. The devices that take
 * the text take that too. So does `device`, unless it is 0, for text that was linked from PTX that
 * stands in for its machine code. `cubin` starts empty. */
heddle_status hd_ptx_write_cubin(const char *ptx, uint32_t device, hd_text *cubin, hd_text *log);

/* Gives each kernel that has neither .maxnreg nor .maxntid that limit, unless it is 0. Lines keep
 * their numbers. */
heddle_status hd_ptx_limit_registers(hd_text *ptx, uint32_t limit, hd_text *log);

/* Whether the text is well formed as an input to the linker, which may lack what it refers to. */
heddle_status hd_ptx_check_link_input(const char *text, size_t length, hd_text *log);

/* Appends one module that holds all the inputs, with private names kept apart. */
heddle_status hd_ptx_link(const char *const *inputs, size_t count, hd_text *ptx, hd_text *log);

/* Appends a line for each name that a fatbin with no usable PTX defines, other than weakly. */
heddle_status hd_ptx_list_definitions(const void *fatbin, size_t size, hd_text *names,
                                      hd_text *log);

/* As hd_ptx_link, beside parts that had to be left out, which define `absent`, as listed above. A
 * weak definition of such a name is not the program's choice, so the name stays undefined. */
heddle_status hd_ptx_link_beside(const char *const *inputs, size_t count, const char *absent,
                                 hd_text *ptx, hd_text *log);

/* Fails, as a GPU's linker does, if a kernel or variable of the text needs a name that it lacks.
 * What Heddle cannot run for another reason is left to fail when it is launched. */
heddle_status hd_ptx_check_resolved(const char *text, size_t length, hd_text *log);

/* Copies the text. An instruction that is well formed but unsupported fails only its own kernels,
 * when they are lowered. */
heddle_status hd_ptx_parse(const char *text, size_t length, hd_ptx_module **module, hd_text *log);
void hd_ptx_free(hd_ptx_module *module);

/* As hd_ptx_parse, but where it can it makes only an *index*: the variables, and where each
 * function lies. An error inside a function then shows only when a kernel that needs it is
 * completed or lowered. An index refers to the text, which a NUL must follow. */
heddle_status hd_ptx_index(const char *text, size_t length, hd_ptx_module **module, hd_text *log);
bool hd_ptx_is_index(const hd_ptx_module *module);

typedef struct hd_ptx_load_options {
    uint32_t architecture;
    uint32_t asked_architecture; /* which bare text has to suit too, unless it is 0 */
    uint32_t max_registers;      /* may be 0 */
    bool lazily;                 /* the module may be an index, and refer to the image */
} hd_ptx_load_options;

/* Extracts an image's PTX, and parses or indexes it. */
heddle_status hd_ptx_load(const void *image, size_t size, const hd_ptx_load_options *options,
                          hd_ptx_module **module, hd_text *log);

/* Frees a module of its image, which is about to go. If memory runs out, later work fails. */
void hd_ptx_copy_text(hd_ptx_module *module);

heddle_status hd_ptx_append_text(const hd_ptx_module *module, hd_text *out, hd_text *log);

/* Fills in a kernel's description, if the module is an index. */
heddle_status hd_ptx_complete_kernel(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                                     hd_text *log);
bool hd_ptx_kernel_is_complete(const hd_ptx_module *module, const hd_ptx_kernel *kernel);

/* Says why a kernel that lacks its body cannot run on a device of that architecture. */
void hd_ptx_explain_missing_body(const hd_ptx_module *module, uint32_t device, hd_text *log);

/* Stands for all that lowering the kernel depends on, apart from its options and Heddle's build. */
bool hd_ptx_fingerprint(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                        hd_digest *digest);

const hd_ptx_contents *hd_ptx_describe(const hd_ptx_module *module);
const hd_ptx_kernel *hd_ptx_find_kernel(const hd_ptx_module *module, const char *name);

enum {
    HD_PTX_MARK_INSTRUCTIONS = 1, /* emit a MARK for each PTX instruction */
    HD_PTX_RED_ZONES = 2,         /* leave unused bytes after each static shared variable */
    HD_PTX_TELL_UNDEFINED = 4,    /* a name that the program lacks gives CUDA_ERROR_NOT_FOUND */
    HD_PTX_MARK_ORDER = 8 /* call the helper ORDER_POINT where asynchronous work is ordered */
};

/* Builds the kernel's program, in variable form, in `arena`. Call it outside hd_arena_try. */
heddle_status hd_ptx_lower(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                           uint32_t options, hd_arena *arena, hd_ir_program **program,
                           hd_text *log);

typedef struct hd_ptx_region {
    const char *name;
    uint32_t offset, size;
} hd_ptx_region;

/* Where lowering with these options puts the kernel's static shared variables, and any area that
 * the system reserves, in rising order. Call it inside hd_arena_try, and not for an index.
 * Returns how many there are. */
uint32_t hd_ptx_shared_regions(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                               uint32_t options, hd_arena *arena, const hd_ptx_region **regions);

/* Lowers the kernel, so it also tells whether it can run, and estimates from its live values how
 * many registers a thread would need on a GPU, before any limit. */
heddle_status hd_ptx_estimate_registers(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                                        uint32_t *registers, hd_text *log);

/* The same estimate for a lowered kernel whose blocks have been ordered once. It changes the
 * program; call it inside hd_arena_try. */
uint32_t hd_ptx_count_live_registers(hd_ir_program *program);

/* Has hd_ptx_estimate_registers ask `recall` first, which gives an earlier answer or 0. */
typedef uint32_t hd_ptx_register_memory(const hd_ptx_module *module, const hd_ptx_kernel *kernel);
void hd_ptx_recall_registers_from(hd_ptx_register_memory *recall);

#endif
