/* With an audit module, glibc lays out each thread's static storage before it has seen the
 * program's libraries. Those that need a place there must then fit in a reserve of about 1.5 KiB,
 * which jemalloc, ThreadSanitizer and rustc's do not. A tunable enlarges the reserve, but every
 * thread's stack pays for it, so it is given only to a program that needs it, by starting that
 * program again. */
#include "image/elf.h"
#include "loader/loader.h"

#include <sys/mman.h>
#include <sys/syscall.h>

/* glibc ignores the first tunable, which marks the variable as ours. */
static const char request[] = "GLIBC_TUNABLES=heddle=1:glibc.rtld.optional_static_tls=";

/* Libraries that are opened later count on the rest of the usual reserve. */
enum { USUAL_ROOM = 768, SPARE_ROOM = 4096 };

static uint64_t room = USUAL_ROOM, needed;
static size_t variable_count; /* less our request, which is last */

void hd_loader_find_room(void)
{
    static char replacement[] = "_HEDDLE_RESTARTED=1";
    while (hd_loader_environment[variable_count])
        variable_count++;
    char **last = variable_count ? &hd_loader_environment[variable_count - 1] : NULL;
    if (!last || strncmp(*last, request, sizeof request - 1) != 0)
        return;
    room = 0;
    for (const char *digit = *last + sizeof request - 1; *digit; digit++)
        room = room * 10 + (uint64_t)(*digit - '0');
    /* Children must not inherit it. Ending the list early would hide the auxiliary vector. */
    *last = replacement;
    variable_count--;
}

static void add_number(hd_path *text, uint64_t number)
{
    uint64_t unit = 1;
    while (number / unit >= 10)
        unit *= 10;
    for (; unit; unit /= 10)
        hd_path_add(text, &"0123456789"[number / unit % 10], 1);
}

/* If this fails, the dynamic loader goes on, and says what it lacks. */
static void start_again(const struct link_map *object)
{
    static hd_path variable;
    while (object->l_prev)
        object = object->l_prev;
    const char *path;
    hd_loader_unmap(hd_loader_map_object(object, &path));
    const long size = (long)((variable_count + 2) * sizeof(char *));
    const long memory =
        HD_SYSTEM_CALL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory < 0)
        return;
    char **environment = (char **)memory;
    variable.length = 0;
    hd_path_add(&variable, request, sizeof request - 1);
    add_number(&variable, needed + SPARE_ROOM);
    memcpy((void *)environment, (void *)hd_loader_environment, variable_count * sizeof(char *));
    environment[variable_count] = variable.text;
    HD_SYSTEM_CALL(execve, (long)path, (long)hd_loader_arguments, (long)environment);
    HD_SYSTEM_CALL(munmap, memory, size);
}

void hd_loader_make_room(const struct link_map *object, hd_bytes file)
{
    const hd_elf_segment storage = hd_elf_find_segment(file, PT_TLS);
    if (!storage.size || !hd_elf_may_need_static_tls(file))
        return;
    needed += storage.size + storage.alignment;
    /* Starting again would leave Valgrind behind. */
    if (needed > room && !hd_loader_is_under_valgrind())
        start_again(object);
}
