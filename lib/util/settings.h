/* The settings of settings.def, read from the environment once. Spaces and case are forgiven. */
#ifndef HD_UTIL_SETTINGS_H
#define HD_UTIL_SETTINGS_H

#include "util/log.h"

#include <limits.h>

#define HD_MAX_WORKERS 1024

typedef enum hd_jit_mode { HD_JIT_AUTO, HD_JIT_ALWAYS, HD_JIT_NEVER } hd_jit_mode;

typedef struct hd_settings {
    hd_log_level log_level;
    hd_jit_mode jit;
    uint32_t threads;
    uint64_t timeout_ns; /* 0: none */
    bool launch_blocking;
    char driver[PATH_MAX];    /* "cpu", "sim" or a path */
    char cache_dir[PATH_MAX]; /* empty where there is no home */
    char error[256];          /* empty, or the first wrong setting and its valid values */
} hd_settings;

/* A wrong setting keeps its default here; cuInit reports `error` and fails. The device list is
 * parsed by the core. */
const hd_settings *hd_settings_get(void);

/* Parses afresh, with `lookup` in getenv's place. */
void hd_settings_parse(hd_settings *settings, char *(*lookup)(const char *name));

#endif
