#include "core/base/thread.h"

#include "core/base/context.h"
#include "util/alloc.h"

HD_FAST_THREAD_LOCAL hd_thread hd_this_thread;
static pthread_key_t exit_key;
static bool has_exit_key;

static void thread_exits(void *argument)
{
    hd_thread *thread = argument;
    if (thread->streams.count && hd_driver_is_running()) {
        hd_lock();
        for (size_t i = 0; i < thread->streams.count; i++)
            hd_object_close_handle(thread->streams.items[i]);
        hd_unlock();
    }
    free(thread->contexts.items);
    free(thread->streams.items);
    *thread = (hd_thread){0};
}

CUresult hd_handles_make_room(hd_handles *list)
{
    if (list->count < list->capacity)
        return CUDA_SUCCESS;
    hd_assert_locked();
    has_exit_key = has_exit_key || pthread_key_create(&exit_key, thread_exits) == 0;
    if (!has_exit_key || pthread_setspecific(exit_key, &hd_this_thread))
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
    const hd_handles *stack = &hd_this_thread.contexts;
    return stack->count ? (CUcontext)(uintptr_t)stack->items[stack->count - 1] : NULL;
}

CUresult hd_context_stack_push(CUcontext handle)
{
    hd_handles *stack = &hd_this_thread.contexts;
    HD_TRY(hd_handles_make_room(stack));
    stack->items[stack->count++] = (uintptr_t)handle;
    return CUDA_SUCCESS;
}

CUcontext hd_context_stack_pop(void)
{
    CUcontext top = hd_context_stack_top();
    if (top)
        hd_this_thread.contexts.count--;
    return top;
}
