/* What concerns all of a context's parts: making them, destroying them and setting their limits. */
#ifndef HD_CORE_DRIVER_CONTEXT_H
#define HD_CORE_DRIVER_CONTEXT_H

#include "core/base/context.h"

extern const hd_context_parts hd_parts_of_contexts;

/* Lets its work end, then closes everything that it owns. It is destroyed even on failure, which is
 * a sticky error that the program has not been given yet. May unlock. */
CUresult hd_context_destroy(hd_context *context);

/* May unlock. */
CUresult hd_context_set_limit(hd_context *context, CUlimit limit, size_t value);

#endif
