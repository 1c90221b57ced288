/* The most that a module may ask for. docs/ptx.md lists these. */
#ifndef HD_PTX_LIMITS_H
#define HD_PTX_LIMITS_H

#include "image/fatbin.h"

enum {
    HD_PTX_MAX_TEXT_BYTES = HD_IMAGE_MAX_BYTES, /* also after linking */
    HD_PTX_MAX_INITIAL_BYTES = 256 << 20,
    HD_PTX_MAX_NESTING = 256, /* of blocks, of expressions and of initializers */
    HD_PTX_MAX_REGISTERS = 1 << 24,
    HD_PTX_MAX_OPERANDS = 4096, /* in an instruction, a vector or a list of arguments */
    HD_PTX_MAX_PARAMETER_BYTES = 32764,
    HD_PTX_MAX_LOCAL_BYTES = 512 << 10,
    HD_PTX_MAX_SHARED_BYTES = 16 << 20,
    HD_PTX_MAX_ALIGNMENT = 1 << 23,
    HD_PTX_MAX_CALL_DEPTH = 1024, /* not counting recursion, which the stack size limits */
    HD_PTX_MAX_LAYOUT_STEPS = 1 << 24,
    HD_PTX_MAX_OPERATIONS = 1 << 23 /* in the IR of one kernel */
};

#define HD_PTX_MAX_VARIABLE_BYTES (UINT64_C(1) << 40)

#endif
