/* A chore is work for the core's own books, such as freeing memory when its stream gets there. */
#ifndef HD_CORE_QUEUE_CHORE_H
#define HD_CORE_QUEUE_CHORE_H

#include "core/queue/work.h"

typedef struct hd_chore {
    hd_work work;
    /* May be null. Called with the lock, on any thread, even after a fault. It must not wait. */
    void (*run)(hd_command *command, hd_object *object);
    hd_object *object; /* may be null; kept alive with the work */
} hd_chore;

extern const hd_work_type hd_chore_type;

/* A pointer to such work, which lasts until the end of the block. */
#define HD_CHORE(run, object) (&(hd_chore){{.type = &hd_chore_type}, run, object}.work)

#endif
