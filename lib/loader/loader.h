/* heddle-loader.so, which `heddle run` names in LD_AUDIT. The dynamic loader asks it about each
 * library that it seeks, and tells it of each that it maps. See docs/loader.md.
 *
 * It is in every process, so it has no C library: only lib/util/freestanding.c and system calls.
 * The dynamic loader's lock covers all its calls. */
#ifndef HD_LOADER_LOADER_H
#define HD_LOADER_LOADER_H

#include "arch/loading.h"
#include "image/bytes.h"

#include <limits.h>
#include <link.h>

#define HD_SYSTEM_CALL(name, ...) hd_system_call(SYS_##name, (const long[6]){__VA_ARGS__})

/* process.c: what the C library would tell. */

extern char **hd_loader_arguments, **hd_loader_environment;

/* Null if it is not set. */
const char *hd_loader_variable(const char *name);

/* Whether the dynamic loader itself was executed, and given the program's name, as by ldd. */
bool hd_loader_was_run_by_name(void);

/* Zeroed; null if there is no memory. It is given back with munmap. */
void *hd_loader_allocate(size_t size);

/* Whether LD_PRELOAD had that text in it when the process started. */
bool hd_loader_preloads(const char *text);

static inline bool hd_loader_is_under_valgrind(void)
{
    return hd_loader_preloads("/vgpreload_core");
}

typedef struct hd_path {
    char text[PATH_MAX];
    size_t length;
} hd_path;

/* What does not fit is dropped. */
void hd_path_add(hd_path *path, const char *text, size_t length);

/* Starts `path` as the loader's own folder, with a final slash. */
void hd_loader_folder(hd_path *path);

/* Empty if it cannot be read. */
hd_bytes hd_loader_map(const char *path);
void hd_loader_unmap(hd_bytes file);

/* The first object of its namespace, which is the program unless dlmopen made that. */
static inline const struct link_map *hd_loader_first_object(const struct link_map *object)
{
    while (object->l_prev)
        object = object->l_prev;
    return object;
}

/* The file that `object` was loaded from, and its path; empty if that is gone or has changed. */
hd_bytes hd_loader_map_object(const struct link_map *object, const char **path);

/* names.c: Heddle's libraries take the place of NVIDIA's. */

/* What to load for `seeker` in place of `name`, which may be itself. `stage` is an LA_SER_
 * constant. */
const char *hd_loader_choose(const char *name, unsigned stage, const struct link_map *seeker);

/* thread_room.c: room for the thread-local variables of the libraries that a program starts with.
 */

void hd_loader_find_room(void);

/* May start the program again, before any of its code has run. */
void hd_loader_make_room(const struct link_map *object, hd_bytes file);

/* intercept.c: NVIDIA's static runtime. */

/* If `object` holds that, has it redirected before its constructors run. */
void hd_loader_intercept(const struct link_map *object, Lmid_t space, hd_bytes file);

/* All that the program's start, or one dlopen, brings in has been mapped. */
void hd_loader_end_batch(void);

/* False if the code cannot be made writable. */
bool hd_loader_write_code(uint8_t *code, const uint8_t bytes[HD_JUMP_WITH_WORD_BYTES]);

/* attention.c: if `object` is PyTorch, keeps it from choosing cuDNN for attention. */
void hd_loader_decline_attention(const struct link_map *object, hd_bytes file);

#endif
