#include "core/base/backend.h"

const heddle_driver *hd_backend;

void hd_report(hd_context *context, heddle_event *event)
{
    event->size = sizeof *event;
    event->context = context;
    if (context)
        event->device = &context->device->info;
    hd_backend->observe(event);
}
