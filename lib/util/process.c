#include "util/process.h"

#include "util/alloc.h"
#include "util/cancellation.h"
#include "util/text.h"
#include "util/valgrind.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GO_BETWEEN_STACK_BYTES = 256 << 10, EXIT_NOT_STARTED = 127 };

/* glibc's own name for clone, which sanitizers do not mistake for a fork. */
int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

typedef struct attempt {
    const hd_process *process;
    const char *program;
    char *const *words, *const *environment;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t child;
    int error;
} attempt;

static bool is_named_in(const char *const *settings, const char *entry)
{
    const size_t length = strcspn(entry, "=");
    for (; *settings; settings++)
        if (strcspn(*settings, "=") == length && !strncmp(*settings, entry, length))
            return true;
    return false;
}

static size_t length_of(const char *const *list)
{
    size_t length = 0;
    while (list[length])
        length++;
    return length;
}

/* From malloc, or null. The strings are borrowed. */
static const char **make_environment(const hd_process *process)
{
    static const char *const none[] = {NULL};
    const char *const *inherited =
        process->clears_environment || !environ ? none : (const char *const *)environ;
    const char *const *settings = process->settings ? process->settings : none;
    const size_t inherited_count = length_of(inherited);
    const char **entries =
        (const char **)hd_malloc((inherited_count + length_of(settings) + 1) * sizeof *entries);
    if (!entries)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < inherited_count; i++)
        if (!is_named_in(settings, inherited[i]))
            entries[count++] = inherited[i];
    for (; *settings; settings++)
        if (strchr(*settings, '=') && !is_named_in(settings + 1, *settings))
            entries[count++] = *settings;
    entries[count] = NULL;
    return entries;
}

static bool is_wanted(hd_redirection redirection)
{
    return redirection.from || redirection.to;
}

static void spawn(attempt *a)
{
    a->error =
        posix_spawnp(&a->child, a->program, &a->actions, &a->attributes, a->words, a->environment);
}

static int go_between(void *argument)
{
    /* Under valgrind this is a copy of the host process, which would report on it as it ends. */
    VALGRIND_CLO_CHANGE("--leak-check=no");
    spawn(argument);
    return 0;
}

/* The process's parent is a short-lived one that shares our memory. That was made to send no
 * signal when it ends, and wait() passes over such a child unless it is given __WALL. */
static void spawn_detached(attempt *a)
{
    char *stack = hd_malloc(GO_BETWEEN_STACK_BYTES);
    if (!stack) {
        a->error = ENOMEM;
        return;
    }
    sigset_t all, saved;
    sigfillset(&all); /* none of the host's handlers may run in the go-between */
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    pid_t parent = __clone(go_between, stack + GO_BETWEEN_STACK_BYTES, CLONE_VM | CLONE_VFORK, a);
    if (parent < 0)
        a->error = errno;
    else
        waitpid(parent, NULL, __WALL);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    free(stack);
    a->child = 0;
}

static void start_by_spawning(attempt *a)
{
    const hd_process *process = a->process;
    const bool detaches = process->kind == HD_PROCESS_DETACHED;
    posix_spawn_file_actions_init(&a->actions);
    posix_spawnattr_init(&a->attributes);
    posix_spawnattr_setflags(&a->attributes,
                             (short)((detaches ? POSIX_SPAWN_SETPGROUP : 0) |
                                     (process->signal_mask ? POSIX_SPAWN_SETSIGMASK : 0)));
    if (process->signal_mask)
        posix_spawnattr_setsigmask(&a->attributes, process->signal_mask);
    for (size_t i = 0; i < HD_COUNT(process->redirections) && !a->error; i++) {
        const hd_redirection r = process->redirections[i];
        if (is_wanted(r))
            a->error = posix_spawn_file_actions_adddup2(&a->actions, r.from, r.to);
    }
    if (!a->error && process->folder)
        a->error = posix_spawn_file_actions_addchdir_np(&a->actions, process->folder);
    if (!a->error)
        (detaches ? spawn_detached : spawn)(a);
    posix_spawn_file_actions_destroy(&a->actions);
    posix_spawnattr_destroy(&a->attributes);
}

/* In a forked child. Returns only if it fails. `*report` is kept clear of the redirections. */
static void become_program(const attempt *a, int *report)
{
    const hd_process *process = a->process;
    for (size_t i = 0; i < HD_COUNT(process->redirections); i++) {
        const hd_redirection r = process->redirections[i];
        if (!is_wanted(r))
            continue;
        if (r.to == *report)
            *report = fcntl(*report, F_DUPFD_CLOEXEC, 0);
        if ((r.from == r.to ? fcntl(r.to, F_SETFD, 0) : dup2(r.from, r.to)) < 0)
            return;
    }
    if (process->folder && chdir(process->folder))
        return;
    if (process->signal_mask)
        sigprocmask(SIG_SETMASK, process->signal_mask, NULL);
    execvpe(a->program, a->words, a->environment);
}

/* The child reports a failure through a pipe, which a successful exec closes. */
static void start_by_forking(attempt *a)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC)) {
        a->error = errno;
        return;
    }
    a->child = a->process->kind == HD_PROCESS_TIED ? hd_process_fork_tied() : fork();
    if (a->child == 0) {
        become_program(a, &report[1]);
        const int error = errno;
        hd_write_all(report[1], &error, sizeof error);
        _exit(EXIT_NOT_STARTED);
    }
    a->error = a->child < 0 ? errno : 0;
    close(report[1]);
    if (a->child > 0 && TEMP_FAILURE_RETRY(read(report[0], &a->error, sizeof a->error)) > 0)
        hd_process_wait(a->child);
    close(report[0]);
}

int hd_process_start(const hd_process *process, pid_t *child)
{
    HD_HOLD_CANCELLATION();
    const char **environment = make_environment(process);
    attempt a = {.process = process,
                 .program = process->program ? process->program : process->words[0],
                 .words = (char *const *)process->words,
                 .environment = (char *const *)environment};
    if (!environment)
        a.error = ENOMEM;
    else if (process->kind == HD_PROCESS_COMMAND || process->kind == HD_PROCESS_TIED)
        start_by_forking(&a);
    else
        start_by_spawning(&a);
    free((void *)environment);
    *child = a.error ? 0 : a.child;
    return a.error;
}

pid_t hd_process_fork_tied(void)
{
    const pid_t parent = getpid(), child = fork();
    /* The parent may have ended before the request. */
    if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        _exit(EXIT_NOT_STARTED);
    return child;
}

int hd_process_wait(pid_t child)
{
    HD_HOLD_CANCELLATION();
    int status = 0;
    return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ? -1 : status;
}

int hd_process_exit_code(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
