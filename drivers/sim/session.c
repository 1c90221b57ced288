#include "drivers/sim/session.h"

#include "drivers/sim/protocol.h"
#include "drivers/sim/sim.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

hd_sim_session hd_sim;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool holds_lock;
static char *(*demangler)(const char *name, char *buffer, size_t *size, int *status);
static uint32_t serial; /* among the watched processes, whose ids may repeat */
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

/* The C++ library is loaded only for --kernel, so that sim brings it into no other process; and at
 * the start, as the program may have no descriptor left later. */
static void load_demangler(void)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    *(void **)&demangler = library ? dlsym(library, "__cxa_demangle") : NULL;
}

static bool read_options(hd_channel *channel)
{
    json_error_t error;
    json_t *options =
        json_loadb(channel->options, strnlen(channel->options, sizeof channel->options), 0, &error);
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
    if (pattern)
        load_demangler();
    hd_sim = (hd_sim_session){.tool = strcmp(tool, "profile") ? &hd_check_tool : &hd_profile_tool,
                              .options = options,
                              .channel = channel,
                              .seeded = seed >= 0,
                              .seed = (uint64_t)seed,
                              .strict_host = strict_host,
                              .wants_progress = progress};
    return true;
}

static void open_session(void)
{
    hd_sim.tool = &hd_check_tool;
    /* A child must not inherit the lock from a thread that it lacks. */
    pthread_atfork(hd_sim_lock, hd_sim_unlock, hd_sim_unlock);
    if (!*hd_settings_get()->sim)
        is_open = true;
    else if (hd_channel_to_tool())
        is_open = read_options(hd_channel_to_tool());
    else
        hd_log(HD_LOG_ERROR,
               HD_SIM_VARIABLE ": cannot reach the heddle check or heddle profile that set it");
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

/* A failure could hide a kernel that was asked for. */
static char *demangle(const char *name)
{
    enum { OUT_OF_MEMORY = -1 };
    int status = 0;
    if (strncmp(name, "_Z", 2) != 0)
        return NULL;
    char *text = demangler ? demangler(name, NULL, NULL, &status) : NULL;
    if (!demangler || status == OUT_OF_MEMORY)
        hd_sim_lose(demangler ? HD_LOSS_MEMORY : HD_LOSS_LIBRARY);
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

void hd_sim_announce(void)
{
    if (hd_sim.channel)
        serial = ++hd_sim.channel->watched;
}

void hd_sim_emit(const char *type, json_t *record)
{
    char *line = NULL;
    if (!hd_sim.channel) {
        json_decref(record);
        return;
    }
    if (record && !json_object_set_new(record, "type", json_string(type)) &&
        !json_object_set_new(record, "process", json_integer(getpid())) &&
        !json_object_set_new(record, "serial", json_integer(serial)))
        line = json_dumps(record, JSON_COMPACT);
    json_decref(record);
    if (!line) {
        hd_sim_exhausted();
        return;
    }
    const size_t length = strlen(line);
    line[length] = '\n';
    const int saved_errno = errno;
    hd_channel_send(hd_sim.channel, line, length + 1);
    errno = saved_errno;
    free(line);
}

void hd_sim_lose(hd_loss loss)
{
    static _Atomic uint32_t logged;
    if (hd_sim.channel)
        hd_channel_lose(hd_sim.channel, loss);
    else if (!(atomic_fetch_or(&logged, 1u << loss) >> loss & 1))
        hd_log(HD_LOG_ERROR, "sim's checks are incomplete: %s", hd_loss_reason(loss));
}

void hd_sim_exhausted(void)
{
    hd_sim.exhausted = true;
    hd_sim_lose(HD_LOSS_MEMORY);
}

void hd_sim_set_owing(bool owes)
{
    static bool owed;
    if (hd_sim.channel && owes != owed)
        hd_sim.channel->owing += owes ? 1 : -1;
    owed = owes;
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
    if (!copy)
        hd_sim_lose(HD_LOSS_MEMORY);
    return copy ? copy : "?";
}
