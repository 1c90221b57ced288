#include "core/queue/work.h"

#include "util/alloc.h"

#include <string.h>

/* These first members make a null pointer a null object. */
static void for_each_object(const hd_work *work, void (*visit)(hd_object *object))
{
    switch (work->kind) {
    case HD_WORK_LAUNCH: visit(&work->launch.function->module->object); break;
    case HD_WORK_COPY:
        visit((hd_object *)work->copy.to.allocation);
        visit((hd_object *)work->copy.from.allocation);
        break;
    case HD_WORK_FILL: visit((hd_object *)work->fill.allocation); break;
    case HD_WORK_CUSTOM: visit(work->custom.object); break;
    default: break;
    }
}

size_t hd_work_extra_bytes(const hd_work *work)
{
    if (work->kind == HD_WORK_LAUNCH)
        return work->launch.function->kernel->parameter_bytes;
    if (work->kind == HD_WORK_MEMORY_OPS)
        return work->memory_ops.count * sizeof *work->memory_ops.ops;
    return 0;
}

void hd_work_clone_into(hd_work *copy, const hd_work *work, void *extra)
{
    size_t size = hd_work_extra_bytes(work);
    const void *source = NULL;
    *copy = *work;
    if (work->kind == HD_WORK_LAUNCH) {
        source = copy->launch.parameters;
        copy->launch.parameters = extra;
    } else if (work->kind == HD_WORK_MEMORY_OPS) {
        source = copy->memory_ops.ops;
        copy->memory_ops.ops = extra;
    }
    if (size)
        memcpy(extra, source, size);
    for_each_object(copy, hd_object_retain);
}

CUresult hd_work_clone(hd_work *copy, const hd_work *work)
{
    size_t size = hd_work_extra_bytes(work);
    void *extra = size ? hd_malloc(size) : NULL;
    if (size && !extra)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_work_clone_into(copy, work, extra);
    return CUDA_SUCCESS;
}

void hd_work_release_objects(hd_work *work)
{
    hd_work old = *work;
    work->kind = HD_WORK_EMPTY;
    for_each_object(&old, hd_object_release);
}

void hd_work_release(hd_work *work)
{
    if (work->kind == HD_WORK_LAUNCH)
        free((void *)work->launch.parameters);
    else if (work->kind == HD_WORK_MEMORY_OPS)
        free((void *)work->memory_ops.ops);
    hd_work_release_objects(work);
}
