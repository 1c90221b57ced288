/* heddle-redirect.so, which only a process that holds NVIDIA's static runtime loads. It writes a
 * jump to Heddle's runtime over the start of each public function. */
#include "arch/loading.h"
#include "arch/memory.h"
#include "image/elf.h"
#include "image/static_runtime.h"
#include "loader/module.h"
#include "util/log.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

typedef struct runtime {
    void *handle;
    char soname[32]; /* which is also its symbols' version */
} runtime;

static bool open_runtime(int version, runtime *ours)
{
    snprintf(ours->soname, sizeof ours->soname, "libcudart.so.%d", version);
    ours->handle = dlopen(ours->soname, RTLD_NOW); /* the loader makes it ours */
    return ours->handle;
}

/* Null for a function of the program's own, such as cudaCheck, and for one that is too short for a
 * jump. Those of the runtime only pass their arguments to another public function. */
static void *target_for(const runtime *ours, const hd_elf_symbol *symbol)
{
    const bool is_candidate =
        symbol->is_defined && symbol->is_function && symbol->size >= HD_JUMP_BYTES &&
        (!strncmp(symbol->name, "cuda", 4) || !strncmp(symbol->name, "__cuda", 6));
    return is_candidate ? dlvsym(ours->handle, symbol->name, ours->soname) : NULL;
}

typedef struct span {
    uintptr_t start, end;
} span;

/* The pages that hold the functions. They are all in one segment. */
static span pages_of(const runtime *ours, hd_elf_symbols symbols, uintptr_t base)
{
    span pages = {UINTPTR_MAX, 0};
    hd_elf_symbol symbol;
    for (size_t i = 0; hd_elf_symbol_at(symbols, i, &symbol); i++) {
        if (target_for(ours, &symbol)) {
            pages.start = HD_MIN(pages.start, (base + symbol.value) & ~(HD_PAGE_BYTES - 1));
            pages.end = HD_MAX(pages.end, base + symbol.value + HD_JUMP_BYTES);
        }
    }
    return pages;
}

static bool write_jumps(const runtime *ours, hd_elf_symbols symbols, uintptr_t base)
{
    const span pages = pages_of(ours, symbols, base);
    char *start = (char *)pages.start;
    const size_t size = pages.end - pages.start;
    /* They stay executable, since they may hold other code, which some thread is running. */
    if (mprotect(start, size, PROT_READ | PROT_WRITE | PROT_EXEC))
        return false;
    hd_elf_symbol symbol;
    for (size_t i = 0; hd_elf_symbol_at(symbols, i, &symbol); i++) {
        const void *target = target_for(ours, &symbol);
        if (target)
            hd_write_jump((uint8_t *)(base + symbol.value), (uintptr_t)target);
    }
    __builtin___clear_cache(start, start + size);
    return !mprotect(start, size, PROT_READ | PROT_EXEC);
}

void hd_redirect_static_runtime(hd_bytes file, const char *path, uintptr_t base)
{
    const int version = hd_static_runtime_version(file);
    if (!version)
        return; /* if it holds an older one, the driver explains when that is used */
    runtime ours;
    if (!open_runtime(version, &ours))
        hd_log(HD_LOG_ERROR, "the static runtime in %s cannot be replaced: %s", path, dlerror());
    else if (!write_jumps(&ours, hd_elf_symbol_table(file, HD_ELF_LINKER_SYMBOLS), base))
        hd_log(HD_LOG_ERROR, "the static runtime in %s cannot be replaced: mprotect: %s", path,
               strerror(errno));
    else
        hd_log(HD_LOG_DEBUG, "the static runtime in %s now calls Heddle's %s", path, ours.soname);
    dlerror(); /* a name that was not found is no concern of the program's */
}
