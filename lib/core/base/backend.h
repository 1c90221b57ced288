/* The chosen back end, and telling it what the program does. */
#ifndef HD_CORE_BASE_BACKEND_H
#define HD_CORE_BASE_BACKEND_H

#include "core/base/context.h"

/* The back end of HEDDLE_DRIVER; fixed by hd_driver_start. */
extern const heddle_driver *hd_backend;

static inline bool hd_observed(void)
{
    return HD_UNLIKELY(hd_backend->observe);
}

void hd_report(hd_context *context, heddle_event *event);

/* Takes an owner, which may be null, and a heddle_event's fields, evaluated only if needed. */
#define HD_REPORT(owner, ...)                               \
    do {                                                    \
        if (hd_observed())                                  \
            hd_report(owner, &(heddle_event){__VA_ARGS__}); \
    } while (0)

#endif
