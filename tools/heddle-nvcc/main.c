/* The nvcc that builds find under `heddle run` where a toolkit is installed. It runs NVIDIA's, for
 * a few PTX targets in place of the architectures named, and with Heddle's libraries. */
#include "image/elf.h"
#include "image/fatbin.h"
#include "image/file.h"
#include "tools/heddle-cc/libraries.h"
#include "tools/heddle-cc/support.h"
#include "tools/heddle-nvcc/targets.h"
#include "tools/heddle/command.h"
#include "tools/heddle/environment.h"
#include "tools/heddle/search.h"
#include "util/system.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FILE_NESTING 16
#define SPACES " \t\r\n"

typedef struct rewrite {
    hd_cc_list words, architectures, objects;
    const char *source; /* the last one named */
    const char *output;
    hd_nvcc_product product;
    bool wants_cubin, links_device_code, omits_runtime;
    unsigned nesting;
} rewrite;

typedef struct cursor {
    hd_cc_list words;
    uint32_t at;
} cursor;

/* If the current word is this option, returns its value and moves to the word that holds it. */
static const char *take(cursor *c, const char *long_name, const char *short_name)
{
    const char *word = c->words.items[c->at];
    if (*word != '-')
        return NULL;
    const char *name = word + (word[1] == '-' ? 2 : 1);
    const char *rests[] = {hd_cc_after(name, long_name), hd_cc_after(name, short_name)};
    for (size_t i = 0; i < HD_COUNT(rests); i++) {
        if (rests[i] && *rests[i] == '=')
            return rests[i] + 1;
        if (rests[i] && !*rests[i] && c->at + 1 < c->words.count)
            return c->words.items[++c->at];
    }
    return NULL;
}

static void rewrite_words(rewrite *r, hd_cc_list words);

/* A file that needs no change stays a file: it may be there to keep the command line short. */
static void rewrite_file(rewrite *r, const char *path)
{
    if (++r->nesting > MAX_FILE_NESTING)
        hd_fail("options files nest more than %d deep at '%s'", MAX_FILE_NESTING, path);
    hd_cc_list words = hd_cc_split(hd_cc_read(path), SPACES);
    uint32_t start = r->words.count;
    rewrite_words(r, words);
    if (r->words.count - start == words.count && words.count &&
        !memcmp(r->words.items + start, words.items, words.count * sizeof *words.items)) {
        r->words.count = start;
        HD_CC_ADD(&r->words, "--options-file", path);
    }
    r->nesting--;
}

/* Takes the current word if it is one that is dropped or replaced. */
static bool replace_word(rewrite *r, cursor *c)
{
    const char *word = c->words.items[c->at], *value;
    if ((value = take(c, "gpu-architecture", "arch"))) {
        hd_cc_list names = hd_cc_split(value, ",");
        hd_cc_extend(&r->architectures, &names);
    } else if ((value = take(c, "generate-code", "gencode"))) {
        const char *name = strstr(value, "arch=");
        if (!name)
            hd_fail("-gencode takes arch=compute_NN,code=..., not '%s'", value);
        name += strlen("arch=");
        name += strspn(name, "\\\"'[");
        HD_CC_ADD(&r->architectures, hd_cc_slice(name, name + strcspn(name, ",\\\"']")));
    } else if ((value = take(c, "cudart", "cudart"))) {
        r->omits_runtime = !strcmp(value, "none");
    } else if ((value = take(c, "options-file", "optf"))) {
        hd_cc_list paths = hd_cc_split(value, ",");
        if (hd_cc_exists(value))
            rewrite_file(r, value);
        else
            for (uint32_t i = 0; i < paths.count; i++)
                rewrite_file(r, paths.items[i]);
    } else if (HD_CC_IS_ANY(word, "-cubin", "--cubin")) {
        /* The loader takes a fatbin wherever it would take a cubin. */
        r->wants_cubin = true;
        HD_CC_ADD(&r->words, "-fatbin");
    } else {
        /* These all concern machine code, or NVIDIA's device runtime, which Heddle replaces. */
        return take(c, "gpu-code", "code") || take(c, "cudadevrt", "cudadevrt") ||
               HD_CC_IS_ANY(word, "-dlto", "--dlink-time-opt", "-lto", "--lto", "-lcudadevrt") ||
               !strcmp(hd_cc_base_name(word), "libcudadevrt.a");
    }
    return true;
}

static hd_nvcc_product product_of(const char *word)
{
    if (HD_CC_IS_ANY(word, "-ptx", "--ptx"))
        return HD_NVCC_PTX;
    if (HD_CC_IS_ANY(word, "-E", "--preprocess"))
        return HD_NVCC_PREPROCESSED;
    if (HD_CC_IS_ANY(word, "-run", "--run", "-M", "--generate-dependencies", "-MM",
                     "--generate-nonsystem-dependencies", "-optix-ir", "--optix-ir", "-ltoir",
                     "--ltoir"))
        return HD_NVCC_FOR_THESE_DEVICES;
    return HD_NVCC_FATBINS;
}

