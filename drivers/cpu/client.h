/* Asking the compiler process for a kernel. */
#ifndef HD_CPU_CLIENT_H
#define HD_CPU_CLIENT_H

#include "drivers/cpu/protocol.h"
#include "util/text.h"

/* A compiled kernel, not yet loaded. */
typedef struct hd_jit_object {
    hd_jit_reply reply;
    char *bytes; /* reply.length of them; free() this */
} hd_jit_object;

/* Fills `path` with the compiler's. */
void hd_jit_compiler_path(char *path, size_t size);

/* Blocks until the compiler has answered. A failure is explained in `log`. */
bool hd_jit_compile(const hd_jit_request *request, const char *ir, hd_jit_object *object,
                    hd_text *log);

#endif
