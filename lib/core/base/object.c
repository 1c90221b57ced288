/* A handle is a slot's index and how often the slot has been used. Slots never move or go away,
 * which is what lets kernels look handles up without the lock. */
#include "core/base/object.h"

#include "core/base/context.h"
#include "util/alloc.h"

enum {
    INDEX_SHIFT = 4, /* so that a handle looks like an aligned pointer */
    INDEX_BITS = 26,
    GENERATION_SHIFT = INDEX_SHIFT + INDEX_BITS,
    CHUNK_SLOTS = 4096,
    CHUNK_COUNT = (1 << INDEX_BITS) / CHUNK_SLOTS
};

typedef struct slot {
    _Atomic uint64_t handle; /* 0 while it is free */
    hd_object *_Atomic object;
    uint32_t generation;
    uint32_t next_free; /* an index plus 1 */
} slot;

static slot *_Atomic chunks[CHUNK_COUNT];
static uint32_t slot_count, first_free;

static uint32_t index_of(uint64_t handle)
{
    return (uint32_t)(handle >> INDEX_SHIFT & hd_low_bits(INDEX_BITS));
}

static slot *slot_at(uint32_t index)
{
    slot *chunk = atomic_load_explicit(&chunks[index / CHUNK_SLOTS], memory_order_acquire);
    return chunk ? &chunk[index % CHUNK_SLOTS] : NULL;
}

static bool take_slot(uint32_t *index)
{
    if (first_free) {
        *index = first_free - 1;
        first_free = slot_at(*index)->next_free;
        return true;
    }
    if (slot_count == CHUNK_COUNT * CHUNK_SLOTS)
        return false;
    if (!slot_at(slot_count) &&
        !(chunks[slot_count / CHUNK_SLOTS] = hd_calloc(CHUNK_SLOTS, sizeof(slot))))
        return false;
    *index = slot_count++;
    return true;
}

void hd_object_init(hd_object *object, const hd_object_type *type, hd_context *context)
{
    *object = (hd_object){.type = type, .context = context, .references = 1};
    hd_list_init(&object->link);
    if (context)
        hd_object_retain(&context->object);
}

CUresult hd_object_open(hd_object *object)
{
    hd_assert_locked();
    assert(!object->handle && object->references > 0);
    uint32_t index;
    bool orphaned = object->context && !object->context->active;
    if (orphaned || !take_slot(&index)) {
        hd_object_release(object);
        return orphaned ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_OUT_OF_MEMORY;
    }
    slot *place = slot_at(index);
    object->handle = (uint64_t)++place->generation << GENERATION_SHIFT | index << INDEX_SHIFT;
    atomic_store_explicit(&place->object, object, memory_order_release);
    atomic_store_explicit(&place->handle, object->handle, memory_order_release);
    if (object->context)
        hd_list_append(&object->context->objects, &object->link);
    return CUDA_SUCCESS;
}

void hd_object_unpublish(hd_object *object)
{
    hd_assert_locked();
    uint32_t index = index_of(object->handle);
    slot *place = slot_at(index);
    atomic_store_explicit(&place->handle, 0, memory_order_release);
    atomic_store_explicit(&place->object, NULL, memory_order_release);
    if (place->generation != UINT32_MAX) {
        place->next_free = first_free;
        first_free = index + 1;
    }
    object->handle = 0;
    hd_list_remove(&object->link);
    if (object->type->close)
        object->type->close(object);
}

void hd_object_close(hd_object *object)
{
    if (!object->handle)
        return;
    hd_object_unpublish(object);
    hd_object_release(object);
}

static hd_object *find(uint64_t handle)
{
    slot *place = slot_at(index_of(handle));
    if (!place || !handle)
        return NULL;
    if (atomic_load_explicit(&place->handle, memory_order_acquire) != handle)
        return NULL;
    hd_object *object = atomic_load_explicit(&place->object, memory_order_acquire);
    /* Without the lock, the slot may have changed hands between the two loads. */
    if (atomic_load_explicit(&place->handle, memory_order_acquire) != handle)
        return NULL;
    return object;
}

void *hd_object_find(uint64_t handle, const hd_object_type *type)
{
    hd_object *object = find(handle);
    return object && object->type == type ? object : NULL;
}

void hd_object_close_handle(uint64_t handle)
{
    hd_object *object = find(handle);
    if (object)
        hd_object_close(object);
}

void hd_object_retain(hd_object *object)
{
    if (!object)
        return;
    hd_assert_locked();
    assert(object->references > 0);
    object->references++;
}

void hd_object_release(hd_object *object)
{
    if (!object)
        return;
    assert(object->references > 0);
    /* One that was never shared, such as a program that was only read, is its maker's alone. */
    assert(hd_lock_is_held() || (object->references == 1 && !object->context));
    if (--object->references)
        return;
    assert(!object->handle); /* a handle has a reference of its own */
    hd_context *context = object->context;
    object->type->destroy(object);
    if (context)
        hd_object_release(&context->object);
}
