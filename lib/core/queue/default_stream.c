/* The default streams: the legacy one, and the one that each host thread has in each context. */
#include "core/queue/stream.h"

#include "core/base/thread.h"

bool hd_stream_default_per_thread(bool per_thread)
{
    bool before = hd_this_thread.default_per_thread;
    hd_this_thread.default_per_thread = per_thread;
    return before;
}

static CUresult own_stream(hd_context *context, hd_stream **stream)
{
    hd_handles *streams = &hd_this_thread.streams;
    for (size_t i = 0; i < streams->count;) {
        *stream = hd_object_find(streams->items[i], &hd_stream_type);
        if (!*stream) /* its context is gone */
            streams->items[i] = streams->items[--streams->count];
        else if ((*stream)->object.context == context)
            return CUDA_SUCCESS;
        else
            i++;
    }
    HD_TRY(hd_handles_make_room(streams));
    HD_TRY(hd_stream_create(context, 0, HD_LOWEST_PRIORITY, stream));
    (*stream)->per_thread = true;
    streams->items[streams->count++] = (*stream)->object.handle;
    return CUDA_SUCCESS;
}

CUresult hd_stream_find(CUstream handle, hd_stream **stream)
{
    if (handle && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD)
        return (*stream = HD_FIND(handle, hd_stream_type)) ? CUDA_SUCCESS
                                                           : CUDA_ERROR_INVALID_HANDLE;
    hd_context *context;
    HD_TRY(hd_context_current(&context));
    if (handle == CU_STREAM_PER_THREAD || (!handle && hd_this_thread.default_per_thread))
        return own_stream(context, stream);
    *stream = context->legacy_stream;
    return CUDA_SUCCESS;
}
