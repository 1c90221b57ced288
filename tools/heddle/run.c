/* heddle run, and the starting of commands for the tools that are built on it. */
#include "tools/heddle/clients.h"
#include "tools/heddle/command.h"
#include "tools/heddle/diagnose.h"
#include "tools/heddle/environment.h"
#include "tools/heddle/search.h"
#include "util/process.h"
#include "util/system.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long the processes that a command leaves behind have to end. */
#define ORPHAN_PATIENCE_NS UINT64_C(2000000000)

static _Noreturn void fail_to_start(const char *name, int error)
{
    hd_complain("%s: %s", name, strerror(error));
    exit(error == ENOENT ? HD_EXIT_NOT_FOUND : HD_EXIT_CANNOT_RUN);
}

/* Enters the environment, and returns the path of the program to run. */
static char *prepare(char **command)
{
    if (!command[0])
        hd_fail_usage("which command should run?");
    hd_enter_environment(NULL);
    char *path = hd_find_program(command[0]);
    if (!path) {
        hd_complain("%s: command not found", command[0]);
        if (!access(command[0], X_OK))
            hd_complain("for the one in this folder, write ./%s", command[0]);
        exit(HD_EXIT_NOT_FOUND);
    }
    size_t length = strlen(path);
    if (length > 3 && !strcmp(path + length - 3, ".cu") && !access(path, R_OK)) {
        hd_complain("%s is a source file; compile it first, with heddle-cc", path);
        exit(HD_EXIT_CANNOT_RUN);
    }
    if (!hd_command_options.force && !hd_diagnose_program(path))
        exit(HD_EXIT_CANNOT_RUN);
    hd_set_variables_for_command(path);
    fflush(NULL);
    return path;
}

void hd_exec_command(char **command)
{
    execvp(prepare(command), command);
    fail_to_start(command[0], errno);
}

/* Collects the children that have ended, and returns whether any is left. Those of other threads
 * are theirs to wait for. */
static bool reap(pid_t *command, int *command_status)
{
    pid_t ended;
    for (int status; (ended = waitpid(-1, &status, WNOHANG | __WNOTHREAD)) > 0;) {
        if (ended == *command) {
            *command = 0;
            *command_status = status;
        }
    }
    return ended == 0;
}

hd_ending hd_run_command(char **command)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    char *path = prepare(command);
    sigset_t signals, old_mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < HD_COUNT(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, the child's status is lost */
    sigprocmask(SIG_BLOCK, &signals, &old_mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that its orphans become this thread's children */
    /* A shell may have left it children, as for `2> >(tee log)`, which would pass for orphans. */
    const bool had_children = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
    const hd_process process = {.kind = HD_PROCESS_COMMAND,
                                .words = (const char *const *)command,
                                .program = path,
                                .signal_mask = &old_mask};
    pid_t child;
    const int error = hd_process_start(&process, &child);
    if (error)
        fail_to_start(command[0], error);
    free(path);

    int status = 0;
    while (reap(&child, &status) && child) {
        siginfo_t info;
        int number = sigwaitinfo(&signals, &info);
        /* What the terminal sends has reached the child already. */
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, number);
    }
    const uint64_t deadline = hd_now_ns() + ORPHAN_PATIENCE_NS;
    while (!had_children && reap(&child, &status) && hd_now_ns() < deadline)
        sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = 100000000});
    const bool left_processes = !had_children && reap(&child, &status);
    /* A signal for the whole process group may have ended the child first. */
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    return (hd_ending){.status = hd_process_exit_code(status),
                       .signalled = WIFSIGNALED(status),
                       .left_processes = left_processes};
}

int hd_command_run(int argc, char **argv)
{
    hd_exec_command(hd_parse_options(argc, argv, NULL,
                                     HD_OPTIONS_DEVICES | HD_OPTIONS_DRIVER | HD_OPTIONS_COMMAND));
}
