/* Runs generated kernels on the interpreter and on the JIT, compares their output, and reports in
 * TAP. With no arguments it is the test suite's quick slice. */
#include "tests/programs/generator/engine.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: compare_engines [OPTIONS] [FIRST-SEED [COUNT]]\n"
    "  --statements N  the size of a kernel, up to 256 (default 40)\n"
    "  --timeout N     seconds that a kernel may take, with compiling it (default 120)\n"
    "  --shrink        leave out the statements that a failure does not need\n"
    "  --brief         do not print a failing kernel\n"
    "  --print         only print each kernel\n";

#define QUICK_SLICE 60

static hd_gen_engine engines[] = {{.mode = "never"}, {.mode = "always"}};
static uint32_t timeout = 120;

typedef struct verdict {
    char kind[64]; /* empty if the engines agree */
    char detail[160];
} verdict;

static void compare_output(const hd_gen_kernel *kernel, verdict *result)
{
    const uint32_t *expected = (const uint32_t *)engines[0].output;
    const uint32_t *actual = (const uint32_t *)engines[1].output;
    uint32_t differences = 0, first = 0;
    for (uint32_t i = kernel->output_bytes / 4; i--;) {
        if (expected[i] != actual[i]) {
            differences++;
            first = i;
        }
    }
    if (!differences)
        return;
    snprintf(result->kind, sizeof result->kind, "the outputs differ");
    snprintf(result->detail, sizeof result->detail,
             " in %u words; at byte %u the interpreter has 0x%08x and the JIT 0x%08x", differences,
             4 * first, expected[first], actual[first]);
}

static verdict judge(const hd_gen_recipe *recipe)
{
    verdict result = {0};
    for (size_t i = 0; i < HD_COUNT(engines); i++)
        hd_gen_engine_submit(&engines[i], recipe);
    for (size_t i = 0; i < HD_COUNT(engines); i++) {
        const char *failure = hd_gen_engine_wait(&engines[i], timeout);
        if (failure && !*result.kind)
            snprintf(result.kind, sizeof result.kind, "%s %s", i ? "the JIT" : "the interpreter",
                     failure);
    }
    hd_gen_kernel kernel = hd_gen_make_kernel(recipe);
    if (!*result.kind)
        compare_output(&kernel, &result);
    hd_text_free(&kernel.ptx);
    return result;
}

/* Omits statements, one at a time, for as long as the failure stays of the same kind. */
static void shrink(hd_gen_recipe *recipe, verdict *failure)
{
    hd_gen_kernel kernel = hd_gen_make_kernel(recipe);
    for (bool shrunk = true; shrunk;) {
        shrunk = false;
        for (uint32_t i = 0; i < kernel.statement_count; i++) {
            hd_gen_recipe smaller = *recipe;
            smaller.omitted[i] = true;
            hd_gen_kernel candidate = hd_gen_make_kernel(&smaller);
            verdict result = {0};
            if (candidate.ptx.length < kernel.ptx.length)
                result = judge(&smaller);
            if (!strcmp(result.kind, failure->kind)) {
                hd_text_free(&kernel.ptx);
                kernel = candidate;
                *recipe = smaller;
                *failure = result;
                shrunk = true;
            } else {
                hd_text_free(&candidate.ptx);
            }
        }
    }
    hd_text_free(&kernel.ptx);
}

static void print_kernel(const hd_gen_recipe *recipe, const char *prefix)
{
    hd_gen_kernel kernel = hd_gen_make_kernel(recipe);
    for (const char *line = hd_text_string(&kernel.ptx), *end; (end = strchr(line, '\n'));
         line = end + 1)
        printf("%s%.*s\n", prefix, (int)(end - line), line);
    hd_text_free(&kernel.ptx);
}

static uint64_t parse_number(const char *text, uint64_t most)
{
    char *end;
    uint64_t value = strtoull(text, &end, 10);
    if (end == text || *end || value > most)
        errx(2, "'%s' is not a number up to %" PRIu64, text, most);
    return value;
}

int main(int argc, char **argv)
{
    int shrinks = 0, brief = 0, only_prints = 0;
    uint32_t statements = 40;
    const struct option options[] = {
        {"statements", required_argument, NULL, 's'}, {"timeout", required_argument, NULL, 't'},
        {"shrink", no_argument, &shrinks, 1},         {"brief", no_argument, &brief, 1},
        {"print", no_argument, &only_prints, 1},      {0}};
    for (int code; (code = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (code == 's') {
            statements = (uint32_t)parse_number(optarg, HD_GEN_MAX_STATEMENTS / 4);
        } else if (code == 't') {
            timeout = (uint32_t)parse_number(optarg, 86400);
        } else if (code) {
            fputs(usage, stderr);
            return 2;
        }
    }
    uint64_t first = optind < argc ? parse_number(argv[optind], INT64_MAX) : 1;
    uint64_t count = optind + 1 < argc ? parse_number(argv[optind + 1], INT64_MAX)
                     : optind < argc   ? 1
                                       : QUICK_SLICE;

    uint64_t failures = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (uint64_t seed = first; seed < first + count; seed++) {
        hd_gen_recipe recipe = {.seed = seed, .statements = statements};
        if (only_prints) {
            print_kernel(&recipe, "");
            continue;
        }
        verdict result = judge(&recipe);
        if (*result.kind && shrinks)
            shrink(&recipe, &result);
        printf("%s %" PRIu64 " - seed %" PRIu64 "%s%s%s\n", *result.kind ? "not ok" : "ok",
               seed - first + 1, seed, *result.kind ? ": " : "", result.kind, result.detail);
        failures += *result.kind != '\0';
        if (*result.kind && !brief)
            print_kernel(&recipe, "# ");
    }
    if (!only_prints)
        printf("1..%" PRIu64 "\n# %" PRIu64 " of %" PRIu64 " kernels failed\n", count, failures,
               count);
    for (size_t i = 0; i < HD_COUNT(engines); i++)
        hd_gen_engine_stop(&engines[i]);
    return failures != 0;
}
