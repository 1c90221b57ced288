/* A kernel, and what its launches need to know of it. That comes from the cache if it can, and the
 * kernel is then lowered only when a launch finds no code there. Its IR is by far the largest of
 * its forms, so that lasts only from lowering until a launch has code. */
#ifndef HD_CPU_KERNEL_H
#define HD_CPU_KERNEL_H

#include "drivers/cpu/tiering.h"
#include "ptx/ptx.h"

#include <pthread.h>

typedef struct hd_cpu_kernel {
    struct hd_cpu_kernel *next;
    const hd_ptx_module *module;
    const hd_ptx_kernel *source;
    hd_digest fingerprint, ir_digest;
    uint64_t *symbols;
    const hd_ir_location *locations;
    uint32_t shared_bytes, local_bytes;
    bool open_stack;
    _Atomic(hd_variant *) variants;

    pthread_mutex_t lock; /* for adding variants, and for the rest */
    hd_arena arena;       /* of the symbols and locations */
    hd_arena ir_arena;
    hd_ir_program *program; /* or null */
    /* These are known once it has been lowered. */
    hd_packed_text ir; /* the compiler's */
    uint32_t instruction_count;
    bool has_loop;
    const hd_warp_code *interpreted;
} hd_cpu_kernel;

/* Fills in a kernel that has its module and source. Fails if the kernel cannot run. */
heddle_status hd_cpu_kernel_describe(hd_cpu_kernel *kernel, const heddle_host *core,
                                     heddle_module *owner, hd_text *log);

/* These give a described kernel its `ir` and its `interpreted`, unless it has that already. They
 * log why lowering fails. */
heddle_status hd_cpu_kernel_lower(hd_cpu_kernel *kernel);
heddle_status hd_cpu_kernel_interpret(hd_cpu_kernel *kernel);

void hd_cpu_kernel_drop_program(hd_cpu_kernel *kernel);

/* For hd_ptx_recall_registers_from. */
uint32_t hd_cpu_recall_registers(const hd_ptx_module *module, const hd_ptx_kernel *source);

#endif
