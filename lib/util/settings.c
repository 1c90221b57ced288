#include "util/settings.h"

#include "arch/processor.h"
#include "util/system.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct parser {
    char *error; /* of HD_SETTING_ERROR_BYTES */
    char *(*lookup)(const char *name);
    const char *name;
    char value[PATH_MAX];
} parser;

static void reject(parser *p, const char *valid)
{
    if (!p->error[0])
        snprintf(p->error, HD_SETTING_ERROR_BYTES, "%s=%.80s is not valid: use %s", p->name,
                 p->value, valid);
}

/* Loads a variable without its surrounding spaces; false if nothing is left, or too much. */
static bool load(parser *p, const char *name)
{
    const char *text = p->lookup(name);
    if (!text)
        return false;
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    const size_t kept = HD_MIN(length, sizeof p->value - 1);
    memcpy(p->value, text, kept);
    p->value[kept] = '\0';
    p->name = name;
    if (kept < length)
        reject(p, "fewer than 4096 bytes");
    return length && kept == length;
}

static int choose(parser *p, const char *const *words, int fallback, const char *valid)
{
    for (int i = 0; words[i]; i++)
        if (!strcasecmp(p->value, words[i]))
            return i;
    reject(p, valid);
    return fallback;
}

static uint64_t parse_number(parser *p, uint64_t least, uint64_t most, const char *valid)
{
    char *end;
    const uint64_t number = strtoull(p->value, &end, 10);
    if (!*end && p->value[0] != '-' && number >= least && number <= most)
        return number;
    reject(p, valid);
    return 0;
}

static bool parse_switch(parser *p)
{
    static const char *const words[] = {"0", "1", "off", "on", "false", "true", "no", "yes", NULL};
    return choose(p, words, 0, "0 or 1") % 2;
}

/* The ranks that MPI or torchrun starts on one host share its cores, unless each is bound to its
 * own. */
static uint32_t default_threads(parser *p)
{
    uint64_t cores = hd_usable_cores();
    if (load(p, "OMPI_COMM_WORLD_LOCAL_SIZE") || load(p, "MPI_LOCALNRANKS") ||
        load(p, "LOCAL_WORLD_SIZE")) {
        uint64_t ranks = strtoul(p->value, NULL, 10);
        uint64_t shared = load(p, "OMPI_MCA_orte_bound_at_launch")
                              ? (uint64_t)sysconf(_SC_NPROCESSORS_ONLN)
                              : cores;
        cores = HD_MIN(cores, shared / HD_MAX(ranks, 1));
    }
    return (uint32_t)HD_MIN(HD_MAX(cores, 1), HD_MAX_WORKERS);
}

/* Not strtod, whose decimal point depends on the host program's locale. */
static uint64_t parse_timeout(parser *p)
{
    const uint64_t second = 1000000000;
    uint64_t total = 0;
    const char *at = p->value;
    for (; isdigit((unsigned char)*at) && total < second * second; at++)
        total = total * 10 + (uint64_t)(*at - '0') * second;
    if (*at == '.')
        for (uint64_t place = second / 10; isdigit((unsigned char)*++at); place /= 10)
            total += (uint64_t)(*at - '0') * place;
    const bool is_number = !*at && strcmp(p->value, ".") != 0;
    if (is_number)
        return total;
    if (strcasecmp(p->value, "off") != 0)
        reject(p, "a number of seconds, or off");
    return 0;
}

static void parse_driver(parser *p, char *chosen)
{
    static const char *const names[] = {"cpu", "sim", NULL};
    const char *driver = p->value;
    if (!strchr(driver, '/') && !strstr(driver, ".so"))
        driver = names[choose(p, names, 0, "cpu, sim or a shared object's path")];
    snprintf(chosen, PATH_MAX, "%s", driver);
}

