#include "core/queue/work.h"

#include "util/alloc.h"

#include <string.h>

static const hd_work_type no_work_type = {
    .size = sizeof(hd_work), .is_captured = true, .node_type = CU_GRAPH_NODE_TYPE_EMPTY};

const hd_work hd_no_work = {.type = &no_work_type};

const char *hd_work_name(const hd_work *work)
{
    return work->type->name_of ? work->type->name_of(work) : work->type->name;
}

size_t hd_work_bytes(const hd_work *work)
{
    const hd_work_type *type = work->type;
    size_t extra = type->extra_bytes ? type->extra_bytes(work) : 0;
    return hd_round_up(type->size, HD_WORK_ALIGNMENT) + hd_round_up(extra, HD_WORK_ALIGNMENT);
}

hd_work *hd_work_clone_into(void *storage, const hd_work *work)
{
    hd_assert_locked();
    const hd_work_type *type = work->type;
    hd_work *copy = memcpy(storage, work, type->size);
    if (type->adopt)
        type->adopt(copy, (char *)storage + hd_round_up(type->size, HD_WORK_ALIGNMENT));
    return copy;
}

void hd_work_release(hd_work *work)
{
    hd_assert_locked();
    const hd_work_type *type = work->type;
    work->type = &no_work_type;
    if (type->release)
        type->release(work);
}

hd_work *hd_work_clone(const hd_work *work)
{
    void *storage = hd_malloc(hd_work_bytes(work));
    return storage ? hd_work_clone_into(storage, work) : NULL;
}

void hd_work_free(hd_work *work)
{
    if (work)
        hd_work_release(work);
    free(work);
}
