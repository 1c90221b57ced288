/* A weak definition of every entry point, for the linker to keep where there is no other. */
#include "cuda/entry.h"

#include "util/log.h"

#include <string.h>

enum { MAX_REMEMBERED = 1024 };

CUresult hd_unsupported(const char *what)
{
    /* No lock, since this must also work in a callback and after a fork. */
    static const char *_Atomic said[MAX_REMEMBERED];
    for (size_t i = 0; i < MAX_REMEMBERED; i++) {
        const char *entry = NULL;
        if (atomic_compare_exchange_strong(&said[i], &entry, what))
            break;
        if (!strcmp(entry, what))
            return CUDA_ERROR_NOT_SUPPORTED;
    }
    hd_log(HD_LOG_WARNING, "%s is not supported", what);
    return CUDA_ERROR_NOT_SUPPORTED;
}

#define HD_ENTRY(name, symbol, version)                                     \
    __attribute__((weak)) CUresult hd_stub_##symbol(void) __asm__(#symbol); \
    CUresult hd_stub_##symbol(void)                                         \
    {                                                                       \
        return hd_unsupported(#symbol);                                     \
    }
#include "cuda/entry_points.def"
