#include "core/work/child.h"

#include "core/base/backend.h"
#include "util/alloc.h"
#include "util/log.h"

#include <string.h>

/* As device code names them. The first three all stand for the block's own stream. */
enum {
    NULL_STREAM,
    LEGACY_STREAM,
    PER_THREAD_STREAM,
    TAIL_STREAM,
    FORGET_STREAM,
    FIRST_HANDLE = 256
};

/* A stream or an event: what later work must follow. */
typedef struct marker {
    hd_command *last; /* retained; may be null */
    hd_child_object kind;
    uint64_t unfinished; /* in a block's own stream: what the block has started in any */
} marker;

typedef struct child {
    struct child *next; /* among the tail launches that have yet to start */
    hd_command *command, *parent;
    marker *block; /* null for a tail launch */
    uint32_t depth;
    bool is_tail;
} child;

typedef struct hd_family {
    hd_map named, block_streams; /* of marker: by handle, and by block */
    hd_map buffers;              /* by their parameters' address */
    hd_map errors;               /* by thread */
    child *tails, *last_tail;
} hd_family;

/* Null until its device code has needed one. */
static hd_family *find_family(const hd_command *grid)
{
    return hd_launch_state_of(grid)->family;
}

static hd_family *family_of(hd_command *grid)
{
    hd_launch_state *state = hd_launch_state_of(grid);
    if (!state->family)
        state->family = hd_calloc(1, sizeof *state->family);
    return state->family;
}

static void child_ended(hd_command *command)
{
    child *record = command->user;
    hd_command *parent = record->parent;
    if (record->block)
        record->block->unfinished--;
    free(record);
    hd_command_finish(parent);
}

/* Null for a grid that the host launched. */
static child *as_child(const hd_command *command)
{
    return command->ended == child_ended ? command->user : NULL;
}

static void point_at(marker *mark, hd_command *command)
{
    hd_command_retain(command);
    hd_command_release(mark->last);
    mark->last = command;
}

static void free_marker(marker *mark)
{
    hd_command_release(mark->last);
    free(mark);
}

static marker *add_marker(hd_map *map, uint64_t key, hd_child_object kind)
{
    marker *mark = hd_calloc(1, sizeof *mark);
    if (!mark || !hd_map_put(map, key, mark)) {
        free(mark);
        return NULL;
    }
    mark->kind = kind;
    return mark;
}

