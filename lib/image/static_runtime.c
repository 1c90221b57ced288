#include "image/static_runtime.h"

#include "image/elf.h"

static bool defines(hd_bytes file, const char *name)
{
    hd_elf_symbol symbol;
    return hd_elf_find_definition(hd_elf_symbol_table(file, HD_ELF_LINKER_SYMBOLS), name, &symbol);
}

/* This is asked of every library that is loaded. A symbol table may have millions of entries, so
 * an import comes first, which every version of the runtime has and little else does. */
bool hd_names_static_runtime(hd_bytes file)
{
    return hd_elf_symbol_table(file, HD_ELF_LINKER_SYMBOLS).entries.size &&
           hd_elf_imports(file, "dlvsym") && defines(file, "__cudaRegisterFatBinary") &&
           defines(file, "cudaRuntimeGetVersion");
}

int hd_static_runtime_version(hd_bytes file)
{
    if (defines(file, "cudaGetDeviceProperties_v2"))
        return 12;
    return defines(file, "cudaInitDevice") ? 13 : 0;
}

const char *hd_static_runtime_obstacle(hd_bytes file)
{
    if (!hd_names_static_runtime(file))
        return "the file has been stripped";
    if (!hd_static_runtime_version(file))
        return "it is older than CUDA 12";
    return hd_elf_has_initializer(file) ? NULL : "the file was linked without an _init function";
}
