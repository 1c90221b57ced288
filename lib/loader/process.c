#include "image/elf.h"
#include "loader/loader.h"
#include "loader/module.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

char **hd_loader_arguments, **hd_loader_environment;

/* Copied at the start, since a program may write over its environment, as setproctitle does. */
static hd_path folder, preloads;
static const char *executed_path;
static bool has_interpreter;

const char *hd_loader_variable(const char *name)
{
    const size_t length = strlen(name);
    for (char **entry = hd_loader_environment; *entry; entry++)
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

void hd_path_add(hd_path *path, const char *text, size_t length)
{
    length = HD_MIN(length, sizeof path->text - 1 - path->length);
    memcpy(path->text + path->length, text, length);
    path->length += length;
    path->text[path->length] = '\0';
}

void hd_loader_folder(hd_path *path)
{
    path->length = 0;
    hd_path_add(path, folder.text, folder.length);
}

bool hd_loader_preloads(const char *text)
{
    return strstr(preloads.text, text);
}

static void find_folder(void)
{
    const char *list = hd_loader_variable("LD_AUDIT");
    const char *slash = list ? strstr(list, "/" HD_LOADER_MODULE) : NULL, *start = slash;
    if (!slash)
        return;
    while (start > list && start[-1] != ':')
        start--;
    hd_path_add(&folder, start, (size_t)(slash + 1 - start));
}

/* The kernel's auxiliary vector follows the environment. */
static void read_auxiliary_vector(void)
{
    char **end = hd_loader_environment;
    while (*end)
        end++;
    for (const Elf64_auxv_t *entry = (const void *)(end + 1); entry->a_type != AT_NULL; entry++) {
        if (entry->a_type == AT_EXECFN)
            executed_path = (const char *)entry->a_un.a_val;
        if (entry->a_type == AT_BASE)
            has_interpreter = entry->a_un.a_val;
    }
}

bool hd_loader_was_run_by_name(void)
{
    return !has_interpreter;
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment)
{
    (void)count;
    hd_loader_arguments = arguments;
    hd_loader_environment = environment;
    find_folder();
    read_auxiliary_vector();
    const char *preloaded = hd_loader_variable("LD_PRELOAD");
    if (preloaded)
        hd_path_add(&preloads, preloaded, strlen(preloaded));
}

void *hd_loader_allocate(size_t size)
{
    const long memory = HD_SYSTEM_CALL(mmap, 0, (long)size, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory < 0 ? NULL : (void *)memory;
}

hd_bytes hd_loader_map(const char *path)
{
    const long fd = HD_SYSTEM_CALL(openat, AT_FDCWD, (long)path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return (hd_bytes){0};
    const long size = HD_SYSTEM_CALL(lseek, fd, 0, SEEK_END);
    const long data = size > 0 ? HD_SYSTEM_CALL(mmap, 0, size, PROT_READ, MAP_PRIVATE, fd, 0) : -1;
    HD_SYSTEM_CALL(close, fd);
    return data < 0 ? (hd_bytes){0} : (hd_bytes){(const uint8_t *)data, (size_t)size};
}

void hd_loader_unmap(hd_bytes file)
{
    if (file.size)
        HD_SYSTEM_CALL(munmap, (long)file.data, (long)file.size);
}

static hd_bytes map_if_same(const struct link_map *object, const char *path)
{
    const hd_bytes file = path ? hd_loader_map(path) : (hd_bytes){0};
    const hd_elf_segment dynamic = hd_elf_find_segment(file, PT_DYNAMIC);
    if (dynamic.size && object->l_addr + dynamic.address == (uintptr_t)object->l_ld)
        return file;
    hd_loader_unmap(file);
    return (hd_bytes){0};
}

hd_bytes hd_loader_map_object(const struct link_map *object, const char **path)
{
    if (*object->l_name) {
        *path = object->l_name;
        return map_if_same(object, *path);
    }
    /* The program has no name in the list. What was executed may have been a script for it. */
    const char *const paths[] = {executed_path, hd_loader_arguments[0], "/proc/self/exe"};
    hd_bytes file = {0};
    for (size_t i = 0; !file.size && i < HD_COUNT(paths); i++) {
        *path = paths[i];
        file = map_if_same(object, *path);
    }
    return file;
}
