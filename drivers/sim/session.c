#include "drivers/sim/session.h"

#include "drivers/sim/protocol.h"
#include "drivers/sim/sim.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

hd_sim_session hd_sim;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool holds_lock;
static char records_path[PATH_MAX];
static regex_t selection;
static bool has_selection, is_open;

void hd_sim_lock(void)
{
    pthread_mutex_lock(&lock);
    holds_lock = true;
}

void hd_sim_unlock(void)
{
    holds_lock = false;
    pthread_mutex_unlock(&lock);
}

bool hd_sim_holds_lock(void)
{
    return holds_lock;
}

static bool read_options(const char *folder)
{
    char path[PATH_MAX];
    json_error_t error;
    snprintf(path, sizeof path, "%s/" HD_SIM_OPTIONS_FILE, folder);
    snprintf(records_path, sizeof records_path, "%s/" HD_SIM_RECORDS_FILE, folder);
    json_t *options = json_load_file(path, 0, &error);
    const char *tool = "", *pattern = NULL;
    int strict_host = 0, progress = 0;
    json_int_t seed = -1;
    if (!options || json_unpack_ex(options, &error, 0, "{s:s, s?s, s?I, s?b, s?b}", "tool", &tool,
                                   "kernel", &pattern, "seed", &seed, "strict_host", &strict_host,
                                   "progress", &progress)) {
        hd_log(HD_LOG_ERROR, HD_SIM_VARIABLE ": %s", error.text);
        return false;
    }
    has_selection = pattern != NULL;
    if (pattern && regcomp(&selection, pattern, REG_EXTENDED | REG_NOSUB)) {
        hd_log(HD_LOG_ERROR, HD_SIM_VARIABLE ": %s is not a regular expression", pattern);
        return false;
    }
    hd_sim = (hd_sim_session){.tool = strcmp(tool, "profile") ? &hd_check_tool : &hd_profile_tool,
                              .options = options,
                              .attended = true,
                              .seeded = seed >= 0,
                              .seed = (uint64_t)seed,
                              .strict_host = strict_host,
                              .wants_progress = progress};
    return true;
}

static void open_session(void)
{
    const char *folder = hd_settings_get()->sim;
    hd_sim.tool = &hd_check_tool;
    /* A child must not inherit the lock from a thread that it lacks. */
    pthread_atfork(hd_sim_lock, hd_sim_unlock, hd_sim_unlock);
    is_open = !*folder || read_options(folder);
}

bool hd_sim_open_session(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_session);
    return is_open;
}

bool hd_sim_is_profiling(void)
{
    return hd_sim_open_session() && hd_sim.tool == &hd_profile_tool;
}

/* The C++ library is loaded only for this, so that sim brings it into no other process. */
static char *demangle(const char *name)
{
    char *(*convert)(const char *, char *, size_t *, int *) = NULL;
    void *library =
        strncmp(name, "_Z", 2) ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return NULL;
    *(void **)&convert = dlsym(library, "__cxa_demangle");
    char *text = convert ? convert(name, NULL, NULL, NULL) : NULL;
    dlclose(library);
    return text;
}

static bool matches(const char *name)
{
    return regexec(&selection, name, 0, NULL, 0) == 0;
}

bool hd_sim_selects(const char *kernel_name)
{
    if (!has_selection || matches(kernel_name))
        return true;
    char *text = demangle(hd_sim_without_prefix(kernel_name));
    bool found = text && matches(text);
    /* So that ^name$ works, also try it without its parameters. */
    char *parameters = text ? strrchr(text, '(') : NULL;
    if (!found && parameters) {
        *parameters = '\0';
        found = matches(text);
    }
    free(text);
    return found;
}

/* The file is opened each time, as programs close descriptors that they do not know. One write to a
 * file in append mode is not interleaved with another process's. */
static void append(const char *line, size_t length)
{
    const int saved_errno = errno;
    const int fd = open(records_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0 || !hd_write_all(fd, line, length))
        hd_log(HD_LOG_ERROR, "sim cannot write to %s: %s", records_path, strerror(errno));
    if (fd >= 0)
        close(fd);
    errno = saved_errno;
}

void hd_sim_emit(const char *type, json_t *record)
{
    char *line = NULL;
    if (!hd_sim.attended) {
        json_decref(record);
        return;
    }
    if (record && !json_object_set_new(record, "type", json_string(type)) &&
        !json_object_set_new(record, "process", json_integer(getpid())))
        line = json_dumps(record, JSON_COMPACT);
    json_decref(record);
    if (!line) {
        hd_sim_exhausted();
        return;
    }
    const size_t length = strlen(line);
    line[length] = '\n';
    append(line, length + 1);
    free(line);
}

void hd_sim_exhausted(void)
{
    static const char record[] = "{\"type\":\"exhausted\"}\n";
    if (hd_sim.exhausted)
        return;
    hd_sim.exhausted = true;
    if (hd_sim.attended)
        append(record, sizeof record - 1);
    else
        hd_log(HD_LOG_ERROR, "sim has run out of memory, so its checks are incomplete");
}

json_t *hd_sim_json_text(const char *text)
{
    json_t *value = text ? json_string(text) : NULL;
    char *copy = text && !value ? hd_strdup(text) : NULL;
    if (copy) {
        for (char *at = copy; *at; at++)
            if (*at & 0x80)
                *at = '?';
        value = json_string(copy);
        free(copy);
    }
    return value;
}

const char *hd_sim_intern(const char *text)
{
    static pthread_mutex_t strings_lock = PTHREAD_MUTEX_INITIALIZER;
    static hd_map strings;
    if (!text)
        return NULL;
    const size_t length = strlen(text);
    pthread_mutex_lock(&strings_lock);
    char *copy = hd_map_get_text(&strings, text, length);
    if (!copy && (copy = hd_strdup(text)) && !hd_map_put_text(&strings, copy, length, copy)) {
        free(copy);
        copy = NULL;
    }
    pthread_mutex_unlock(&strings_lock);
    return copy ? copy : "?";
}