/* Code for a higher level than the processor's would end the process with SIGILL. */
static const char *parse_jit_target(parser *p)
{
    const int highest = hd_processor_level();
    char valid[256] = "";
    for (int level = 0; level <= highest; level++) {
        if (!strcasecmp(p->value, hd_level_name(level)))
            return hd_level_name(level);
        const size_t length = strlen(valid);
        const bool is_last = level == highest;
        snprintf(valid + length, sizeof valid - length, "%s%s%s",
                 !level    ? ""
                 : is_last ? " or "
                           : ", ",
                 hd_level_name(level),
                 is_last && level < HD_LEVEL_COUNT - 1 ? ", as this processor runs no higher level"
                                                       : "");
    }
    reject(p, valid);
    return NULL;
}

static void parse_cache_dir(parser *p, char *path)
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
    if (snprintf(path, PATH_MAX, "%s%s", p->value, suffix) >= PATH_MAX)
        path[0] = '\0';
}

void hd_settings_parse(hd_settings *settings, char *(*lookup)(const char *name))
{
    static const char *const levels[] = {"off", "error", "warning", "info", "debug", NULL};
    static const char *const modes[] = {"auto", "always", "never", NULL};
    *settings = (hd_settings){.log_level = HD_LOG_WARNING,
                              .driver = "cpu",
                              .devices = lookup("HEDDLE_DEVICES"),
                              .visible_devices = lookup("CUDA_VISIBLE_DEVICES")};
    parser p = {.error = settings->error, .lookup = lookup};
    if (load(&p, "HEDDLE_LOG"))
        settings->log_level =
            (hd_log_level)choose(&p, levels, HD_LOG_WARNING, "off, error, warning, info or debug");
    if (load(&p, "HEDDLE_JIT"))
        settings->jit = (hd_jit_mode)choose(&p, modes, HD_JIT_AUTO, "auto, always or never");
    if (load(&p, "HEDDLE_JIT_TARGET"))
        settings->jit_target = parse_jit_target(&p);
    if (load(&p, "HEDDLE_THREADS"))
        settings->threads =
            (uint32_t)parse_number(&p, 1, HD_MAX_WORKERS, "a number from 1 to 1024");
    if (!settings->threads)
        settings->threads = default_threads(&p);
    if (load(&p, "HEDDLE_TIMEOUT"))
        settings->timeout_ns = parse_timeout(&p);
    if (load(&p, "HEDDLE_DRIVER"))
        parse_driver(&p, settings->driver);
    if (load(&p, "HEDDLE_SIM"))
        memcpy(settings->sim, p.value, sizeof p.value);
    if (load(&p, "HEDDLE_MTGP32_SETS"))
        memcpy(settings->mtgp32_sets, p.value, sizeof p.value);
    settings->launch_blocking = load(&p, "CUDA_LAUNCH_BLOCKING") && parse_switch(&p);
    parse_cache_dir(&p, settings->cache_dir);
}

void hd_build_settings_parse(hd_build_settings *settings, char *(*lookup)(const char *name))
{
    static const char *const compilers[] = {"auto", "nvcc", "heddle-cc", NULL};
    *settings = (hd_build_settings){.names_nvcc = lookup("HEDDLE_NVCC") != NULL};
    parser p = {.error = settings->error, .lookup = lookup};
    if (load(&p, "HEDDLE_COMPILER"))
        settings->compiler =
            (hd_compiler_choice)choose(&p, compilers, HD_COMPILER_AUTO, "auto, nvcc or heddle-cc");
    if (load(&p, "HEDDLE_NVCC"))
        memcpy(settings->nvcc, p.value, sizeof p.value);
}

/* Two copies, as another thread may still be reading the first. */
static hd_settings before_start, at_start;
static const hd_settings *_Atomic current;

static void read_before_start(void)
{
    hd_settings_parse(&before_start, getenv);
    atomic_compare_exchange_strong(&current, &(const hd_settings *){NULL}, &before_start);
}

const hd_settings *hd_settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!current)
        pthread_once(&once, read_before_start);
    return current;
}

const hd_settings *hd_settings_read_at_start(void)
{
    hd_settings_parse(&at_start, getenv);
    current = &at_start;
    return &at_start;
}
