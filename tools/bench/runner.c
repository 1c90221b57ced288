#include "tools/bench/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

char *runner_read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', file) < 0) {
        free(text);
        text = NULL;
    }
    fclose(file);
    return text;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* getrusage would count the memory that the process had before exec. */
static double peak_bytes(void)
{
    char *status = runner_read_file("/proc/self/status");
    const char *line = status ? strstr(status, "VmHWM:") : NULL;
    double bytes = line ? 1024 * strtod(line + strlen("VmHWM:"), NULL) : 0;
    free(status);
    return bytes;
}

static bool send_reply(bench_reply *reply)
{
    reply->peak_bytes = peak_bytes();
    return write(BENCH_SOCKET_FD, reply, sizeof *reply) == sizeof *reply;
}

int main(int argc, char **argv)
{
    uint8_t *arena =
        mmap(NULL, BENCH_ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, BENCH_ARENA_FD, 0);
    if (argc < 2 || arena == MAP_FAILED) {
        fprintf(stderr, "%s is started by heddle-bench\n", argv[0]);
        return 2;
    }
    bench_reply reply = {0};
    reply.ok = runner_open(argv + 1, &reply);
    bench_request request;
    while (send_reply(&reply) && reply.ok &&
           read(BENCH_SOCKET_FD, &request, sizeof request) == sizeof request) {
        double start = now();
        reply.ok = runner_serve(&request, arena, &reply);
        reply.seconds = now() - start;
    }
    return !reply.ok;
}
