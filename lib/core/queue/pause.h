/* A moment in which no kernel, copy or fill runs, so that memory can be moved under them. */
#ifndef HD_CORE_QUEUE_PAUSE_H
#define HD_CORE_QUEUE_PAUSE_H

#include "core/queue/command.h"

/* Returns once none is running in any context. None starts until this thread calls
 * hd_work_resume, whether or not it keeps the lock. May unlock. */
void hd_work_pause(void);
void hd_work_resume(void);

/* Takes a command that is ready, if it must not start yet, and lets it go again later. */
bool hd_pause_holds(hd_command *command);

#endif
