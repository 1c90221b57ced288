#include "core/base/omission.h"

#include "core/base/context.h"
#include "util/log.h"

atomic_bool hd_any_omission;

void hd_omission_note(const hd_omission *omission)
{
    hd_lock();
    hd_context *context = hd_context_if_active(hd_context_stack_top());
    hd_omission *earlier = context ? &context->omission : NULL;
    if (earlier && (!earlier->error || earlier->kind == HD_OMISSION_PROBE)) {
        *earlier = *omission;
    } else if (earlier) {
        earlier->error = omission->error;
        earlier->is_lasting |= omission->is_lasting;
        /* The two may have different callers, and one's report would not speak for the other. */
        if (earlier->image != omission->image || omission->kind == HD_OMISSION_SHARED)
            earlier->kind = HD_OMISSION_SHARED;
    }
    hd_any_omission = true;
    hd_unlock();
}

static void excuse(CUresult named, bool probes)
{
    if (HD_LIKELY(!hd_any_omission) || !hd_driver_is_running())
        return;
    hd_lock();
    bool any_left = false;
    HD_FOR_LIST (link, hd_contexts()) {
        hd_omission *omission = &HD_CONTAINER(link, hd_context, link)->omission;
        if ((omission->error == named && omission->kind != HD_OMISSION_SHARED) ||
            (probes && omission->kind == HD_OMISSION_PROBE))
            omission->error = CUDA_SUCCESS;
        any_left |= omission->error != CUDA_SUCCESS;
    }
    hd_any_omission = any_left;
    hd_unlock();
}

void hd_omission_excuse_error(CUresult named)
{
    excuse(named, false);
}

void hd_omission_excuse_probes(void)
{
    excuse(CUDA_SUCCESS, true);
}

CUresult hd_omission_error(hd_context *context)
{
    hd_assert_locked();
    hd_omission *omission = &context->omission;
    if (HD_LIKELY(!omission->error))
        return CUDA_SUCCESS;
    hd_log(HD_LOG_ERROR, "results are withheld, since a kernel could not be loaded: %s",
           omission->kernel);
    omission->kind = HD_OMISSION_WORK;
    if (!omission->is_lasting)
        return omission->error;
    hd_context_fail(context, omission->error, NULL);
    return hd_context_error(context);
}
