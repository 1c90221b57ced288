/* What the cache keeps beside a kernel's code, so that a later process need not lower the kernel.
 * All of it follows from the IR. */
#ifndef HD_CPU_NOTES_H
#define HD_CPU_NOTES_H

#include "ir/ir.h"
#include "util/digest.h"
#include "util/text.h"

typedef struct hd_kernel_notes {
    hd_digest ir;
    uint32_t registers;           /* as hd_ptx_estimate_registers gives */
    const hd_ir_program *outline; /* its sizes, symbols and locations, without its functions */
} hd_kernel_notes;

/* Appends the notes on a program, given as text. */
bool hd_notes_write(const char *ir, hd_digest digest, hd_text *out);

/* Takes them from the cache, by the kernel's fingerprint. Without an arena there is no outline. */
bool hd_notes_find(hd_digest source, hd_arena *arena, hd_kernel_notes *notes);

#endif
