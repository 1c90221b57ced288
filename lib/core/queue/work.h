/* Work is the description of what a command does: a plain value, which streams and graphs both
 * keep. They know it only through its type's table, so a new kind of work is one new file. */
#ifndef HD_CORE_QUEUE_WORK_H
#define HD_CORE_QUEUE_WORK_H

#include "core/base/object.h"

typedef struct hd_command hd_command;

/* The first member of every description. */
typedef struct hd_work {
    const struct hd_work_type *type;
    bool has_priority; /* otherwise it takes its stream's */
    int32_t priority;
} hd_work;

/* Any function may be null. All but `start` and `poll` are called with the lock. */
typedef struct hd_work_type {
    const char *name;   /* for observers */
    size_t size;        /* of the description */
    size_t state_bytes; /* what a command needs to run it: its `state`, zeroed at first */

    bool is_launch;        /* CUDA_LAUNCH_BLOCKING makes its caller wait */
    bool is_grid;          /* a back end runs it, and its parts are what its device code queues */
    bool uses_memory;      /* without the lock, so it must not run while memory is moved */
    bool runs_after_fault; /* it has someone to tell, or something to free */
    bool is_captured;      /* a capturing stream takes it, as a node of `node_type` */
    CUgraphNodeType node_type;

    /* In place of `name`, where each has its own. */
    const char *(*name_of)(const hd_work *work);

    /* Copying. A description may borrow what it points to. `adopt` turns a bitwise copy into one
     * that owns it, using `extra`, which has `extra_bytes` and is aligned to HD_WORK_ALIGNMENT. */
    size_t (*extra_bytes)(const hd_work *work);
    void (*adopt)(hd_work *copy, void *extra);
    void (*release)(hd_work *copy);

    /* A command's life, in order. `retire` follows each `admit`, even where a fault skips `start`.
     */
    void (*created)(hd_command *command);
    void (*admit)(hd_command *command); /* all that it follows has ended */
    /* On any thread, so it must not wait. It leads to hd_command_finish, then or later. */
    void (*start)(hd_command *command);
    void (*ending)(hd_command *command); /* may put the end off, by adding to `unfinished` */
    void (*retire)(hd_command *command);

    /* For work whose `start` is hd_command_poll: does what it can, and says whether it is done. */
    bool (*poll)(hd_command *command);
    /* The word of memory that a command is stuck on, or 0; see stall.h. */
    CUdeviceptr (*awaited_word)(const hd_command *command);
} hd_work_type;

#define HD_WORK_ALIGNMENT 16

/* For a command that only has a place in the order. */
extern const hd_work hd_no_work;

const char *hd_work_name(const hd_work *work);

/* A copy that owns all that it names; null if there is no memory. The second accepts null. */
hd_work *hd_work_clone(const hd_work *work);
void hd_work_free(hd_work *work);

/* The same in the caller's storage, which is aligned and has hd_work_bytes. Releasing it leaves no
 * work there. */
size_t hd_work_bytes(const hd_work *work);
hd_work *hd_work_clone_into(void *storage, const hd_work *work);
void hd_work_release(hd_work *work);

#endif