static CUresult find_named(const hd_caller *caller, hd_child_object kind, uint64_t handle,
                           marker **mark)
{
    const hd_family *family = find_family(caller->grid);
    *mark = family ? hd_map_get(&family->named, handle) : NULL;
    return *mark && (*mark)->kind == kind ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult find_stream(const hd_caller *caller, uint64_t handle, marker **stream)
{
    if (handle == TAIL_STREAM || handle == FORGET_STREAM)
        return CUDA_ERROR_INVALID_VALUE;
    if (handle > PER_THREAD_STREAM)
        return find_named(caller, HD_CHILD_STREAM, handle, stream);
    hd_family *family = family_of(caller->grid);
    if (!family)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (!(*stream = hd_map_get(&family->block_streams, caller->block)))
        *stream = add_marker(&family->block_streams, caller->block, HD_CHILD_STREAM);
    return *stream ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult create_child(hd_command *parent, const hd_work *work, bool is_tail, child **created)
{
    const child *above = as_child(parent);
    uint32_t depth = above ? above->depth + !(is_tail && above->is_tail) : 1;
    if (depth > HD_MAX_LAUNCH_DEPTH && work->type->is_grid) {
        hd_log(HD_LOG_WARNING, "%s was not launched: launches nest at most %d deep",
               hd_work_name(work), HD_MAX_LAUNCH_DEPTH);
        return HD_ERROR_LAUNCH_TOO_DEEP;
    }
    child *record = family_of(parent) ? hd_malloc(sizeof *record) : NULL;
    if (!record)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *record = (child){.parent = parent, .depth = depth, .is_tail = is_tail};
    CUresult status = hd_command_create(parent->context, parent, work, &record->command);
    if (status) {
        free(record);
        return status;
    }
    record->command->ended = child_ended;
    record->command->user = record;
    *created = record;
    return CUDA_SUCCESS;
}

/* `stream` and `also` may be null. */
static CUresult start_child(const hd_caller *caller, const hd_work *work, marker *stream,
                            hd_command *also)
{
    child *record;
    marker *block;
    HD_TRY(find_stream(caller, NULL_STREAM, &block));
    HD_TRY(create_child(caller->grid, work, false, &record));
    hd_command *command = record->command;
    record->block = block;
    block->unfinished++;
    caller->grid->unfinished++;
    hd_command_after(command, stream ? stream->last : NULL);
    CUresult status = hd_command_after(command, also);
    if (stream)
        point_at(stream, command);
    hd_command_go(command);
    return status;
}

CUresult hd_child_queue(const hd_caller *caller, uint64_t stream_handle, const hd_work *work)
{
    if (stream_handle != TAIL_STREAM) {
        marker *stream = NULL;
        if (stream_handle != FORGET_STREAM)
            HD_TRY(find_stream(caller, stream_handle, &stream));
        return start_child(caller, work, stream, NULL);
    }
    child *record;
    HD_TRY(create_child(caller->grid, work, true, &record));
    hd_family *family = find_family(caller->grid);
    *(family->tails ? &family->last_tail->next : &family->tails) = record;
    family->last_tail = record;
    return CUDA_SUCCESS;
}

uint64_t hd_child_unfinished(const hd_caller *caller)
{
    const hd_family *family = find_family(caller->grid);
    const marker *block = family ? hd_map_get(&family->block_streams, caller->block) : NULL;
    return block ? block->unfinished : 0;
}

CUresult hd_child_function(const hd_caller *caller, uint64_t handle, hd_function **function)
{
    *function = hd_object_find(handle, &hd_function_type);
    return *function && (*function)->module->object.context == caller->grid->context
               ? CUDA_SUCCESS
               : HD_ERROR_INVALID_DEVICE_FUNCTION;
}

static CUresult launch_child(const hd_caller *caller, const heddle_child_launch *request)
{
    /* Ahead of its parent's blocks, so that launches do not pile up. */
    const int32_t above = hd_launch_state_of(caller->grid)->launch.priority;
    hd_launch launch = {.work = {.type = &hd_launch_type,
                                 .has_priority = true,
                                 .priority = above - (above > HD_HIGHEST_PRIORITY)},
                        .dynamic_shared_bytes = request->dynamic_shared_bytes,
                        .parameters = request->parameters};
    memcpy(launch.grid, request->grid, sizeof launch.grid);
    memcpy(launch.block, request->block, sizeof launch.block);
    HD_TRY(hd_child_function(caller, request->kernel, &launch.function));
    CUresult status = hd_launch_check(&launch);
    if (status)
        return status == CUDA_ERROR_INVALID_VALUE ? HD_ERROR_INVALID_CONFIGURATION : status;
    return hd_child_queue(caller, request->stream, &launch.work);
}

heddle_status hd_child_launch(const heddle_launch *parent, const heddle_child_launch *request)
{
    hd_lock();
    CUresult status = launch_child(&(hd_caller){parent->owner, request->parent_block, 0}, request);
    hd_unlock();
    return status;
}

CUresult hd_child_create(const hd_caller *caller, hd_child_object kind, uint64_t *handle)
{
    static uint64_t next_handle = FIRST_HANDLE;
    hd_family *family = family_of(caller->grid);
    *handle = next_handle++;
    return family && add_marker(&family->named, *handle, kind) ? CUDA_SUCCESS
                                                               : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult hd_child_destroy(const hd_caller *caller, hd_child_object kind, uint64_t handle)
{
    marker *mark;
    HD_TRY(find_named(caller, kind, handle, &mark));
    hd_map_remove(&find_family(caller->grid)->named, handle);
    free_marker(mark);
    return CUDA_SUCCESS;
}

CUresult hd_child_record(const hd_caller *caller, uint64_t event_handle, uint64_t stream_handle)
{
    marker *event, *stream;
    HD_TRY(find_named(caller, HD_CHILD_EVENT, event_handle, &event));
    HD_TRY(find_stream(caller, stream_handle, &stream));
    point_at(event, stream->last);
    return CUDA_SUCCESS;
}

CUresult hd_child_wait(const hd_caller *caller, uint64_t stream_handle, uint64_t event_handle)
{
    marker *event, *stream;
    HD_TRY(find_named(caller, HD_CHILD_EVENT, event_handle, &event));
    HD_TRY(find_stream(caller, stream_handle, &stream));
    return start_child(caller, &hd_no_work, stream, event->last);
}

static void report_buffer(hd_context *context, const hd_child_buffer *buffer,
                          heddle_event_kind kind)
{
    HD_REPORT(context, .kind = kind, .memory = HEDDLE_MEMORY_HEAP,
              .address = (uintptr_t)buffer->launch.parameters, .bytes = buffer->size);
}

hd_child_buffer *hd_child_buffer_create(const hd_caller *caller, size_t size)
{
    hd_context *context = caller->grid->context;
    hd_family *family = family_of(caller->grid);
    hd_child_buffer *buffer = family ? hd_calloc(1, sizeof *buffer) : NULL;
    size = HD_MAX(size, 1);
    if (!buffer || !hd_heap_take(&context->memory->device, size, &buffer->block)) {
        free(buffer);
        return NULL;
    }
    buffer->launch.size = sizeof buffer->launch;
    buffer->launch.parameters = memset(buffer->block.address, 0, size);
    buffer->size = size;
    report_buffer(context, buffer, HEDDLE_EVENT_ALLOCATE);
    if (hd_map_put(&family->buffers, hd_address(buffer->block.address), buffer))
        return buffer;
    hd_child_buffer_free(context, buffer);
    return NULL;
}

hd_child_buffer *hd_child_buffer_take(const hd_caller *caller, uint64_t parameters)
{
    hd_family *family = find_family(caller->grid);
    return family ? hd_map_remove(&family->buffers, parameters) : NULL;
}

void hd_child_buffer_free(hd_context *context, hd_child_buffer *buffer)
{
    report_buffer(context, buffer, HEDDLE_EVENT_FREE);
    hd_heap_give(&context->memory->device, &buffer->block);
    free(buffer);
}

static uint64_t thread_key(const hd_caller *caller)
{
    return caller->block << 12 | caller->thread;
}

CUresult hd_child_error(const hd_caller *caller)
{
    const hd_family *family = find_family(caller->grid);
    return family ? (CUresult)(uintptr_t)hd_map_get(&family->errors, thread_key(caller))
                  : CUDA_SUCCESS;
}

void hd_child_set_error(const hd_caller *caller, CUresult error)
{
    hd_family *family = error ? family_of(caller->grid) : find_family(caller->grid);
    if (!error && family)
        hd_map_remove(&family->errors, thread_key(caller));
    else if (error && (!family ||
                       !hd_map_put(&family->errors, thread_key(caller), (void *)(uintptr_t)error)))
        hd_context_fail(caller->grid->context, CUDA_ERROR_OUT_OF_MEMORY,
                        "no memory to record a device thread's error");
}

static void free_markers(hd_map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            free_marker(map->slots[i].value);
    hd_map_free(map);
}

static void free_family(hd_command *grid)
{
    hd_family *family = find_family(grid);
    free_markers(&family->named);
    free_markers(&family->block_streams);
    for (size_t i = 0; i < family->buffers.capacity; i++)
        if (family->buffers.slots[i].value)
            hd_child_buffer_free(grid->context, family->buffers.slots[i].value);
    hd_map_free(&family->buffers);
    hd_map_free(&family->errors);
    free(family);
    hd_launch_state_of(grid)->family = NULL;
}

/* A tail launch's own tail launches go first in the queue that it came from, and it ends. So a
 * kernel that keeps launching itself this way takes no more memory as it goes. */
static void hand_tails_up(hd_family *family, hd_command *parent)
{
    hd_family *above = find_family(parent);
    for (child *tail = family->tails; tail; tail = tail->next)
        tail->parent = parent;
    family->last_tail->next = above->tails;
    if (!above->tails)
        above->last_tail = family->last_tail;
    above->tails = family->tails;
    family->tails = NULL;
}

void hd_family_continue(hd_command *grid)
{
    hd_family *family = find_family(grid);
    const child *self = as_child(grid);
    if (family->tails && self && self->is_tail)
        hand_tails_up(family, self->parent);
    child *next = family->tails;
    if (!next) {
        free_family(grid);
        return;
    }
    family->tails = next->next;
    grid->unfinished++;
    hd_command_go(next->command);
}
