/* What libcudart needs of the core beyond the driver API. Each takes the lock if it needs it, and
 * none starts the driver or logs. */
#ifndef HD_CORE_DRIVER_RUNTIME_H
#define HD_CORE_DRIVER_RUNTIME_H

#include "core/base/device.h"

/* An option for cuLibraryLoadData, whose value is ignored: hd_runtime_preset_managed has filled the
 * places that it is offered, and the program may have changed them since. */
#define HD_JIT_SYMBOLS_ARE_PRESET ((CUjit_option)0x48440001)
/* Another: the image stays where it is until cuLibraryUnload returns, and an error inside a
 * function may wait until a kernel needs that function. */
#define HD_JIT_IMAGE_IS_REGISTERED ((CUjit_option)0x48440002)

/* Has every cuInit that succeeds call `started`, without the lock. */
void hd_driver_on_start(void (*started)(void));

/* The sticky error of the current context, if there is one, and then that context's id. */
CUresult hd_runtime_current_fault(uint64_t *context_id);

/* Whether the current context is one that cuCtxCreate made. */
bool hd_runtime_current_is_created(void);

/* Whether the process has any memory that a kernel could use. */
bool hd_runtime_has_allocations(void);

/* Drops the library's module in the current context. Its next use there makes a fresh one. */
void hd_runtime_unload_module(CUlibrary library);

/* Writes the initial value of each of the image's managed variables at its name's address. */
CUresult hd_runtime_preset_managed(const void *image, const char *const *names,
                                   void *const *addresses, size_t count);

#endif
