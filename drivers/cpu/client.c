#include "drivers/cpu/client.h"

#include "util/alloc.h"
#include "util/descriptor.h"
#include "util/process.h"
#include "util/system.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_IDLE_SERVERS = 8, MOST_LOST_SOCKETS = 4 };

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static hd_descriptor idle_servers[MOST_IDLE_SERVERS]; /* sockets; idle_lock */
static int idle_count;                                /* idle_lock */

void hd_jit_compiler_path(char *path, size_t size)
{
    snprintf(path, size, "%s/lib/heddle/heddle-jit", hd_install_prefix());
}

/* The server ends when its socket closes. The host's preloads and library path are not for it. */
static bool start_server(hd_descriptor *server, hd_text *log)
{
    char path[PATH_MAX];
    int ends[2], error;
    *server = (hd_descriptor){0};
    hd_jit_compiler_path(path, sizeof path);
    if (!hd_open_socket_pair(ends)) {
        error = errno;
    } else {
        hd_descriptor far_end;
        hd_descriptor_keep(server, ends[0]);
        hd_descriptor_keep(&far_end, ends[1]);
        const hd_process process = {.kind = HD_PROCESS_DETACHED,
                                    .words = (const char *[]){path, "--serve", NULL},
                                    .clears_environment = true,
                                    .redirections = {{ends[1], STDIN_FILENO}}};
        error = hd_process_start(&process, &(pid_t){0});
        hd_descriptor_close(&far_end);
    }
    if (!error)
        return true;
    hd_descriptor_close(server);
    hd_text_printf(log, "cannot start %s: %s", path, strerror(error));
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
