/* Starting runners and talking to them. */
#include "tools/bench/bench.h"

#include "util/arena.h"
#include "util/process.h"
#include "util/system.h"

#include <assert.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE_MS 180000
/* Some runtimes' threads spin for a while after their work, which must not slow the next one. */
#define SETTLE_US 3000

const char *bench_format(const char *format, ...)
{
    static hd_arena strings;
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *copy = hd_arena_strdup(&strings, text);
    if (!copy) {
        fputs("heddle-bench: out of memory\n", stderr);
        exit(1);
    }
    return copy;
}

void bench_append(const char **list, const char *word)
{
    size_t count = 0;
    while (list[count])
        count++;
    assert(count + 1 < BENCH_MAX_WORDS);
    list[count] = word;
}

double bench_now(void)
{
    return 1e-9 * (double)hd_now_ns();
}

/* Returns -1 if it cannot. What the process prints must stay out of the report. */
static pid_t spawn(const char *const *words, const char *const *settings, int socket)
{
    hd_process process = {.kind = HD_PROCESS_TIED,
                          .words = words,
                          .settings = settings,
                          .redirections = {{STDERR_FILENO, STDOUT_FILENO}}};
    if (socket >= 0)
        process.redirections[1] = (hd_redirection){socket, BENCH_SOCKET_FD};
    fflush(NULL);
    pid_t pid;
    const int error = hd_process_start(&process, &pid);
    if (error)
        fprintf(stderr, "%s: %s\n", words[0], strerror(error));
    return error ? -1 : pid;
}

bool bench_command(const char *const *words, const char *const *settings)
{
    pid_t pid = spawn(words, settings, -1);
    return pid > 0 && hd_process_wait(pid) == 0;
}

bench_runtime bench_variant(const bench_runtime *runtime, const char *program)
{
    bench_runtime variant = *runtime;
    variant.pid = 0;
    variant.program = program;
    return variant;
}

void bench_stop(bench_runtime *runtime)
{
    if (!runtime->pid)
        return;
    close(runtime->socket);
    hd_process_wait(runtime->pid);
    runtime->pid = 0;
}

void bench_fail(bench_runtime *runtime, const char *why)
{
    const char *kernel = bench.problem.job ? bench.problem.job->kernel : "starting";
    fprintf(stderr, "heddle-bench: %s, %s: %s\n", runtime->name, kernel, why);
    bench.failures += runtime->family == BENCH_HEDDLE;
    if (runtime->pid)
        kill(runtime->pid, SIGKILL);
    bench_stop(runtime);
}

static bool receive(bench_runtime *runtime, bench_reply *reply)
{
    if (poll(&(struct pollfd){runtime->socket, POLLIN, 0}, 1, PATIENCE_MS) != 1)
        bench_fail(runtime, "no answer");
    else if (read(runtime->socket, reply, sizeof *reply) != sizeof *reply)
        bench_fail(runtime, "the runner died");
    else if (!reply->ok)
        bench_fail(runtime, reply->text);
    else
        runtime->peak_bytes = reply->peak_bytes;
    return runtime->pid;
}

bool bench_start(bench_runtime *runtime)
{
    if (runtime->pid)
        return true;
    const char *words[BENCH_MAX_WORDS];
    memcpy(words, runtime->wrapper, sizeof words);
    if (runtime->family == BENCH_HEDDLE) {
        const char *ptx = bench_ptx(runtime->compiler, runtime->program);
        if (!ptx) {
            bench_fail(runtime, "its kernels did not compile");
            return false;
        }
        bench_append(words,
                     bench_format("%s/runner-cuda", runtime->tools ? runtime->tools : bench.tools));
        bench_append(words, ptx);
    } else {
        bench_append(words, bench_format("%s/runner-opencl", bench.tools));
        bench_append(words, bench_source("portable.h"));
        bench_append(words, bench_source(bench_format("%s.cu", runtime->program)));
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
        bench_fail(runtime, "no socket");
        return false;
    }
    pid_t pid = spawn(words, runtime->settings, ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        bench_fail(runtime, "no process");
        return false;
    }
    runtime->pid = pid;
    runtime->socket = ends[0];
    bench_reply hello;
    if (!receive(runtime, &hello))
        return false;
    memcpy(runtime->version, hello.text, sizeof runtime->version);
    return true;
}

double bench_ask(bench_runtime *runtime, bench_operation operation, uint32_t count)
{
    if (!runtime->pid)
        return NAN;
    bench_request request = {operation, count};
    bench_reply reply;
    send(runtime->socket, &request, sizeof request, MSG_NOSIGNAL);
    return receive(runtime, &reply) ? reply.seconds : NAN;
}

bool bench_load(bench_runtime *runtime)
{
    return bench_start(runtime) && !isnan(bench_ask(runtime, BENCH_LOAD, 0));
}

double bench_launch(bench_runtime *runtime, bool verify)
{
    bench_ask(runtime, BENCH_CLEAR, 0);
    double seconds = bench_ask(runtime, BENCH_QUEUE, 1);
    if (!verify)
        return seconds;
    /* What the last runner fetched must not pass for this one's. */
    const bench_span *output = &bench.problem.job->buffers[0];
    memset(bench.problem.arena + output->offset, 0xFF, output->size);
    if (isnan(bench_ask(runtime, BENCH_FETCH, 0)))
        return NAN;
    char difference[128];
    if (bench_problem_solved(&bench.problem, difference, sizeof difference))
        return seconds;
    bench_fail(runtime, difference);
    return NAN;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median(double *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(samples[i]))
            return NAN;
    qsort(samples, count, sizeof *samples, compare_doubles);
    return samples[count / 2];
}

void bench_race(bench_runtime *runtimes, size_t count, unsigned rounds, double *seconds)
{
    /* The first launch compiles, and touches the memory. */
    for (size_t i = 0; i < count; i++) {
        bench_load(&runtimes[i]);
        bench_launch(&runtimes[i], true);
        seconds[i] = INFINITY;
    }
    for (unsigned round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (turn + round) % count;
            if (count > 1)
                usleep(SETTLE_US);
            double time = bench_launch(&runtimes[i], round + 1 == rounds);
            seconds[i] = isnan(time) ? NAN : fmin(seconds[i], time);
        }
    }
    for (size_t i = 0; i < count; i++)
        bench_ask(&runtimes[i], BENCH_UNLOAD, 0);
}
