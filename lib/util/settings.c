#include "util/settings.h"

#include "util/system.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct parser {
    hd_settings *settings;
    char *(*lookup)(const char *name);
    const char *name;
    char value[PATH_MAX];
} parser;

/* Loads a variable without its surrounding spaces; false if nothing is left. */
static bool load(parser *p, const char *name)
{
    const char *text = p->lookup(name);
    if (!text)
        return false;
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strnlen(text, sizeof p->value - 1);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    memcpy(p->value, text, length);
    p->value[length] = '\0';
    p->name = name;
    return length != 0;
}

static void reject(parser *p, const char *valid)
{
    if (!p->settings->error[0])
        snprintf(p->settings->error, sizeof p->settings->error, "%s=%.80s is not valid: use %s",
                 p->name, p->value, valid);
}

static int choose(parser *p, const char *const *words, int fallback, const char *valid)
{
    for (int i = 0; words[i]; i++)
        if (!strcasecmp(p->value, words[i]))
            return i;
    reject(p, valid);
    return fallback;
}

static void parse_threads(parser *p)
{
    char *end;
    unsigned long count = strtoul(p->value, &end, 10);
    if (*end || count < 1 || count > HD_MAX_WORKERS)
        reject(p, "a number from 1 to 1024");
    else
        p->settings->threads = (uint32_t)count;
}

/* The ranks that MPI starts on one host share its cores, unless each is bound to its own. */
static uint32_t default_threads(parser *p)
{
    uint64_t cores = hd_usable_cores();
    if (load(p, "OMPI_COMM_WORLD_LOCAL_SIZE") || load(p, "MPI_LOCALNRANKS")) {
        uint64_t ranks = strtoul(p->value, NULL, 10);
        uint64_t shared = load(p, "OMPI_MCA_orte_bound_at_launch")
                              ? (uint64_t)sysconf(_SC_NPROCESSORS_ONLN)
                              : cores;
        cores = HD_MIN(cores, shared / HD_MAX(ranks, 1));
    }
    return (uint32_t)HD_MIN(HD_MAX(cores, 1), HD_MAX_WORKERS);
}

/* Not strtod, whose decimal point depends on the host program's locale. */
static void parse_timeout(parser *p)
{
    const uint64_t second = 1000000000;
    uint64_t total = 0;
    const char *at = p->value;
    for (; isdigit((unsigned char)*at) && total < second * second; at++)
        total = total * 10 + (uint64_t)(*at - '0') * second;
    if (*at == '.')
        for (uint64_t place = second / 10; isdigit((unsigned char)*++at); place /= 10)
            total += (uint64_t)(*at - '0') * place;
    if (*at && strcasecmp(p->value, "off") != 0)
        reject(p, "a number of seconds, or off");
    else
        p->settings->timeout_ns = total;
}

static void parse_driver(parser *p)
{
    static const char *const names[] = {"cpu", "sim", NULL};
    const char *driver = p->value;
    if (!strchr(driver, '/') && !strstr(driver, ".so"))
        driver = names[choose(p, names, 0, "cpu, sim or a shared object's path")];
    snprintf(p->settings->driver, sizeof p->settings->driver, "%s", driver);
}

static void parse_cache_dir(parser *p)
{
    const char *suffix;
    if (load(p, "HEDDLE_CACHE_DIR"))
        suffix = "";
    else if (load(p, "XDG_CACHE_HOME") && p->value[0] == '/')
        suffix = "/heddle";
    else if (load(p, "HOME"))
        suffix = "/.cache/heddle";
    else
        return;
    char *path = p->settings->cache_dir;
    if (snprintf(path, PATH_MAX, "%s%s", p->value, suffix) >= PATH_MAX)
        path[0] = '\0';
}

void hd_settings_parse(hd_settings *settings, char *(*lookup)(const char *name))
{
    static const char *const levels[] = {"off", "error", "warning", "info", "debug", NULL};
    static const char *const modes[] = {"auto", "always", "never", NULL};
    *settings = (hd_settings){.log_level = HD_LOG_WARNING, .driver = "cpu"};
    parser p = {.settings = settings, .lookup = lookup};
    if (load(&p, "HEDDLE_LOG"))
        settings->log_level =
            (hd_log_level)choose(&p, levels, HD_LOG_WARNING, "off, error, warning, info or debug");
    if (load(&p, "HEDDLE_JIT"))
        settings->jit = (hd_jit_mode)choose(&p, modes, HD_JIT_AUTO, "auto, always or never");
    if (load(&p, "HEDDLE_THREADS"))
        parse_threads(&p);
    if (!settings->threads)
        settings->threads = default_threads(&p);
    if (load(&p, "HEDDLE_TIMEOUT"))
        parse_timeout(&p);
    if (load(&p, "HEDDLE_DRIVER"))
        parse_driver(&p);
    settings->launch_blocking = load(&p, "CUDA_LAUNCH_BLOCKING") && strcmp(p.value, "0") != 0;
    parse_cache_dir(&p);
}

static hd_settings current;

static void read_environment(void)
{
    hd_settings_parse(&current, getenv);
}

const hd_settings *hd_settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &current;
}