static void rewrite_words(rewrite *r, hd_cc_list words)
{
    for (cursor c = {words, 0}; c.at < words.count; c.at++) {
        const char *word = words.items[c.at];
        if (replace_word(r, &c))
            continue;
        const char *stand_in = hd_cc_stand_in(word);
        HD_CC_ADD(&r->words, stand_in ? stand_in : word);
        cursor ahead = c;
        const char *output = take(&ahead, "output-file", "o");
        r->output = output ? output : r->output;
        r->product = HD_MAX(r->product, product_of(word));
        if (*word != '-' && HD_CC_IS_ANY(hd_cc_extension(word), ".cu", ".ptx"))
            r->source = word;
        if (*word != '-' && HD_CC_IS_ANY(hd_cc_extension(word), ".o", ".a"))
            HD_CC_ADD(&r->objects, word);
        r->links_device_code |= HD_CC_IS_ANY(word, "-dlink", "--device-link");
        /* What follows is for another tool, or is a name, whatever it looks like. */
        if (c.at + 1 < words.count &&
            HD_CC_IS_ANY(word, "-Xcompiler", "--compiler-options", "-Xlinker", "--linker-options",
                         "-Xptxas", "--ptxas-options", "-Xnvlink", "--nvlink-options", "-run-args",
                         "--run-args", "-o", "--output-file"))
            HD_CC_ADD(&r->words, words.items[++c.at]);
    }
}

static void rewrite_setting(rewrite *r, const char *name)
{
    const char *value = getenv(name);
    if (value)
        rewrite_words(r, hd_cc_split(value, SPACES));
    unsetenv(name);
}

/* NVIDIA's device link keeps no PTX. But one object, as CuPy gives, needs no more than its own. */
static bool write_sole_module(const rewrite *r)
{
    hd_bytes object, fatbin;
    if (r->source || r->objects.count != 1 || !hd_map_file(r->objects.items[0], &object))
        return false;
    hd_bytes parts = hd_elf_section(object, "__nv_relfatbin");
    const bool is_sole =
        hd_fatbin_find_whole(&parts, &fatbin) && !hd_fatbin_find_whole(&parts, &(hd_bytes){0});
    if (is_sole)
        hd_cc_write(r->output ? r->output : "a_dlink.cubin", fatbin.data, fatbin.size);
    hd_unmap_file(object);
    return is_sole;
}

int main(int argc, char **argv)
{
    const char *nvcc = hd_find_real_nvcc();
    if (!nvcc)
        hd_fail("NVIDIA's nvcc was not found; put it on PATH, or set HEDDLE_NVCC to its path");

    rewrite r = {0};
    hd_cc_list arguments = {0};
    for (int i = 1; i < argc; i++)
        HD_CC_ADD(&arguments, argv[i]);
    hd_remove_nvcc_flags();
    rewrite_setting(&r, "NVCC_PREPEND_FLAGS");
    rewrite_words(&r, arguments);
    rewrite_setting(&r, "NVCC_APPEND_FLAGS");
    if (r.wants_cubin && r.links_device_code && write_sole_module(&r))
        return 0;

    const char *libraries = HD_CC_FORMAT("%s/lib/heddle", hd_install_prefix());
    hd_nvcc_build build = {
        .nvcc = nvcc, .targets = hd_cc_choose_targets(&r.architectures), .product = r.product};
    HD_CC_ADD(&build.words, "-cudadevrt=none", r.omits_runtime ? "-cudart=none" : "-cudart=shared",
              HD_CC_FORMAT("-L%s", libraries));
    /* Headers that many toolkits lack. They are sought last, so the toolkit's own win. */
    const char *headers = HD_CC_FORMAT("%s/libexec/heddle/wrapper/include", hd_install_prefix());
    HD_CC_ADD(&build.words, "-Xcompiler", HD_CC_FORMAT("-idirafter,\"%s\"", headers));
    /* nvcc gives both to a shell, so a path's spaces need the quotes. */
    HD_CC_ADD(&build.words, "-Xlinker", HD_CC_FORMAT("-rpath=\"%s\"", libraries));
    const char *name = r.source ? hd_cc_base_name(r.source) : NULL;
    if (r.wants_cubin && !r.output && name)
        HD_CC_ADD(&build.words, "-o", hd_cc_with_extension(name, ".cubin"));
    build.ptx_file = r.output ? r.output : name ? hd_cc_with_extension(name, ".ptx") : NULL;
    hd_cc_extend(&build.words, &r.words);
    return hd_nvcc_run(&build);
}
