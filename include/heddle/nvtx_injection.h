/* How NVTX's calls reach a profiler. The profiler's library exports InitializeInjectionNvtx2, which
 * asks for the table of each module that it wants, and puts its functions in the slots. */
#ifndef HEDDLE_NVTX_INJECTION_H
#define HEDDLE_NVTX_INJECTION_H

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    HEDDLE_NVTX_CORE = 1,
    HEDDLE_NVTX_DRIVER = 2,
    HEDDLE_NVTX_RUNTIME = 4,
    HEDDLE_NVTX_DOMAINS = 5,
    HEDDLE_NVTX_MODULES = 7,
    HEDDLE_NVTX_SLOTS = 16,
    HEDDLE_NVTX_CALLBACKS = 1 /* the export that is a heddle_nvtx_callbacks */
};

typedef void (*heddle_nvtx_function)(void);
typedef const void *(*heddle_nvtx_exports)(uint32_t which);

typedef struct heddle_nvtx_callbacks {
    size_t size;
    int (*get_table)(int module, heddle_nvtx_function ***slots, unsigned *count);
} heddle_nvtx_callbacks;

#ifndef HEDDLE_NVTX_PROFILER

/* One for each executable or library. Zero is also PTHREAD_ONCE_INIT. */
struct heddle_nvtx_state {
    pthread_once_t once;
    heddle_nvtx_function functions[HEDDLE_NVTX_MODULES][HEDDLE_NVTX_SLOTS];
    heddle_nvtx_function *slots[HEDDLE_NVTX_MODULES][HEDDLE_NVTX_SLOTS + 1];
};
__attribute__((weak, visibility("hidden"))) struct heddle_nvtx_state heddle_nvtx;

static __inline__ int heddle_nvtx_get_table(int module, heddle_nvtx_function ***slots,
                                            unsigned *count)
{
    int slot;
    if (module <= 0 || module >= HEDDLE_NVTX_MODULES)
        return 0;
    for (slot = 1; slot < HEDDLE_NVTX_SLOTS; slot++)
        heddle_nvtx.slots[module][slot] = &heddle_nvtx.functions[module][slot];
    if (slots)
        *slots = heddle_nvtx.slots[module];
    if (count)
        *count = HEDDLE_NVTX_SLOTS;
    return 1;
}

static __inline__ const void *heddle_nvtx_get_export(uint32_t which)
{
    static const heddle_nvtx_callbacks callbacks = {sizeof callbacks, heddle_nvtx_get_table};
    return which == HEDDLE_NVTX_CALLBACKS ? &callbacks : NULL;
}

static __inline__ void heddle_nvtx_attach(void)
{
#ifndef NVTX_DISABLE
    const char *path = getenv("NVTX_INJECTION64_PATH");
    void *library = path && *path ? dlopen(path, RTLD_LAZY) : NULL;
    void *entry = library ? dlsym(library, "InitializeInjectionNvtx2") : NULL;
    if (entry)
        (__extension__(int (*)(heddle_nvtx_exports)) entry)(heddle_nvtx_get_export);
#endif
}

static __inline__ heddle_nvtx_function heddle_nvtx_find(int module, int slot)
{
    pthread_once(&heddle_nvtx.once, heddle_nvtx_attach);
    return heddle_nvtx.functions[module][slot];
}

#define HEDDLE_NVTX_QUERY(result, otherwise, module, slot, name, parameters, ...)     \
    static __inline__ __attribute__((unused)) result name parameters                  \
    {                                                                                 \
        heddle_nvtx_function function = heddle_nvtx_find(HEDDLE_NVTX_##module, slot); \
        return function ? ((result(*) parameters)function)(__VA_ARGS__) : otherwise;  \
    }

#define HEDDLE_NVTX_CALL(module, slot, name, parameters, ...)                         \
    static __inline__ __attribute__((unused)) void name parameters                    \
    {                                                                                 \
        heddle_nvtx_function function = heddle_nvtx_find(HEDDLE_NVTX_##module, slot); \
        if (function)                                                                 \
            ((void(*) parameters)function)(__VA_ARGS__);                              \
    }

#else
#define HEDDLE_NVTX_QUERY(...)
#define HEDDLE_NVTX_CALL(...)
#endif

/* The narrow and wide calls that name something. */
#define HEDDLE_NVTX_NAMING(module, slot, name, type)                                     \
    HEDDLE_NVTX_CALL(module, slot, name##A, (type named, const char *text), named, text) \
    HEDDLE_NVTX_CALL(module, slot + 1, name##W, (type named, const wchar_t *text), named, text)

#endif
