#include "core/queue/chore.h"

#include "core/queue/command.h"

static void adopt(hd_work *copy, void *extra)
{
    (void)extra;
    hd_object_retain(((hd_chore *)copy)->object);
}

static void release(hd_work *copy)
{
    hd_object_release(((hd_chore *)copy)->object);
}

static void start(hd_command *command)
{
    const hd_chore *chore = (const hd_chore *)command->work;
    hd_lock();
    if (chore->run)
        chore->run(command, chore->object);
    hd_command_finish(command);
    hd_unlock();
}

const hd_work_type hd_chore_type = {.name = "other",
                                    .size = sizeof(hd_chore),
                                    .runs_after_fault = true,
                                    .adopt = adopt,
                                    .release = release,
                                    .start = start};
