#include "tools/heddle-cc/openmp.h"

#include "arch/toolchain.h"
#include "config.h"
#include "tools/heddle-cc/support.h"

#include <dlfcn.h>
#include <glob.h>
#include <string.h>

/* From version 19, clang calls this after a dynamic loop. On a host it does nothing. */
#define LOOP_END "__kmpc_dispatch_deinit"

/* Debian allows one version of the library at a time, so it may be older than clang. */
static const char *find_in_some_llvm(const char *pattern)
{
    const char *const prefixes[] = {HD_CC_FORMAT("%s/..", hd_cc_folder_name(HD_CLANG)),
                                    "/usr/lib/llvm-*"};
    const char *path = NULL;
    for (size_t i = 0; i < HD_COUNT(prefixes) && !path; i++) {
        glob_t found = {0};
        if (!glob(HD_CC_FORMAT("%s/%s", prefixes[i], pattern), 0, NULL, &found))
            path = HD_CC_FORMAT("%s", found.gl_pathv[0]);
        globfree(&found);
    }
    return path;
}

const char *hd_cc_openmp_library(void)
{
    /* The system's own path outlasts an upgrade of LLVM, and built programs record it. */
    static const char usual[] = "/usr/lib/" HD_MULTIARCH "/libomp.so.5";
    if (hd_cc_exists(usual))
        return usual;
    const char *versioned = find_in_some_llvm("lib/libomp.so.5");
    return versioned ? versioned : find_in_some_llvm("lib/libomp.so");
}

const char *hd_cc_openmp_header(void)
{
    return find_in_some_llvm("lib/clang/*/include/omp.h");
}

/* The functions of `library` that are called. Any other is left for the linker to find or report.
 */
static hd_cc_list called_functions(const char *assembly, void *library)
{
    hd_cc_list names = {0};
    for (const char *end = assembly; (end = strstr(end, HD_ASSEMBLY_AFTER_CALLEE)); end++) {
        const char *start = end;
        while (start > assembly && !strchr(" \t\n*", start[-1]))
            start--;
        const char *name = hd_cc_slice(start, end);
        if (HD_CC_STARTS_ANY(name, "__kmpc_", "omp_") && !hd_cc_contains(&names, name) &&
            !strstr(assembly, HD_CC_FORMAT("\n%s:", name)) && dlsym(library, name))
            HD_CC_ADD(&names, name);
    }
    return names;
}

const char *hd_cc_bind_openmp(const char *assembly)
{
    /* With no constructs of its own, a file's omp_ calls belong to whichever library is linked. */
    const char *library = hd_cc_openmp_library();
    if (!library || !strstr(assembly, "\t__kmpc_"))
        return assembly;
    void *loaded = dlopen(library, RTLD_LAZY);
    if (!loaded)
        hd_cc_fail("cannot load the OpenMP library: %s", dlerror());
    hd_cc_list names = called_functions(assembly, loaded);
    hd_text text = {0};
    hd_text_printf(&text,
                   "%s\t.section .rodata\n.Lopenmp_path:\t.asciz \"%s\"\n"
                   "\t.section .init_array.00100,\"aw\",@init_array\n\t.p2align 3\n"
                   "\t.quad .Lopenmp_bind\n"
                   "\t.text\n.Lopenmp_bind:" HD_ASSEMBLY_OPEN(".Lopenmp_path"),
                   assembly, library);
    for (uint32_t i = 0; i < names.count; i++)
        hd_text_printf(&text, HD_ASSEMBLY_LOOK_UP(".Lopenmp_name%u", ".Lopenmp_slot%u"), i, i);
    hd_text_printf(&text, HD_ASSEMBLY_FINISH);
    if (!dlsym(loaded, LOOP_END))
        hd_text_printf(&text, LOOP_END ":" HD_ASSEMBLY_RETURN);
    for (uint32_t i = 0; i < names.count; i++)
        hd_text_printf(
            &text,
            "\t.text\n%s:" HD_ASSEMBLY_JUMP_THROUGH(
                ".Lopenmp_slot%u") "\t.section .rodata\n.Lopenmp_name%u:\t.asciz \"%s\"\n"
                                   "\t.bss\n\t.p2align 3\n.Lopenmp_slot%u:\t.zero 8\n",
            names.items[i], i, i, names.items[i], i);
    return hd_cc_finish(&text);
}
