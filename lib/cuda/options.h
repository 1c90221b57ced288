/* The options that loading and linking take, and the logs that they return. */
#ifndef HD_CUDA_OPTIONS_H
#define HD_CUDA_OPTIONS_H

#include "core/program/library.h"

typedef struct hd_log_buffer {
    char *text;
    size_t capacity;
    void **filled; /* the caller's option value, which receives the length */
} hd_log_buffer;

typedef struct hd_jit_options {
    hd_load_request request;
    hd_log_buffer information, errors;
    void **wall_time;
    uint64_t started_ns;
} hd_jit_options;

/* Options that only tune a GPU's code generator are accepted and have no effect. */
CUresult hd_jit_options_read(hd_jit_options *options, unsigned int count, const CUjit_option *names,
                             void **values);

/* Fills in the outputs, frees `log` and returns `status`. An error goes to stderr if the caller
 * gave no buffer for it. */
CUresult hd_jit_options_report(const hd_jit_options *options, CUresult status, hd_text *log);

#endif
