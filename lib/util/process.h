/* Every process that Heddle starts is started here. */
#ifndef HD_UTIL_PROCESS_H
#define HD_UTIL_PROCESS_H

#include "util/base.h"

#include <signal.h>
#include <sys/types.h>

typedef enum hd_process_kind {
    /* An ordinary child. Starting it copies no memory and runs no handler of pthread_atfork. */
    HD_PROCESS_CHILD,
    /* Nobody's child: the host program meets it neither through wait nor through SIGCHLD, unless
     * that is process 1 or a subreaper. It has a process group of its own, so it misses the
     * terminal's signals. It starts with every signal blocked, unless `signal_mask` is given. */
    HD_PROCESS_DETACHED,
    /* The next two fork, so they are for tools. As in a shell, an executable file in no known
     * format is run as a script. */
    HD_PROCESS_COMMAND,
    HD_PROCESS_TIED /* a command that is killed when the thread that started it ends */
} hd_process_kind;

/* The child's descriptor `to` becomes what `from` is, even if that is close-on-exec. */
typedef struct hd_redirection {
    int from, to;
} hd_redirection;

/* What to start. Only `words` is needed; what the others leave unsaid is inherited. */
typedef struct hd_process {
    hd_process_kind kind;
    const char *const *words; /* ends with null */
    const char *program;      /* by default the first word; sought on PATH if it has no slash */
    const char *folder;
    bool clears_environment;
    const char *const *settings; /* "NAME=value" sets, and "NAME" removes; ends with null */
    const sigset_t *signal_mask;
    hd_redirection redirections[2]; /* done in order; {0, 0} is none */
} hd_process;

/* Returns 0 once the program is running, or an errno value. `*child` is then for hd_process_wait,
 * or is 0 for a detached process. This is no cancellation point. */
int hd_process_start(const hd_process *process, pid_t *child);

/* As fork, but the child is killed when the calling thread ends. */
pid_t hd_process_fork_tied(void);

/* Waits through any signal, and returns a status as waitpid gives. Returns -1 with errno set if
 * there is none, as when SIGCHLD is ignored or another thread has taken it. */
int hd_process_wait(pid_t child);

/* What a shell makes of such a status: the exit code, or 128 plus the signal. */
int hd_process_exit_code(int status);

#endif
