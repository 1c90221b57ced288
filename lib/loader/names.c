/* A library that Heddle stands in for is one whose development link, such as libcublas.so, is in
 * the loader's own folder. */
#include "image/elf.h"
#include "loader/loader.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *base_name(const char *path)
{
    const char *base = path;
    for (; *path; path++)
        if (*path == '/')
            base = path + 1;
    return base;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Wheels rename the libraries that they bundle, as in libcudart-9335f6a2.so.12. */
static size_t less_hash(const char *stem, size_t length)
{
    enum { DIGITS = 8 };
    if (length <= DIGITS || stem[length - DIGITS - 1] != '-')
        return length;
    for (size_t i = length - DIGITS; i < length; i++)
        if (!is_digit(stem[i]) && (stem[i] < 'a' || stem[i] > 'f'))
            return length;
    return length - DIGITS - 1;
}

/* Finds our file for a name such as libcublas.so.12.9.1, of which only the first number counts. */
static bool find_ours(const char *name, bool any_version, hd_path *ours)
{
    const char *suffix = strstr(name, ".so");
    hd_loader_folder(ours);
    if (!ours->length || strncmp(name, "lib", 3) != 0 || !suffix || (suffix[3] && suffix[3] != '.'))
        return false;
    size_t suffix_length = 3;
    if (!any_version && suffix[suffix_length])
        for (suffix_length++; is_digit(suffix[suffix_length]);)
            suffix_length++;
    hd_path_add(ours, name, less_hash(name, (size_t)(suffix - name)));
    hd_path_add(ours, suffix, suffix_length);
    return !HD_SYSTEM_CALL(faccessat, AT_FDCWD, (long)ours->text, R_OK);
}

/* A path may end in a link, such as libcudart.so, so the file's own name says which version it is.
 */
static bool find_ours_for(const char *name, hd_path *ours)
{
    const char *base = base_name(name);
    /* A path in LD_PRELOAD is the user's own choice. */
    if (!find_ours(base, true, ours) || hd_loader_preloads(base_name(ours->text) - 1))
        return false;
    const hd_bytes file = base != name ? hd_loader_map(name) : (hd_bytes){0};
    const char *soname = hd_elf_soname(file);
    const bool found = find_ours(soname ? soname : base, false, ours);
    hd_loader_unmap(file);
    return found;
}

static bool is_loaded(const char *path, const struct link_map *object)
{
    for (object = hd_loader_first_object(object); object; object = object->l_next)
        if (!strcmp(object->l_name, path))
            return true;
    return false;
}

/* The dynamic loader later looks the library up by the name that was asked for, to check its
 * symbols' versions, and aborts if it has not recorded that name. It records a replaced name only
 * for a file that it has yet to load. So where ours is loaded, the name stays, and the first file
 * that the search tries is replaced. */
const char *hd_loader_choose(const char *name, unsigned stage, const struct link_map *seeker)
{
    static hd_path ours;
    static bool replace_next_file;
    if (stage != LA_SER_ORIG)
        return replace_next_file ? ours.text : name;
    const bool found = find_ours_for(name, &ours);
    replace_next_file = found && base_name(name) == name && is_loaded(ours.text, seeker);
    return found && !replace_next_file ? ours.text : name;
}
