#include "tools/heddle-cc/process.h"

#include "util/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool tracing, pretending;
static char scratch[PATH_MAX];
static volatile sig_atomic_t running_child;

void hd_cc_trace_commands(bool dry_run)
{
    tracing = true;
    pretending = dry_run;
}

void hd_cc_print_command(const hd_cc_list *command)
{
    hd_text line = {0};
    hd_text_puts(&line, "#$");
    for (uint32_t i = 0; i < command->count; i++) {
        const char *word = command->items[i];
        /* CMake looks in the link command for the quoted -L words of the LIBRARIES line. */
        bool quoted = !*word || hd_cc_after(word, "-L") || strpbrk(word, " \t\"'\\$`;&|<>()*?");
        hd_text_puts(&line, quoted ? " \"" : " ");
        for (; *word; word++)
            hd_text_printf(&line, "%s%c", strchr("\"\\$`", *word) ? "\\" : "", *word);
        hd_text_puts(&line, quoted ? "\"" : "");
    }
    fprintf(stderr, "%s\n", hd_cc_finish(&line));
}

/* Makes only system calls, so that a signal handler may use it. */
static void remove_scratch(void)
{
    _Alignas(struct dirent64) char entries[4096];
    int folder = open(scratch, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    close(folder);
    rmdir(scratch);
}

static void end_on_signal(int number)
{
    if (running_child) {
        kill(running_child, number);
        waitpid(running_child, NULL, 0);
    }
    remove_scratch();
    raise(number);
}

static void make_scratch(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    const char *parent = getenv("TMPDIR");
    if (!parent || !hd_cc_is_folder(parent))
        parent = P_tmpdir;
    snprintf(scratch, sizeof scratch, "%s/heddle-cc-XXXXXX", parent);
    if (!mkdtemp(scratch))
        hd_cc_fail("cannot make a folder in '%s': %s", parent, strerror(errno));
    atexit(remove_scratch);
    for (size_t i = 0; i < HD_COUNT(signals); i++) {
        struct sigaction action = {.sa_handler = end_on_signal, .sa_flags = SA_RESETHAND}, old;
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

const char *hd_cc_temporary(const char *name)
{
    static unsigned count;
    if (!*scratch)
        make_scratch();
    return HD_CC_FORMAT("%s/%u-%.200s", scratch, ++count, name);
}

static pid_t start(const hd_cc_list *command, int error_fd)
{
    const char **words = HD_NEW_ARRAY(&hd_cc_arena, const char *, command->count + 1);
    memcpy(words, command->items, command->count * sizeof *words);
    hd_process process = {.words = words};
    if (error_fd >= 0)
        process.redirections[0] = (hd_redirection){error_fd, STDERR_FILENO};
    pid_t child;
    int error = hd_process_start(&process, &child);
    if (error)
        hd_cc_fail("cannot run '%s': %s", words[0], strerror(error));
    return child;
}

int hd_cc_run(const hd_cc_list *command, const char **messages)
{
    int channel[2] = {-1, -1};
    if (messages)
        *messages = "";
    if (tracing)
        hd_cc_print_command(command);
    if (pretending)
        return 0;
    if (messages && pipe2(channel, O_CLOEXEC) != 0)
        hd_cc_fail("cannot make a pipe: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL); /* if our parent ignores it, we would get no exit status */
    running_child = start(command, channel[1]);
    if (messages) {
        hd_text text = {0};
        close(channel[1]);
        hd_text_read_fd(&text, channel[0]);
        close(channel[0]);
        *messages = hd_cc_finish(&text);
    }
    const int status = hd_process_wait(running_child);
    if (status < 0)
        hd_cc_fail("cannot wait for '%s': %s", command->items[0], strerror(errno));
    running_child = 0;
    if (WIFSIGNALED(status))
        hd_cc_note("'%s' was ended by a signal: %s", command->items[0],
                   strsignal(WTERMSIG(status)));
    return hd_process_exit_code(status);
}
