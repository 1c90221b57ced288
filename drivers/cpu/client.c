#include "drivers/cpu/client.h"

#include "util/alloc.h"
#include "util/system.h"
#include "util/valgrind.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_IDLE_SERVERS = 8, LAUNCHER_STACK_BYTES = 256 << 10 };

/* glibc's own name for clone, which sanitizers do not mistake for a fork. */
int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static int idle_servers[MOST_IDLE_SERVERS]; /* sockets; idle_lock */
static int idle_count;                      /* idle_lock */

typedef struct launcher {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    char path[PATH_MAX];
    int error;
} launcher;

void hd_jit_compiler_path(char *path, size_t size)
{
    snprintf(path, size, "%s/lib/heddle/heddle-jit", hd_install_prefix());
}

static int launch_server(void *argument)
{
    launcher *l = argument;
    char *arguments[] = {l->path, "--serve", NULL};
    char *environment[] = {
        NULL}; /* the host's preloads and library path are not for the compiler */
    pid_t server;
    /* Under valgrind this is a copy of the host process, which would report on it as it ends. */
    VALGRIND_CLO_CHANGE("--leak-check=no");
    l->error = posix_spawn(&server, l->path, &l->files, &l->attributes, arguments, environment);
    return 0;
}

/* The host program must not meet the server in wait() or through SIGCHLD. So the server's parent is
 * a short-lived process that sends no signal when it ends, and that wait() passes over. */
static int run_launcher(launcher *l, char *stack)
{
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    l->error = 0;
    pid_t parent = __clone(launch_server, stack + LAUNCHER_STACK_BYTES, CLONE_VM | CLONE_VFORK, l);
    if (parent < 0)
        l->error = errno;
    else
        waitpid(parent, NULL, __WALL);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return l->error;
}

static int start_server(hd_text *log)
{
    launcher l;
    int ends[2] = {-1, -1}, error = 0;
    hd_jit_compiler_path(l.path, sizeof l.path);
    char *stack = hd_malloc(LAUNCHER_STACK_BYTES);
    if (!stack || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        error = errno;
    } else {
        posix_spawn_file_actions_init(&l.files);
        posix_spawnattr_init(&l.attributes);
        /* In a group of its own it misses the terminal's signals; it ends when its socket closes.
         */
        posix_spawnattr_setflags(&l.attributes, POSIX_SPAWN_SETPGROUP);
        error = posix_spawn_file_actions_adddup2(&l.files, ends[1], STDIN_FILENO);
        if (!error)
            error = run_launcher(&l, stack);
        posix_spawn_file_actions_destroy(&l.files);
        posix_spawnattr_destroy(&l.attributes);
        close(ends[1]);
    }
    free(stack);
    if (!error)
        return ends[0];
    if (ends[0] >= 0)
        close(ends[0]);
    hd_text_printf(log, "cannot start %s: %s", l.path, strerror(error));
    return -1;
}

static int take_idle_server(void)
{
    pthread_mutex_lock(&idle_lock);
    int server = idle_count ? idle_servers[--idle_count] : -1;
    pthread_mutex_unlock(&idle_lock);
    return server;
}

static void keep_server(int server)
{
    pthread_mutex_lock(&idle_lock);
    if (idle_count < MOST_IDLE_SERVERS)
        idle_servers[idle_count++] = server;
    else
        close(server);
    pthread_mutex_unlock(&idle_lock);
}

/* Gives up the server, and returns whether it answered. */
static bool ask(int server, const hd_jit_request *request, const char *ir, hd_jit_object *object)
{
    if (server < 0)
        return false;
    bool answered = hd_jit_send(server, request, sizeof *request) &&
                    hd_jit_send(server, ir, request->length) &&
                    hd_jit_receive(server, &object->reply, sizeof object->reply) &&
                    (object->bytes = hd_malloc(object->reply.length)) &&
                    hd_jit_receive(server, object->bytes, object->reply.length);
    if (answered) {
        keep_server(server);
    } else {
        close(server);
        free(object->bytes);
        object->bytes = NULL;
    }
    return answered;
}

bool hd_jit_compile(const hd_jit_request *request, const char *ir, hd_jit_object *object,
                    hd_text *log)
{
    *object = (hd_jit_object){0};
    /* An idle server may have been killed meanwhile, so a new one gets a turn too. */
    if (!ask(take_idle_server(), request, ir, object)) {
        int server = start_server(log);
        if (!ask(server, request, ir, object)) {
            hd_text_puts(log, server < 0 ? "" : "the compiler process did not answer");
            return false;
        }
    }
    if (object->reply.succeeded)
        return true;
    hd_text_append(log, object->bytes, object->reply.length);
    free(object->bytes);
    object->bytes = NULL;
    return false;
}
