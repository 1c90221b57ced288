/* The storage of a program's variables. */
#ifndef HD_CORE_PROGRAM_VARIABLE_H
#define HD_CORE_PROGRAM_VARIABLE_H

#include "core/memory/memory.h"
#include "ptx/ptx.h"

/* Listed storage, with a reference for the caller. It is at `address` if that is not null.
 * `context` is null for what all contexts share. */
CUresult hd_variable_place(hd_context *context, const hd_ptx_variable *variable, void *address,
                           hd_allocation **placed);

/* Gives such storage the variable's initial bytes. Call it without the lock. */
void hd_variable_initialize(hd_allocation *storage, const hd_ptx_variable *variable);

#endif
