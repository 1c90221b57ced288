/* A weak definition of every entry point, which says that it is not supported. A stub reads no
 * arguments, so one type serves for all, and this file cannot include their declarations. */
#include <stdbool.h>

int hd_rt_stub(const char *name, _Atomic bool *logged) __asm__("hd_rt_unsupported");

#define HD_CALL(name, status, in_12)       \
    int name(void);                        \
    __attribute__((weak)) int name(void)   \
    {                                      \
        static _Atomic bool logged;        \
        return hd_rt_stub(#name, &logged); \
    }
#include "cudart/entry_points.def"
