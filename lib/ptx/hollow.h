/* A kernel is *hollow* if its PTX does nothing, or only prints. Sources leave out a kernel's body
 * for the architectures that their host code does not launch it on. But the host goes by the
 * device, and Heddle may run another architecture's PTX where a GPU would run machine code. */
#ifndef HD_PTX_HOLLOW_H
#define HD_PTX_HOLLOW_H

#include "ptx/module.h"

/* Machine code that a GPU would run in place of a module's PTX. Free the storage afterwards. */
typedef struct hd_ptx_machine_code {
    hd_fatbin_entry entry; /* of kind 0 if there is none, or it has the PTX's own target */
    hd_text storage;
    hd_bytes cubin; /* once it has been needed */
} hd_ptx_machine_code;

/* The kernel of the module that is known to do a hollow one's work, or null. */
const hd_ptx_kernel *hd_ptx_find_replacement(const hd_ptx_module *module,
                                             const hd_ptx_function *kernel);

/* Whether it is hollow, and its machine code is not. */
heddle_status hd_ptx_lacks_body(const hd_ptx_function *kernel, hd_ptx_machine_code *code,
                                bool *lacks, hd_text *log);

#endif
