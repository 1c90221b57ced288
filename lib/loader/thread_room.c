/* With an audit module, glibc lays out each thread's static storage before it has seen the
 * program's libraries. Those that need a place there must then fit in a reserve of about 1.5 KiB,
 * which jemalloc, ThreadSanitizer and rustc's do not. A tunable enlarges the reserve, but every
 * thread's stack pays for it, so it is given only to a program that needs it, by starting that
 * program again. */
#include "image/elf.h"
#include "loader/loader.h"

#include <fcntl.h>
#include <sys/syscall.h>

#define TUNABLE "glibc.rtld.optional_static_tls="

/* glibc ignores the first tunable, which marks the variable as ours. */
static const char request[] = "GLIBC_TUNABLES=heddle=1:" TUNABLE;

/* Libraries that are opened later count on the rest of the usual reserve. */
enum { USUAL_ROOM = 768, SPARE_ROOM = 4096, RESERVE_ALIGNMENT = 64 };

static uint64_t room = USUAL_ROOM, needed;
static size_t variable_count; /* less our request, which is last */

/* In any of C's three bases, as glibc reads it. */
static uint64_t read_number(const char *text)
{
    const bool is_hex = !strncmp(text, "0x", 2) || !strncmp(text, "0X", 2);
    const uint64_t base = is_hex ? 16 : *text == '0' ? 8 : 10;
    uint64_t number = 0;
    for (text += is_hex ? 2 : 0; *text && *text != ':'; text++)
        number = number * base + (uint64_t)(*text <= '9' ? *text - '0' : (*text | ' ') - 'a' + 10);
    return number;
}

/* The user's own setting is for the libraries that are opened later. Ours overrides it. */
static uint64_t kept_room(void)
{
    const char *tunables = hd_loader_variable("GLIBC_TUNABLES");
    const char *setting = tunables ? strstr(tunables, TUNABLE) : NULL;
    return setting ? read_number(setting + sizeof TUNABLE - 1) : 0;
}

void hd_loader_find_room(void)
{
    static char replacement[] = "_HEDDLE_RESTARTED=1";
    while (hd_loader_environment[variable_count])
        variable_count++;
    char **last = variable_count ? &hd_loader_environment[variable_count - 1] : NULL;
    if (!last || strncmp(*last, request, sizeof request - 1) != 0)
        return;
    const uint64_t granted = read_number(*last + sizeof request - 1);
    /* Children must not inherit it. Ending the list early would hide the auxiliary vector. */
    *last = replacement;
    variable_count--;
    room = granted - kept_room();
}

static void add_number(hd_path *text, uint64_t number)
{
    uint64_t unit = 1;
    while (number / unit >= 10)
        unit *= 10;
    for (; unit; unit /= 10)
        hd_path_add(text, &"0123456789"[number / unit % 10], 1);
}

/* The dynamic loader has taken its own name and options off the list, so the kernel is asked. */
static void execute_dynamic_loader(char **environment)
{
    enum { MOST_BYTES = 8 << 20 }; /* more than execve takes */
    static hd_path path;
    const size_t size = MOST_BYTES * (1 + sizeof(char *));
    char **words = (char **)hd_loader_allocate(size), **end = words;
    if (!words)
        return;
    char *text = (char *)(words + MOST_BYTES);
    const long fd = HD_SYSTEM_CALL(openat, AT_FDCWD, (long)"/proc/self/cmdline", O_RDONLY);
    long length = 0;
    for (long got; (got = HD_SYSTEM_CALL(read, fd, (long)text + length, MOST_BYTES - length)) > 0;)
        length += got;
    HD_SYSTEM_CALL(close, fd);
    for (char *word = text; word < text + length; word += strlen(word) + 1)
        *end++ = word;
    HD_SYSTEM_CALL(readlinkat, AT_FDCWD, (long)"/proc/self/exe", (long)path.text, PATH_MAX - 1);
    HD_SYSTEM_CALL(execve, (long)path.text, (long)words, (long)environment);
    HD_SYSTEM_CALL(munmap, (long)words, (long)size);
}

/* Adds the variable `added`, or with null, removes LD_AUDIT. If this fails, the dynamic loader goes
 * on, and says what it lacks. */
static void start_again(const struct link_map *object, char *added)
{
    const size_t size = (variable_count + 2) * sizeof(char *);
    char **environment = (char **)hd_loader_allocate(size), **end = environment;
    if (!environment)
        return;
    for (size_t i = 0; i < variable_count; i++)
        if (added || strncmp(hd_loader_environment[i], "LD_AUDIT=", sizeof "LD_AUDIT") != 0)
            *end++ = hd_loader_environment[i];
    *end = added;
    if (hd_loader_was_run_by_name()) {
        execute_dynamic_loader(environment);
    } else {
        const char *path;
        hd_loader_unmap(hd_loader_map_object(hd_loader_first_object(object), &path));
        HD_SYSTEM_CALL(execve, (long)path, (long)hd_loader_arguments, (long)environment);
    }
    HD_SYSTEM_CALL(munmap, (long)environment, (long)size);
}

void hd_loader_make_room(const struct link_map *object, hd_bytes file)
{
    static hd_path variable;
    const hd_elf_segment storage = hd_elf_find_segment(file, PT_TLS);
    /* Starting again would leave Valgrind behind. */
    if (!storage.size || !hd_elf_may_need_static_tls(file) || hd_loader_is_under_valgrind())
        return;
    /* No tunable aligns the reserve further, so this program can start only without the loader. */
    if (storage.alignment > RESERVE_ALIGNMENT && hd_elf_needs_static_tls(file) &&
        hd_loader_variable("LD_AUDIT"))
        start_again(object, NULL);
    needed += storage.size + storage.alignment;
    if (needed <= room)
        return;
    variable.length = 0;
    hd_path_add(&variable, request, sizeof request - 1);
    add_number(&variable, needed + SPARE_ROOM + kept_room());
    start_again(object, variable.text);
}
