#include "core/queue/pause.h"

#include "util/system.h"

#define FIRST_PATIENCE_NS UINT64_C(10000000)

static hd_list held = {&held, &held}; /* by running_link, which they have no use for yet */
static uint32_t pausing_threads;
static bool releasing;

/* Writes of single words, and the like, are made with the lock. */
static bool runs_without_lock(const hd_command *command)
{
    hd_work_kind kind = command->work.kind;
    return kind == HD_WORK_LAUNCH || kind == HD_WORK_COPY || kind == HD_WORK_FILL;
}

bool hd_pause_holds(hd_command *command)
{
    /* A running grid cannot end before its children. */
    if (!pausing_threads || releasing || !runs_without_lock(command) || command->is_child)
        return false;
    command->blockers++;
    hd_list_append(&held, &command->running_link);
    return true;
}

static void release_held(void)
{
    releasing = true;
    for (hd_list *link; (link = hd_list_pop(&held));)
        hd_command_go(HD_CONTAINER(link, hd_command, running_link));
    releasing = false;
}

static hd_command *find_running(void)
{
    HD_FOR_LIST (outer, hd_contexts()) {
        HD_FOR_LIST (link, &HD_CONTAINER(outer, hd_context, link)->commands) {
            hd_command *command = HD_CONTAINER(link, hd_command, context_link);
            if (!command->blockers && runs_without_lock(command))
                return command;
        }
    }
    return NULL;
}

void hd_work_pause(void)
{
    pausing_threads++;
    uint64_t patience = FIRST_PATIENCE_NS;
    for (hd_command *running; (running = find_running());) {
        /* It may be waiting for one that is held. Or it is only slow, so the next wait is longer.
         */
        if (!hd_command_wait_until(running, hd_now_ns() + patience)) {
            release_held();
            patience *= 2;
        }
    }
}

void hd_work_resume(void)
{
    if (--pausing_threads == 0)
        release_held();
}
