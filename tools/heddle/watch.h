/* Running a command on the sim back end, for heddle check and heddle profile. */
#ifndef HD_TOOLS_WATCH_H
#define HD_TOOLS_WATCH_H

#include "util/base.h"

#include <jansson.h>
#include <stdio.h>

typedef struct hd_watch {
    const char *tool;
    const char *kernel, *seed; /* as typed; null where not given */
    json_t *options;           /* the tool's own, for sim; may be null */
    /* Gets each record of drivers/sim/protocol.h that is the tool's, while the command runs. */
    void (*take)(json_t *record, const char *type);

    /* What came of it. */
    uint32_t processes; /* that loaded sim */
    bool incomplete;    /* for a reason in util/losses.def, which has been printed */
} hd_watch;

/* Returns the command's exit status. */
int hd_watch_command(hd_watch *watch, char **command);

/* Opens a file that an option names, before the command spends any time. Null for null; "-" is
 * stdout. */
FILE *hd_open_output(const char *path);
void hd_close_output(FILE *file, const char *path);
void hd_write_json(FILE *file, const char *path, const json_t *value);

/* A member's value, or "" or 0 if it is missing. */
const char *hd_text_of(const json_t *object, const char *key);
int64_t hd_integer_of(const json_t *object, const char *key);
double hd_real_of(const json_t *object, const char *key);

/* A JSON string of any bytes, with those that are not UTF-8 replaced. */
json_t *hd_json_text(const char *text);
json_t *hd_json_command(char **command);
/* Replaces the mangled name under `key` with the one that the programmer wrote. */
void hd_demangle_member(json_t *object, const char *key);

/* Prints text that came from a program, without letting it control the terminal. */
void hd_print_plain(FILE *file, const char *text);
/* The path from the current folder, if it lies there. */
const char *hd_short_path(const char *path);

/* Turns one of sim's stacks into {file, line, function}, or without line tables into {object,
 * address, function}. It picks the innermost frame that is the program's own. Null for null. */
json_t *hd_resolve_stack(const json_t *stack);

#endif
