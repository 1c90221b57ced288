/* The calls of rtld-audit(7). */
#include "loader/loader.h"

#define EXPORTED __attribute__((visibility("default")))

static enum { BEFORE_PROGRAM, STARTING, STARTED } phase;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
 */
EXPORTED unsigned la_version(unsigned version)
{
    hd_loader_find_room();
    return HD_MIN(version, LAV_CURRENT);
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned stage)
{
    return (char *)hd_loader_choose(name, stage, (const struct link_map *)*cookie);
}

EXPORTED unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie)
{
    (void)cookie;
    const char *path;
    const hd_bytes file = hd_loader_map_object(object, &path);
    if (phase == STARTING)
        hd_loader_make_room(object, file);
    hd_loader_intercept(object, space, file);
    hd_loader_decline_attention(object, file);
    hd_loader_unmap(file);
    if (phase == BEFORE_PROGRAM)
        phase = STARTING;
    return 0; /* calls between objects are not watched, so they cost nothing more */
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned activity)
{
    (void)cookie;
    if (activity != LA_ACT_CONSISTENT)
        return;
    hd_loader_end_batch();
    if (phase == STARTING)
        phase = STARTED;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter) */
