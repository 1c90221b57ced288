/* Finding the runtimes, and compiling for Heddle. */
#include "tools/bench/bench.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static unsigned cache_count;

static const char *caches(void)
{
    return bench_format("%s/empty-caches", bench.work);
}

const char *bench_source(const char *name)
{
    return bench_format("%s/source/%s", bench.tools, name);
}

static const char *compiler_path(const char *compiler)
{
    return strcmp(compiler, "nvcc") ? bench_format("%s/bin/heddle-cc", bench.stage) : bench.nvcc;
}

static bool is_stale(const char *product, const char *const *inputs)
{
    struct stat made, input;
    if (stat(product, &made))
        return true;
    for (; *inputs; inputs++)
        if (stat(*inputs, &input) || input.st_mtime >= made.st_mtime)
            return true;
    return false;
}

static const char *compile(const char *compiler, const char *program, const char *suffix,
                           const char *option, const char *second_option)
{
    const char *source = bench_source(bench_format("%s.cu", program));
    const char *product = bench_format("%s/%s-%s%s", bench.work, program, compiler, suffix);
    const char *tool = compiler_path(compiler);
    if (!is_stale(product, (const char *[]){source, bench_source("portable.h"), tool, NULL}))
        return product;
    const char *words[] = {tool,    "-O3",  "-arch=compute_80", source, "-o",
                           product, option, second_option,      NULL};
    return bench_command(words, NULL) ? product : NULL;
}

const char *bench_ptx(const char *compiler, const char *program)
{
    return compile(compiler, program, ".ptx", "-ptx", NULL);
}

const char *bench_executable(const char *compiler, const char *program)
{
    return compile(compiler, program, "", "-cudart=shared",
                   bench_format("-L%s/lib/heddle", bench.stage));
}

void bench_add_heddle(const char *compiler)
{
    bench_runtime *runtime = &bench.runtimes[bench.runtime_count++];
    bench.heddle_count++;
    *runtime = (bench_runtime){.family = BENCH_HEDDLE, .compiler = compiler, .program = "suite"};
    snprintf(runtime->name, sizeof runtime->name, "%s", compiler);
    snprintf(runtime->version, sizeof runtime->version, "Heddle, with PTX from %s", compiler);
    bench_append(runtime->settings, "HEDDLE_JIT=always");
    bench_append(runtime->settings, bench_format("HEDDLE_CACHE_DIR=%s/cache", bench.work));
}

static void add_peer(const bench_runtime *peer)
{
    for (size_t i = 0; i < bench.runtime_count; i++)
        if (!strcmp(bench.runtimes[i].name, peer->name))
            return;
    if (bench.runtime_count < BENCH_MAX_RUNTIMES)
        bench.runtimes[bench.runtime_count++] = bench_variant(peer, "suite");
}

static void add_platform(const char *icd)
{
    bench_runtime peer = {.family = BENCH_OTHER, .program = "small"};
    snprintf(peer.name, sizeof peer.name, "%s", basename(icd));
    bench_append(peer.settings, bench_format("OCL_ICD_VENDORS=%s", icd));
    bench_append(peer.settings, bench_format("POCL_CACHE_DIR=%s/pocl-cache", bench.work));
    if (!bench_start(&peer))
        return;
    bench_stop(&peer);
    if (strstr(peer.version, "Oclgrind"))
        return;
    const char *number = strstr(peer.version, ", version ") + strlen(", version ");
    if (strstr(peer.version, "Portable Computing Language")) {
        peer.family = BENCH_POCL;
        snprintf(peer.name, sizeof peer.name, "pocl-%.1f", strtod(number, NULL));
    } else if (strstr(peer.version, "Intel")) {
        peer.family = BENCH_INTEL;
        snprintf(peer.name, sizeof peer.name, "intel");
        add_peer(&peer);
        snprintf(peer.name, sizeof peer.name, "intel-16");
        bench_append(peer.settings, "CL_CONFIG_CPU_VECTORIZER_MODE=16");
        snprintf(peer.version, sizeof peer.version,
                 "the same, with CL_CONFIG_CPU_VECTORIZER_MODE=16");
    }
    add_peer(&peer);
}

void bench_add_peers(const char *place)
{
    char *path = realpath(place, NULL);
    struct stat status;
    glob_t found;
    if (!path || stat(path, &status)) {
        perror(place);
    } else if (!S_ISDIR(status.st_mode)) {
        add_platform(path);
    } else if (!glob(bench_format("%s/etc/OpenCL/vendors/*.icd", path), 0, NULL, &found)) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_platform(found.gl_pathv[i]);
        globfree(&found);
    }
    free(path);
}

void bench_use_empty_cache(const char **settings)
{
    const char *folder = bench_format("%s/%u", caches(), cache_count++);
    mkdir(caches(), 0700);
    mkdir(folder, 0700);
    bench_append(settings, bench_format("HEDDLE_CACHE_DIR=%s", folder));
    bench_append(settings, bench_format("POCL_CACHE_DIR=%s", folder));
    bench_append(settings, bench_format("XDG_CACHE_HOME=%s", folder));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void bench_remove_caches(void)
{
    nftw(caches(), remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
