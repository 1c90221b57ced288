/* What each runner's back end provides. A failure is described in `reply->text`. */
#ifndef HD_BENCH_RUNNER_H
#define HD_BENCH_RUNNER_H

#include "tools/bench/protocol.h"

/* `files` are the program's parts, in order, and end with a null. */
bool runner_open(char **files, bench_reply *reply);
bool runner_serve(const bench_request *request, uint8_t *arena, bench_reply *reply);

/* Allocated; null if the file cannot be read. */
char *runner_read_file(const char *path);

#endif
