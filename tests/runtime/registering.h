/* Generated modules, registered as a compiler's code would register them. */
#ifndef HD_TESTS_RUNTIME_REGISTERING_H
#define HD_TESTS_RUNTIME_REGISTERING_H

#include "cudart/registry.h"
#include "tests/ptx/fatbin_writer.h"

#define GENERATED_HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"

/* Appends the kernel `k` and its number, which takes about `bytes`, and stores its number where its
 * parameter points. */
void generate_kernel(hd_text *ptx, uint32_t number, size_t bytes);

static inline void register_kernel(void **handle, const char *stub, const char *name)
{
    __cudaRegisterFunction(handle, stub, (char *)name, name, -1, NULL, NULL, NULL, NULL, NULL);
}

#endif
