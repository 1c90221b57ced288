#include "tools/heddle/watch.h"

#include "drivers/sim/protocol.h"
#include "tools/heddle/command.h"
#include "util/alloc.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define POLL_INTERVAL_NS 10000000

static char *folder, *options_path, *records_path;
static int records;
static atomic_bool command_ended;
static bool progress_shown;

static void remove_folder(void)
{
    unlink(options_path);
    unlink(records_path);
    rmdir(folder);
}

static void check_pattern(const char *pattern)
{
    regex_t compiled;
    char reason[128];
    const int error = regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (error) {
        regerror(error, &compiled, reason, sizeof reason);
        hd_fail_usage("--kernel %s: %s", pattern, reason);
    }
    regfree(&compiled);
}

static void make_folder(const hd_watch *watch)
{
    json_t *options =
        hd_checked(json_pack("{s:s, s:b}", "tool", watch->tool, "progress", isatty(STDERR_FILENO)));
    if (watch->kernel) {
        check_pattern(watch->kernel);
        json_object_set_new(options, "kernel", hd_json_text(watch->kernel));
    }
    if (watch->seed)
        json_object_set_new(
            options, "seed",
            json_integer((json_int_t)hd_parse_number("seed", watch->seed, 0, INT64_MAX)));
    if (watch->options)
        json_object_update(options, watch->options);

    /* The command may change its folder, so the path must be absolute. */
    const char *temporary = getenv("TMPDIR");
    folder = hd_format("%s/heddle-XXXXXX", temporary && *temporary == '/' ? temporary : P_tmpdir);
    if (!mkdtemp(folder))
        hd_fail("cannot make %s: %s", folder, strerror(errno));
    options_path = hd_format("%s/" HD_SIM_OPTIONS_FILE, folder);
    records_path = hd_format("%s/" HD_SIM_RECORDS_FILE, folder);
    atexit(remove_folder);
    records = open(records_path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (records < 0 || json_dump_file(options, options_path, 0))
        hd_fail("cannot write in %s: %s", folder, strerror(errno));
    json_decref(options);
}

static void clear_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

/* The cursor is left at the start of the line, so that the program's output covers it. */
static void show_progress(const hd_watch *watch, json_t *record)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    hd_demangle_member(record, "kernel");
    char *line = hd_format(
        "heddle %s: %lld s, %lld of %lld blocks done in %s", watch->tool,
        (long long)hd_integer_of(record, "seconds"), (long long)hd_integer_of(record, "done"),
        (long long)hd_integer_of(record, "blocks"), hd_text_of(record, "kernel"));
    line[HD_MIN(strlen(line), size.ws_col ? size.ws_col - 1u : 79u)] = '\0';
    hd_print_plain(stderr, line);
    fputs("\033[K\r", stderr);
    progress_shown = true;
    free(line);
}

static void take_line(hd_watch *watch, const char *line, size_t length)
{
    json_t *record = json_loadb(line, length, 0, NULL);
    const char *type = hd_text_of(record, "type");
    if (!record || !strcmp(type, "exhausted")) {
        watch->incomplete = true;
    } else if (!strcmp(type, "start")) {
        watch->processes++;
    } else if (!strcmp(type, "progress")) {
        show_progress(watch, record);
    } else {
        clear_progress();
        watch->take(record, type);
    }
    json_decref(record);
}

static void *follow_records(void *argument)
{
    hd_watch *watch = argument;
    hd_text pending = {0};
    for (bool last = false; !last;) {
        last = command_ended;
        if (!hd_text_read_fd(&pending, records))
            hd_fail("cannot read %s: %s", records_path, strerror(errno));
        const char *line = hd_text_string(&pending);
        for (const char *end; (end = strchr(line, '\n')); line = end + 1)
            take_line(watch, line, (size_t)(end - line));
        hd_text rest = {0};
        hd_text_puts(&rest, line);
        hd_text_free(&pending);
        pending = rest;
        if (!last)
            nanosleep(&(struct timespec){.tv_nsec = POLL_INTERVAL_NS}, NULL);
    }
    watch->incomplete |= pending.length > 0;
    hd_text_free(&pending);
    clear_progress();
    return NULL;
}

int hd_watch_command(hd_watch *watch, char **command)
{
    make_folder(watch);
    hd_set_variable("HEDDLE_DRIVER", "sim");
    hd_set_variable(HD_SIM_VARIABLE, folder);
    pthread_t follower;
    if (!hd_thread_start(&follower, "records", follow_records, watch))
        hd_fail("cannot start a thread");
    const int status = hd_run_command(command);
    command_ended = true;
    pthread_join(follower, NULL);
    if (!watch->processes)
        hd_complain("%s never used CUDA, so there was nothing to watch", command[0]);
    if (watch->incomplete)
        hd_complain("memory or disk space ran out, so the results are incomplete");
    return status;
}

FILE *hd_open_output(const char *path)
{
    FILE *file = !path ? NULL : strcmp(path, "-") ? fopen(path, "we") : stdout;
    if (path && !file) {
        hd_complain("cannot write %s: %s", path, strerror(errno));
        exit(HD_EXIT_USAGE);
    }
    return file;
}

void hd_close_output(FILE *file, const char *path)
{
    if (ferror(file) | (file == stdout ? fflush(file) : fclose(file)))
        hd_fail("cannot write %s: %s", path, strerror(errno));
}

void hd_write_json(FILE *file, const char *path, const json_t *value)
{
    if (json_dumpf(value, file, JSON_INDENT(2) | JSON_REAL_PRECISION(12)))
        hd_fail("cannot write %s: %s", path, strerror(errno));
    fputc('\n', file);
    hd_close_output(file, path);
}

const char *hd_text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t hd_integer_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double hd_real_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

json_t *hd_json_text(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char *copy = hd_format("%s", text);
    for (char *at = copy; *at; at++)
        if (*at & 0x80)
            *at = '?';
    value = hd_checked(json_string(copy));
    free(copy);
    return value;
}

json_t *hd_json_command(char **command)
{
    json_t *words = hd_checked(json_array());
    for (; *command; command++)
        json_array_append_new(words, hd_json_text(*command));
    return words;
}

void hd_demangle_member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        return;
    char *name = hd_demangled(hd_sim_without_prefix(hd_text_of(object, key)));
    json_object_set_new(object, key, hd_json_text(name));
    free(name);
}

void hd_print_plain(FILE *file, const char *text)
{
    for (; *text; text++)
        fputc(*text == '\t'                                 ? ' '
              : (unsigned char)*text < ' ' || *text == 0x7F ? '?'
                                                            : *text,
              file);
}

const char *hd_short_path(const char *path)
{
    static char current[PATH_MAX];
    if (!*current && !getcwd(current, sizeof current))
        return path;
    const size_t length = strlen(current);
    if (length > 1 && !strncmp(path, current, length) && path[length] == '/')
        path += length + 1;
    while (!strncmp(path, "./", 2))
        path += 2;
    return path;
}
