/* An object that holds NVIDIA's static runtime must be redirected before its constructors register
 * their kernels. When it is mapped, Heddle's runtime cannot be loaded yet. So a jump is written
 * over its DT_INIT function, which runs first, at a time when libraries can be. */
#include "arch/memory.h"
#include "image/elf.h"
#include "image/static_runtime.h"
#include "loader/loader.h"
#include "loader/module.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>

typedef void initializer(int count, char **arguments, char **environment);

static uint8_t *initializer_of(const struct link_map *object)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_INIT)
            return (uint8_t *)(object->l_addr + entry->d_un.d_ptr);
    return NULL;
}

bool hd_loader_write_code(uint8_t *code, const uint8_t bytes[HD_JUMP_WITH_WORD_BYTES])
{
    const uintptr_t page = (uintptr_t)code & ~(hd_page_bytes() - 1);
    const long size = (long)((uintptr_t)code + HD_JUMP_WITH_WORD_BYTES - page);
    /* Another thread may be running code in the page. But Valgrind forgets its translation of the
     * old code only if that ceases to be executable. */
    const long executable = hd_loader_is_under_valgrind() ? 0 : PROT_EXEC;
    if (HD_SYSTEM_CALL(mprotect, (long)page, size, PROT_READ | PROT_WRITE | executable))
        return false;
    memcpy(code, bytes, HD_JUMP_WITH_WORD_BYTES);
    __builtin___clear_cache((char *)code, (char *)code + HD_JUMP_WITH_WORD_BYTES);
    HD_SYSTEM_CALL(mprotect, (long)page, size, PROT_READ | PROT_EXEC);
    return true;
}

/* What is kept between the two moments, in a mapping of its own. */
typedef struct interception {
    const struct link_map *object;
    Lmid_t space;
    struct interception *next; /* in a ring of those that were loaded together */
    uint8_t covered[HD_JUMP_WITH_WORD_BYTES];
} interception;

static interception *batch;

/* A function of the program's C library. Before glibc 2.34, these were in libdl. */
static uintptr_t find_function(const struct link_map *object, const char *name)
{
    uintptr_t address = 0;
    for (object = hd_loader_first_object(object); object && !address; object = object->l_next) {
        if (!strstr(object->l_name, "/libc.so.") && !strstr(object->l_name, "/libdl.so."))
            continue;
        const char *path;
        const hd_bytes file = hd_loader_map_object(object, &path);
        hd_elf_symbol symbol;
        if (hd_elf_find_definition(hd_elf_symbol_table(file, HD_ELF_DYNAMIC_SYMBOLS), name,
                                   &symbol))
            address = object->l_addr + symbol.value;
        hd_loader_unmap(file);
    }
    return address;
}

/* Where this fails, NVIDIA's runtime runs, and the driver explains why it cannot go on. */
static void redirect(const struct link_map *object, Lmid_t space)
{
    __typeof__(&dlmopen) open_library = (__typeof__(&dlmopen))find_function(object, "dlmopen");
    __typeof__(&dlsym) find_symbol = (__typeof__(&dlsym))find_function(object, "dlsym");
    hd_path module;
    hd_loader_folder(&module);
    hd_path_add(&module, HD_REDIRECT_MODULE, sizeof HD_REDIRECT_MODULE - 1);
    /* dlopen would load it beside its caller, apart from the program. */
    void *handle = open_library && find_symbol ? open_library(space, module.text, RTLD_NOW) : NULL;
    if (!handle)
        return;
    const char *path;
    const hd_bytes file = hd_loader_map_object(object, &path);
    ((__typeof__(&hd_redirect_static_runtime))find_symbol(handle, "hd_redirect_static_runtime"))(
        file, path, object->l_addr);
    hd_loader_unmap(file);
}

/* The whole batch is redirected at once, since a constructor may reach another object's runtime
 * before that object's turn: of an inline function that both have, one copy serves both. */
static void initialize(int count, char **arguments, char **environment, interception *first)
{
    initializer *own = (initializer *)(uintptr_t)initializer_of(first->object);
    interception *kept = first;
    do {
        hd_loader_write_code(initializer_of(kept->object), kept->covered);
        kept = kept->next;
    } while (kept != first);
    do {
        const interception done = *kept;
        HD_SYSTEM_CALL(munmap, (long)kept, sizeof *kept);
        redirect(done.object, done.space);
        kept = done.next;
    } while (kept != first);
    own(count, arguments, environment);
}

void hd_loader_intercept(const struct link_map *object, Lmid_t space, hd_bytes file)
{
    /* One that has the shared runtime may have such inline functions too. */
    const bool is_concerned =
        hd_names_static_runtime(file) || (batch && hd_elf_imports(file, "__cudaRegisterFatBinary"));
    uint8_t *code = is_concerned ? initializer_of(object) : NULL;
    interception *kept = code ? hd_loader_allocate(sizeof *kept) : NULL;
    if (!kept)
        return;
    *kept = (interception){.object = object, .space = space, .next = batch ? batch->next : kept};
    memcpy(kept->covered, code, sizeof kept->covered);
    uint8_t jump[HD_JUMP_WITH_WORD_BYTES];
    hd_write_jump_with_word(jump, (uintptr_t)initialize, (uintptr_t)kept);
    if (!hd_loader_write_code(code, jump))
        HD_SYSTEM_CALL(munmap, (long)kept, sizeof *kept);
    else if (batch)
        batch->next = kept;
    else
        batch = kept;
}

void hd_loader_end_batch(void)
{
    batch = NULL;
}
