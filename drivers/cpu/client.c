#include "drivers/cpu/client.h"

#include "util/alloc.h"
#include "util/descriptor.h"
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

enum { MOST_IDLE_SERVERS = 8, MOST_LOST_SOCKETS = 4, LAUNCHER_STACK_BYTES = 256 << 10 };

/* glibc's own name for clone, which sanitizers do not mistake for a fork. */
int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static hd_descriptor idle_servers[MOST_IDLE_SERVERS]; /* sockets; idle_lock */
static int idle_count;                                /* idle_lock */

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

static bool start_server(hd_descriptor *server, hd_text *log)
{
    launcher l;
    int ends[2], error = 0;
    *server = (hd_descriptor){0};
    hd_jit_compiler_path(l.path, sizeof l.path);
    char *stack = hd_malloc(LAUNCHER_STACK_BYTES);
    if (!stack || !hd_open_socket_pair(ends)) {
        error = errno;
    } else {
        hd_descriptor far_end;
        hd_descriptor_keep(server, ends[0]);
        hd_descriptor_keep(&far_end, ends[1]);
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
        hd_descriptor_close(&far_end);
    }
    free(stack);
    if (!error)
        return true;
    hd_descriptor_close(server);
    hd_text_printf(log, "cannot start %s: %s", l.path, strerror(error));
    return false;
}

static bool take_idle_server(hd_descriptor *server)
{
    pthread_mutex_lock(&idle_lock);
    bool found = idle_count > 0;
    if (found)
        *server = idle_servers[--idle_count];
    pthread_mutex_unlock(&idle_lock);
    return found;
}

static void keep_server(hd_descriptor *server)
{
    pthread_mutex_lock(&idle_lock);
    if (idle_count < MOST_IDLE_SERVERS)
        idle_servers[idle_count++] = *server;
    else
        hd_descriptor_close(server);
    pthread_mutex_unlock(&idle_lock);
}

/* Compiling goes on in the background, so the program may close the socket at any point. That is
 * why these two look it up again for each piece. */

static bool send_to(const hd_descriptor *server, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t sent = send(hd_descriptor_get(server), (const char *)bytes + done, length - done,
                            MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static bool receive_from(const hd_descriptor *server, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t got = recv(hd_descriptor_get(server), (char *)bytes + done, length - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

typedef enum outcome { ANSWERED, NO_ANSWER, SOCKET_LOST } outcome;

/* Gives up the server. */
static outcome ask(hd_descriptor *server, const hd_jit_request *request, const char *ir,
                   hd_jit_object *object)
{
    if (send_to(server, request, sizeof *request) && send_to(server, ir, request->length) &&
        receive_from(server, &object->reply, sizeof object->reply) &&
        (object->bytes = hd_malloc(object->reply.length)) &&
        receive_from(server, object->bytes, object->reply.length)) {
        keep_server(server);
        return ANSWERED;
    }
    outcome failure = hd_descriptor_get(server) < 0 ? SOCKET_LOST : NO_ANSWER;
    hd_descriptor_close(server);
    free(object->bytes);
    object->bytes = NULL;
    return failure;
}

bool hd_jit_compile(const hd_jit_request *request, const char *ir, hd_jit_object *object,
                    hd_text *log)
{
    *object = (hd_jit_object){0};
    hd_descriptor server;
    outcome result = take_idle_server(&server) ? ask(&server, request, ir, object) : NO_ANSWER;
    /* An idle server may have been killed meanwhile, so a new one gets a turn too. */
    for (int started = 0; result != ANSWERED; started++) {
        if (started >= (result == SOCKET_LOST ? MOST_LOST_SOCKETS : 1)) {
            hd_text_puts(log, result == SOCKET_LOST
                                  ? "the program keeps closing the compiler process's socket"
                                  : "the compiler process did not answer");
            return false;
        }
        if (!start_server(&server, log))
            return false;
        result = ask(&server, request, ir, object);
    }
    if (object->reply.succeeded)
        return true;
    hd_text_append(log, object->bytes, object->reply.length);
    free(object->bytes);
    object->bytes = NULL;
    return false;
}
