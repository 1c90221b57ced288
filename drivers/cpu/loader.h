/* Getting a kernel's machine code into the process, from the cache or from the compiler. */
#ifndef HD_CPU_LOADER_H
#define HD_CPU_LOADER_H

#include "drivers/cpu/protocol.h"
#include "util/digest.h"
#include "util/packed_text.h"

typedef struct hd_compiled {
    hd_warp_code code, by_lane; /* the latter's entry is null for most kernels */
    void *library;
} hd_compiled;

typedef struct hd_jit_job {
    hd_packed_text ir;           /* empty where the cache has made lowering needless so far */
    hd_digest source, ir_digest; /* the first is hd_ptx_fingerprint's */
    hd_jit_shape shape;
    uint32_t call_depth; /* the deepest that recursion can go */
} hd_jit_job;

/* These return null on failure. */
hd_compiled *hd_compiled_find(const hd_jit_job *job);
hd_compiled *hd_compiled_build(const hd_jit_job *job, hd_text *log);

void hd_compiled_free(hd_compiled *compiled);

#endif
