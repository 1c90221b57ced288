#include "tools/heddle/watch.h"

#include "drivers/sim/protocol.h"
#include "tools/heddle/command.h"
#include "util/alloc.h"
#include "util/channel.h"
#include "util/system.h"

#include <errno.h>
#include <limits.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define POLL_INTERVAL_NS 5000000

static hd_channel *channel;
static char channel_name[HD_CHANNEL_NAME_BYTES];
static atomic_bool command_ended;
static bool progress_shown;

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

static void make_channel(const hd_watch *watch)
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

    if (!(channel = hd_channel_create(channel_name)))
        hd_fail("cannot make System V shared memory: %s", strerror(errno));
    if (json_dumpb(options, channel->options, sizeof channel->options, 0) >=
        sizeof channel->options)
        hd_fail_usage("--kernel's pattern is too long");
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

/* Each is told as soon as it is known. */
static void tell_losses(hd_watch *watch)
{
    static uint32_t told;
    for (hd_loss loss = 0; loss < HD_LOSSES; loss++) {
        if ((channel->losses & ~told) >> loss & 1) {
            told |= 1u << loss;
            watch->incomplete = true;
            clear_progress();
            hd_complain("the results are incomplete: %s", hd_loss_reason(loss));
        }
    }
}

static void take_line(hd_watch *watch, const char *line, size_t length)
{
    json_t *record = json_loadb(line, length, 0, NULL);
    const char *type = hd_text_of(record, "type");
    if (!*type) {
        hd_channel_lose(channel, HD_LOSS_RECORD);
    } else if (!strcmp(type, "progress")) {
        show_progress(watch, record);
    } else {
        clear_progress();
        watch->take(record, type);
    }
    json_decref(record);
}

/* Takes the whole lines, and keeps the rest. The first `searched` bytes have no newline. */
static void take_lines(hd_watch *watch, hd_text *pending, size_t searched)
{
    char *line = pending->data, *end = line + pending->length;
    for (char *at = line + searched; (at = memchr(at, '\n', (size_t)(end - at))); line = ++at)
        take_line(watch, line, (size_t)(at - line));
    pending->length = (size_t)(end - line);
    memmove(pending->data, line, pending->length);
}

static void *follow_records(void *argument)
{
    hd_watch *watch = argument;
    hd_text pending = {0};
    for (bool last = false; !last;) {
        last = command_ended;
        const size_t kept = pending.length;
        hd_channel_receive(channel, &pending);
        if (pending.failed)
            hd_fail("out of memory");
        if (pending.length > kept)
            take_lines(watch, &pending, kept);
        else if (!last)
            hd_sleep_ns(POLL_INTERVAL_NS);
        tell_losses(watch);
    }
    if (pending.length)
        hd_channel_lose(channel, HD_LOSS_RECORD);
    hd_text_free(&pending);
    clear_progress();
    return NULL;
}

/* Finds what no process could say of itself. A process that is left running, such as a compiler's
 * server, does not count if it has not used CUDA and others have. */
static void find_losses(const hd_ending *ending)
{
    if (channel->started > channel->watched || hd_channel_was_missed(channel_name))
        hd_channel_lose(channel, HD_LOSS_UNWATCHED);
    if (ending->signalled)
        hd_channel_lose(channel, HD_LOSS_SIGNAL);
    else if (ending->left_processes && (!channel->watched || channel->finished < channel->watched))
        hd_channel_lose(channel, HD_LOSS_LINGERING);
    else if (channel->owing)
        hd_channel_lose(channel, HD_LOSS_VANISHED);
}

static void *checked_malloc(size_t size)
{
    return hd_checked(malloc(size));
}

int hd_watch_command(hd_watch *watch, char **command)
{
    /* Otherwise a lack of memory would quietly drop a finding from its list. */
    json_set_alloc_funcs(checked_malloc, free);
    make_channel(watch);
    hd_set_variable("HEDDLE_DRIVER", "sim");
    hd_set_variable(HD_SIM_VARIABLE, channel_name);
    pthread_t follower;
    if (!hd_thread_start(&follower, "records", follow_records, watch))
        hd_fail("cannot start a thread");
    const hd_ending ending = hd_run_command(command);
    /* Judged before the last records are read, so that no process can finish in between. */
    find_losses(&ending);
    command_ended = true;
    pthread_join(follower, NULL);
    tell_losses(watch);
    watch->processes = channel->watched;
    if (!watch->processes && !watch->incomplete)
        hd_complain("%s never used CUDA, or hid " HD_SIM_VARIABLE
                    " from what did, so there was nothing to watch",
                    command[0]);
    return ending.status;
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
