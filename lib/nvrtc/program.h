/* libnvrtc. It runs heddle-cc, so that clang stays out of the host's process. */
#ifndef HD_NVRTC_PROGRAM_H
#define HD_NVRTC_PROGRAM_H

#include "util/arena.h"
#include "util/text.h"

#include <nvrtc.h>

typedef struct hd_rtc_header {
    const char *name, *text;
} hd_rtc_header;

typedef struct hd_rtc_name {
    const char *expression;
    const char *lowered; /* null until compiled */
} hd_rtc_name;

typedef HD_VECTOR(const char *) hd_rtc_words;

typedef struct _nvrtcProgram {
    hd_arena arena; /* holds every string and vector */
    const char *name, *source;
    HD_VECTOR(hd_rtc_header) headers;
    HD_VECTOR(hd_rtc_name) names;
    int (*cancel)(void *, void *);
    void *cancel_payload;
    bool compiled;
    bool for_lto; /* the cubin stands in for LTO IR too */
    hd_text ptx, cubin, log;
} hd_rtc_program;

/* What NVRTC's options ask of heddle-cc. */
typedef struct hd_rtc_options {
    hd_rtc_words words;
    hd_rtc_words first_headers;
    bool device_by_default; /* functions need no __device__ */
} hd_rtc_options;

/* Call inside hd_arena_try. Logs an option that it refuses, and returns false. */
bool hd_rtc_parse_options(hd_rtc_program *program, int count, const char *const *given,
                          hd_rtc_options *options);

/* Whether a header of this name is one of standard C or C++, or of CUDA. */
bool hd_rtc_is_standard_header(hd_arena *arena, const char *name);

/* The text, with `folder` before the name in each #include of one of the program's own headers.
 * Call inside hd_arena_try. */
const char *hd_rtc_redirect_includes(hd_rtc_program *program, const char *text, const char *folder);

/* How clang's message about a missing header ends. */
#define HD_RTC_NOT_FOUND "' file not found"

/* Adds to the log a line for the header that `messages` say is missing, if they do. It has the form
 * that Jitify and its kin look for, before they supply that header and compile again. */
void hd_rtc_log_missing_header(hd_rtc_program *program, const char *messages);

/* Fills the program's PTX, log and lowered names. */
nvrtcResult hd_rtc_compile(hd_rtc_program *program, int count, const char *const *options);

#endif
