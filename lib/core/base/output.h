/* What a context's kernels have printed. It has a lock of its own, which is taken last, and none of
 * this needs the core's. */
#ifndef HD_CORE_BASE_OUTPUT_H
#define HD_CORE_BASE_OUTPUT_H

#include "util/text.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct hd_output {
    pthread_mutex_t lock;
    hd_text text;
    atomic_bool is_waiting; /* there may be something to print */
} hd_output;

void hd_output_init(hd_output *output);
void hd_output_add(hd_output *output, const char *text, size_t length);

/* Writes it to stdout. */
void hd_output_print(hd_output *output);

#endif
