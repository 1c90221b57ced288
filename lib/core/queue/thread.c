/* What each host thread has of its own: a stack of contexts, and a default stream in each. */
#include "core/queue/stream.h"

#include "core/driver/runtime.h"
#include "util/alloc.h"

typedef struct handles {
    uint64_t *items;
    size_t count, capacity;
} handles;

typedef struct thread_state {
    handles contexts, streams;
    bool default_per_thread;
} thread_state;

static _Thread_local thread_state this_thread;
static pthread_key_t exit_key;
static bool has_exit_key;

static void thread_exits(void *argument)
{
    thread_state *state = argument;
    if (state->streams.count && hd_driver_is_running()) {
        hd_lock();
        for (size_t i = 0; i < state->streams.count; i++) {
            hd_stream *stream = hd_object_find(state->streams.items[i], &hd_stream_type);
            if (stream)
                hd_object_close(&stream->object);
        }
        hd_unlock();
    }
    free(state->contexts.items);
    free(state->streams.items);
    *state = (thread_state){0};
}

static CUresult make_room(handles *list)
{
    if (list->count < list->capacity)
        return CUDA_SUCCESS;
    has_exit_key = has_exit_key || pthread_key_create(&exit_key, thread_exits) == 0;
    if (!has_exit_key || pthread_setspecific(exit_key, &this_thread))
        return CUDA_ERROR_OUT_OF_MEMORY;
    size_t capacity = 2 * list->capacity + 8;
    uint64_t *items = hd_realloc(list->items, capacity * sizeof *items);
    if (!items)
        return CUDA_ERROR_OUT_OF_MEMORY;
    list->items = items;
    list->capacity = capacity;
    return CUDA_SUCCESS;
}

CUcontext hd_context_stack_top(void)
{
    const handles *stack = &this_thread.contexts;
    return stack->count ? (CUcontext)(uintptr_t)stack->items[stack->count - 1] : NULL;
}

CUresult hd_context_stack_push(CUcontext handle)
{
    handles *stack = &this_thread.contexts;
    HD_TRY(make_room(stack));
    stack->items[stack->count++] = (uintptr_t)handle;
    return CUDA_SUCCESS;
}

CUcontext hd_context_stack_pop(void)
{
    CUcontext top = hd_context_stack_top();
    if (top)
        this_thread.contexts.count--;
    return top;
}

bool hd_stream_default_per_thread(bool per_thread)
{
    bool before = this_thread.default_per_thread;
    this_thread.default_per_thread = per_thread;
    return before;
}

static CUresult own_stream(hd_context *context, hd_stream **stream)
{
    handles *streams = &this_thread.streams;
    for (size_t i = 0; i < streams->count;) {
        *stream = hd_object_find(streams->items[i], &hd_stream_type);
        if (!*stream) /* its context is gone */
            streams->items[i] = streams->items[--streams->count];
        else if ((*stream)->object.context == context)
            return CUDA_SUCCESS;
        else
            i++;
    }
    HD_TRY(make_room(streams));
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
    if (handle == CU_STREAM_PER_THREAD || (!handle && this_thread.default_per_thread))
        return own_stream(context, stream);
    *stream = context->legacy_stream;
    return CUDA_SUCCESS;
}
