#include "core/queue/retire.h"

#include "core/queue/command.h"

void hd_object_retire(hd_object *object)
{
    hd_context *context = object->context;
    if (!object->handle || !context || hd_list_empty(&context->commands)) {
        hd_object_close(object);
        return;
    }
    hd_object_unpublish(object);
    object->retired_at = hd_command_latest_id();
    hd_list_append(&context->retired, &object->link);
}

void hd_object_collect(hd_context *context)
{
    while (!hd_list_empty(&context->retired)) {
        hd_object *object = HD_CONTAINER(context->retired.next, hd_object, link);
        if (!hd_list_empty(&context->commands) &&
            HD_CONTAINER(context->commands.next, hd_command, context_link)->id <=
                object->retired_at)
            return;
        hd_list_remove(&object->link);
        hd_object_release(object);
    }
}
