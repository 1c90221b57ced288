/* Closing an object that queued work may still use. */
#ifndef HD_CORE_QUEUE_RETIRE_H
#define HD_CORE_QUEUE_RETIRE_H

#include "core/base/object.h"

/* As hd_object_close, but it lives on until the work now queued in its context has ended. */
void hd_object_retire(hd_object *object);

/* Releases the retired objects that no command in `context` can still use. */
void hd_object_collect(hd_context *context);

#endif
