/* Finding an entry point by name and version. */
#include "cuda/entry.h"

#include <string.h>

typedef CUresult (*entry_function)(void);

typedef struct entry {
    const char *name;
    int version;
    entry_function function;
} entry;

typedef struct second_form {
    entry_function ordinary, per_thread;
} second_form;

/* Only their addresses matter here, so all are declared alike. */
#define HD_ENTRY(name, symbol, version) CUresult hd_entry_##symbol(void) __asm__(#symbol);
#include "cuda/entry_points.def"
#undef HD_ENTRY
#define HD_PER_THREAD(symbol, suffix, parameters, arguments) \
    CUresult hd_second_##symbol(void) __asm__(#symbol "_" #suffix);
#include "cuda/per_thread.def"
#undef HD_PER_THREAD

static const entry entries[] = {
#define HD_ENTRY(name, symbol, version) {#name, version, hd_entry_##symbol},
#include "cuda/entry_points.def"
};

static const second_form second_forms[] = {
#define HD_PER_THREAD(symbol, suffix, parameters, arguments) \
    {hd_entry_##symbol, hd_second_##symbol},
#include "cuda/per_thread.def"
};

static int compare_name(const void *name, const void *row)
{
    return strcmp(name, ((const entry *)row)->name);
}

static CUdriverProcAddressQueryResult find(const char *name, int version, entry_function *function)
{
    const entry *row = bsearch(name, entries, HD_COUNT(entries), sizeof *entries, compare_name);
    if (!row)
        return CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    while (row > entries && !compare_name(name, row - 1))
        row--;
    for (; row < entries + HD_COUNT(entries) && !compare_name(name, row) && row->version <= version;
         row++)
        *function = row->function;
    return *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
}

/* Bindings built for later minor releases ask for all their names up front, with versions above
 * ours. So only a later major version is refused. */
HD_OLDER(cuGetProcAddress_v2, const char *symbol, void **address, int version, cuuint64_t flags,
         CUdriverProcAddressQueryResult *status)
{
    HD_REQUIRE(symbol && address && flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    HD_REQUIRE(version / 1000 <= CUDA_VERSION / 1000);
    entry_function function = NULL;
    CUdriverProcAddressQueryResult result = find(symbol, version, &function);
    if (flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
        for (size_t i = 0; i < HD_COUNT(second_forms); i++)
            if (second_forms[i].ordinary == function)
                function = second_forms[i].per_thread;
    *address = (void *)function;
    if (status)
        *status = result;
    return CUDA_SUCCESS;
}

HD_OLDER(cuGetProcAddress, const char *symbol, void **address, int version, cuuint64_t flags)
{
    HD_TRY(hd_older_cuGetProcAddress_v2(symbol, address, version, flags, NULL));
    return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
