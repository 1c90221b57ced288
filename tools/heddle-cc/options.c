#include "tools/heddle-cc/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_NESTING 16
#define SPACES " \t\r\n"

/* clang-format off */
typedef enum action {
    NONE, UNSUPPORTED,
    COMPILE, DEVICE_C, DEVICE_W, DEVICE_LINK, LINK, LIB, RUN, PTX, FATBIN, CUBIN, PREPROCESS,
    SHARED, RELOCATABLE, HELP, VERSION, LIST_CODE, LIST_ARCH,
    M, MM, MD, MMD, MP, MF, MT,
    OUTPUT, OUTPUT_FOLDER, LANGUAGE, PRE_INCLUDE, DEFINE, UNDEFINE, INCLUDE, SYSTEM_INCLUDE,
    LIBRARY, LIBRARY_PATH, OPTIONS_FILE, KEEP, KEEP_FOLDER,
    HOST_COMPILER, ARCHIVER, XCOMPILER, XLINKER, XARCHIVE, RUN_ARGUMENTS, CUDART, FORWARD, VERBOSE,
    DRY_RUN,
    STANDARD, OPTIMIZE, DEBUG, PROFILE, MACHINE, QUIET, NO_EXCEPTIONS, TEMPLATE_DEPTH,
    DEFAULT_STREAM, RELAXED_CONSTEXPR, EXTENDED_LAMBDA, FREESTANDING,
    ARCHITECTURE, CODE, GENCODE, RDC, DEVICE_DEBUG, MAX_REGISTERS, FAST_MATH, FTZ,
    PRECISE_DIVISION, PRECISE_ROOT, FMAD, XPTXAS, RESOURCE_USAGE
} action;
/* clang-format on */

typedef struct option {
    const char *long_name, *short_name;
    action action;
    enum { FLAG, VALUE, JOINED } form;
} option;

static const option table[] = {
#define HD_CC_OPTION(action, long_name, short_name, form) {long_name, short_name, action, form},
#include "tools/heddle-cc/options.def"
#undef HD_CC_OPTION
};

typedef struct parser {
    hd_cc_options *options;
    const char *language; /* -x applies to every source, wherever it stands */
    const char *first_unknown;
    bool forward_unknown;
    unsigned nesting;
    bool awaits_register_limit; /* its value may come in the next -Xptxas */
} parser;

static void parse_words(parser *p, hd_cc_list words);

/* Finds the option that `word` spells, and its value if that is in the same word. */
static const option *find_option(const char *word, const char **value)
{
    const char *name = word + (word[1] == '-' ? 2 : 1);
    for (const option *o = table; o < table + HD_COUNT(table); o++) {
        const char *rests[] = {hd_cc_after(name, o->long_name), hd_cc_after(name, o->short_name)};
        for (size_t i = 0; i < HD_COUNT(rests); i++) {
            if (rests[i] && (!*rests[i] || (*rests[i] == '=' && o->form != FLAG))) {
                *value = *rests[i] ? rests[i] + 1 : NULL;
                return o;
            }
        }
    }
    for (const option *o = table; o < table + HD_COUNT(table); o++)
        if (o->form == JOINED && (*value = hd_cc_after(word + 1, o->short_name)))
            return o;
    return NULL;
}

static void check_choice(const option *o, const char *value, const char *choices)
{
    hd_cc_list valid = hd_cc_split(choices, ", ");
    if (!hd_cc_contains(&valid, value))
        hd_cc_fail("--%s takes one of %s, not '%s'", o->long_name, choices, value);
}

static bool parse_truth(const option *o, const char *value)
{
    check_choice(o, value, "true, false, 1, 0");
    return HD_CC_IS_ANY(value, "true", "1");
}

static uint32_t parse_count(const option *o, const char *value)
{
    if (!*value || strlen(value) > 9 || value[strspn(value, "0123456789")])
        hd_cc_fail("--%s takes a number, not '%s'", o->long_name, value);
    return (uint32_t)strtoul(value, NULL, 10);
}

/* A list of paths; but a path that exists keeps its commas and quotes. */
static hd_cc_list split_paths(const char *value)
{
    hd_cc_list whole = {0};
    HD_CC_ADD(&whole, value);
    return hd_cc_exists(value) ? whole : hd_cc_split(value, ",");
}

static void add_paths(hd_cc_list *list, const char *value)
{
    hd_cc_list paths = split_paths(value);
    hd_cc_extend(list, &paths);
}

/* A comma starts another macro unless it is escaped, quoted or bracketed, or no name follows. */
static void add_macros(hd_cc_list *list, const char *flag, const char *value)
{
    hd_text macro = {0};
    int depth = 0;
    bool quoted = false;
    for (const char *at = value; *at; at++) {
        if (at[0] == '\\' && at[1] == ',') {
            at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (!quoted && strchr("({[)}]", *at)) {
            depth += strchr("({[", *at) ? 1 : -1;
        } else if (*at == ',' && !quoted && !depth && (isalpha((uint8_t)at[1]) || at[1] == '_')) {
            HD_CC_ADD(list, HD_CC_FORMAT("%s%s", flag, hd_cc_finish(&macro)));
            continue;
        }
        hd_text_append(&macro, at, 1);
    }
    HD_CC_ADD(list, HD_CC_FORMAT("%s%s", flag, hd_cc_finish(&macro)));
}

static void add_input(hd_cc_options *options, const char *text, bool is_file)
{
    HD_PUSH(&hd_cc_arena, options->inputs, (hd_cc_input){.text = text, .is_file = is_file});
}

static void add_host_flag(hd_cc_options *options, const char *flag)
{
    if (HD_CC_STARTS_ANY(flag, "-l", "-Wl,"))
        add_input(options, flag, false);
    else if (hd_cc_after(flag, "-std="))
        options->standard = hd_cc_after(flag, "-std=");
    else
        HD_CC_ADD(&options->host_flags, flag);
}

/* nvcc hands these to a shell, so spaces separate them as commas do. */
static void add_host_flags(parser *p, const char *value)
{
    hd_cc_list flags = hd_cc_split(value, strstr(value, "-Wl,") ? SPACES : "," SPACES);
    hd_cc_list rule_flags = {0}; /* passed on, these would describe our temporary files */
    for (uint32_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (HD_CC_IS_ANY(flag, "-MF", "-MT") && i + 1 < flags.count)
            HD_CC_ADD(&rule_flags, flag, flags.items[++i]);
        else if (HD_CC_IS_ANY(flag, "-MD", "-MMD", "-MP"))
            HD_CC_ADD(&rule_flags, flag);
        else
            add_host_flag(p->options, flag);
    }
    parse_words(p, rule_flags);
}

static void add_gencode(hd_cc_options *options, const char *value)
{
    const char *name = strstr(value, "arch=");
    if (!name)
        hd_cc_fail("-gencode takes arch=compute_NN,code=..., not '%s'", value);
    name += strlen("arch=");
    name += strspn(name, "\\\"'[");
    HD_CC_ADD(&options->architectures, hd_cc_slice(name, name + strcspn(name, ",\\\"']")));
}

static void parse_file(parser *p, const char *path)
{
    if (++p->nesting > MAX_FILE_NESTING)
        hd_cc_fail("options files nest more than %d deep at '%s'", MAX_FILE_NESTING, path);
    parse_words(p, hd_cc_split(hd_cc_read(path), SPACES));
    p->nesting--;
}

static void aim(hd_cc_options *options, hd_cc_goal goal)
{
    options->goal = HD_MAX(options->goal, goal);
}

static void apply_flag(parser *p, const option *o)
{
    hd_cc_options *options = p->options;
    switch (o->action) {
    case UNSUPPORTED: hd_cc_fail("--%s is not supported", o->long_name);
    case DEVICE_C:
    case DEVICE_W: options->separate_compilation = o->action == DEVICE_C; /* fall through */
    case COMPILE: aim(options, HD_CC_GOAL_OBJECT); break;
    case DEVICE_LINK: aim(options, HD_CC_GOAL_DEVICE_LINK); break;
    case LIB: aim(options, HD_CC_GOAL_ARCHIVE); break;
    case RUN: aim(options, HD_CC_GOAL_RUN); break;
    case PTX: aim(options, HD_CC_GOAL_PTX); break;
    case FATBIN: aim(options, HD_CC_GOAL_FATBIN); break;
    case CUBIN: aim(options, HD_CC_GOAL_CUBIN); break;
    case PREPROCESS: aim(options, HD_CC_GOAL_PREPROCESS); break;
    case HELP: aim(options, HD_CC_GOAL_HELP); break;
    case VERSION: aim(options, HD_CC_GOAL_VERSION); break;
    case LIST_CODE: aim(options, HD_CC_GOAL_LIST_CODE); break;
    case LIST_ARCH: aim(options, HD_CC_GOAL_LIST_ARCH); break;
    case SHARED: add_input(options, "-shared", false); break;
    case RELOCATABLE: options->relocatable_link = true; break;
    case M:
    case MM: aim(options, HD_CC_GOAL_RULE); /* fall through */
    case MD:
    case MMD:
        options->write_rule = true;
        options->rule_omits_system = o->action == MM || o->action == MMD;
        break;
    case MP: options->rule_has_phonies = true; break;
    case KEEP: options->keep = true; break;
    case FREESTANDING: options->freestanding = true; break;
    case FORWARD: p->forward_unknown = true; break;
    case DRY_RUN: options->dry_run = true; /* fall through */
    case VERBOSE: options->verbose = true; break;
    case DEBUG: HD_CC_ADD(&options->host_flags, "-g"); break;
    case PROFILE: HD_CC_ADD(&options->host_flags, "-pg"); break;
    case QUIET: options->quiet = true; break;
    case NO_EXCEPTIONS: HD_CC_ADD(&options->host_flags, "-fno-exceptions"); break;
    case RELAXED_CONSTEXPR:
        HD_CC_ADD(&options->cuda_macros, "-D__CUDACC_RELAXED_CONSTEXPR__");
        break;
    case EXTENDED_LAMBDA: HD_CC_ADD(&options->cuda_macros, "-D__CUDACC_EXTENDED_LAMBDA__"); break;
    case DEVICE_DEBUG: HD_CC_ADD(&options->cuda_macros, "-D__CUDACC_DEBUG__"); break;
    case FAST_MATH:
        options->fast_math = options->flush_subnormals = true;
        options->rough_division = options->rough_root = true;
        break;
    case RESOURCE_USAGE: options->resource_usage = true; break;
    default: break;
    }
}

/* The options whose value is a list. */
static void apply_item(parser *p, const option *o, const char *item)
{
    hd_cc_options *options = p->options;
    switch (o->action) {
    case PRE_INCLUDE: HD_CC_ADD(&options->preprocessor_flags, "-include", item); break;
    case OPTIONS_FILE: parse_file(p, item); break;
    case LIBRARY: add_input(options, HD_CC_FORMAT("-l%s", item), false); break;
    case XLINKER:
        add_input(options, "-Xlinker", false);
        add_input(options, item, false);
        break;
    case XARCHIVE: HD_CC_ADD(&options->archive_flags, item); break;
    case RUN_ARGUMENTS: HD_CC_ADD(&options->run_arguments, item); break;
    default: break;
    }
}

static void apply_items(parser *p, const option *o, hd_cc_list items)
{
    for (uint32_t i = 0; i < items.count; i++)
        apply_item(p, o, items.items[i]);
}

/* The rest of the GPU's assembler's flags concern machine code. */
static void apply_assembler_flags(parser *p, const option *o, hd_cc_list words)
{
    for (uint32_t i = 0; i < words.count; i++) {
        if (p->awaits_register_limit)
            p->options->max_registers = parse_count(o, words.items[i]);
        p->awaits_register_limit = HD_CC_IS_ANY(words.items[i], "-maxrregcount", "--maxrregcount");
        p->options->resource_usage |= HD_CC_IS_ANY(words.items[i], "-v", "--verbose");
    }
}

static void apply_value(parser *p, const option *o, const char *value)
{
    hd_cc_options *options = p->options;
    switch (o->action) {
    case MF: options->rule_file = value; break;
    case MT: options->rule_target = value; break;
    case OUTPUT: options->output = value; break;
    case OUTPUT_FOLDER: options->output_folder = value; break;
    case KEEP_FOLDER: options->keep_folder = value; break;
    case HOST_COMPILER: options->host_compiler = value; break;
    case ARCHIVER: options->archiver = value; break;
    case LANGUAGE:
        check_choice(o, value, "c, c++, cu, cuda, none");
        p->language = value;
        break;
    case DEFINE: add_macros(&options->preprocessor_flags, "-D", value); break;
    case UNDEFINE: add_macros(&options->preprocessor_flags, "-U", value); break;
    case INCLUDE: add_paths(&options->includes, value); break;
    case SYSTEM_INCLUDE: add_paths(&options->system_includes, value); break;
    case LIBRARY_PATH: add_paths(&options->library_folders, value); break;
    case PRE_INCLUDE:
    case OPTIONS_FILE: apply_items(p, o, split_paths(value)); break;
    case LIBRARY:
    case XLINKER:
    case XARCHIVE:
    case RUN_ARGUMENTS: apply_items(p, o, hd_cc_split(value, "," SPACES)); break;
    case XPTXAS: apply_assembler_flags(p, o, hd_cc_split(value, ",=" SPACES)); break;
    case XCOMPILER: add_host_flags(p, value); break;
    case CUDART:
        check_choice(o, value, "none, shared, static");
        options->omit_runtime = strcmp(value, "none") == 0;
        break;
    case STANDARD: options->standard = value; break;
    case OPTIMIZE: HD_CC_ADD(&options->host_flags, HD_CC_FORMAT("-O%s", value)); break;
    case MACHINE: check_choice(o, value, "64"); break;
    case TEMPLATE_DEPTH:
        HD_CC_ADD(&options->host_flags, HD_CC_FORMAT("-ftemplate-depth=%u", parse_count(o, value)));
        break;
    case DEFAULT_STREAM:
        check_choice(o, value, "legacy, null, per-thread");
        options->per_thread_stream = strcmp(value, "per-thread") == 0;
        break;
    case ARCHITECTURE: add_paths(&options->architectures, value); break;
    case GENCODE: add_gencode(options, value); break;
    case RDC: options->separate_compilation = parse_truth(o, value); break;
    case MAX_REGISTERS: options->max_registers = parse_count(o, value); break;
    case FTZ: options->flush_subnormals = parse_truth(o, value); break;
    case PRECISE_DIVISION: options->rough_division = !parse_truth(o, value); break;
    case PRECISE_ROOT: options->rough_root = !parse_truth(o, value); break;
    case FMAD: options->no_contraction = !parse_truth(o, value); break;
    default: break; /* -code too: it names machine code to make from -arch's PTX */
    }
}

/* Returns how many words after `word` it took. */
static uint32_t forward(parser *p, const char *word, const char *next)
{
    if (!HD_CC_STARTS_ANY(word, "-f", "-W", "-m", "-g", "-pthread", "-pipe") && !p->first_unknown)
        p->first_unknown = word;
    add_host_flag(p->options, word);
    if (!next || !HD_CC_IS_ANY(word, "-iquote", "-idirafter", "-imacros", "--param", "-z", "-u"))
        return 0;
    HD_CC_ADD(&p->options->host_flags, next);
    return 1;
}

/* gcc's -O and -Werror stand alone, where nvcc's take a value. */
static bool is_bare_host_flag(const char *word, const char *next)
{
    if (strcmp(word, "-O") == 0)
        return !next || !isdigit((uint8_t)next[0]) || next[1];
    return strcmp(word, "-Werror") == 0 && (!next || *next == '-' || strchr(next, '.'));
}

static void parse_words(parser *p, hd_cc_list words)
{
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *value = NULL;
        const char *next = i + 1 < words.count ? words.items[i + 1] : NULL;
        const option *o = NULL;
        if (word[0] == '@' && !hd_cc_exists(word))
            parse_file(p, word + 1);
        else if (word[0] != '-' || !word[1])
            add_input(p->options, word, true);
        else if (is_bare_host_flag(word, next) || !(o = find_option(word, &value)))
            i += forward(p, word, next);
        else if (o->form == FLAG)
            apply_flag(p, o);
        else if (value || next)
            apply_value(p, o, value ? value : words.items[++i]);
        else
            hd_cc_fail("'%s' needs a value", word);
    }
}

static hd_cc_language language_of(const char *path, const char *forced)
{
    const char *extension = hd_cc_extension(path);
    if (HD_CC_IS_ANY(extension, ".o", ".obj", ".a", ".lib", ".so") || strstr(path, ".so."))
        return HD_CC_LINKER_INPUT;
    if (strcmp(forced, "none") != 0)
        return hd_cc_after(forced, "cu") ? HD_CC_CUDA : forced[1] ? HD_CC_CXX : HD_CC_C;
    if (HD_CC_IS_ANY(extension, ".cu", ".CU"))
        return HD_CC_CUDA;
    if (HD_CC_IS_ANY(extension, ".c", ".i"))
        return HD_CC_C;
    if (HD_CC_IS_ANY(extension, ".cc", ".cpp", ".cxx", ".c++", ".C", ".ii"))
        return HD_CC_CXX;
    if (HD_CC_IS_ANY(extension, ".s", ".S"))
        return HD_CC_ASSEMBLY;
    if (HD_CC_IS_ANY(extension, ".ptx"))
        return HD_CC_PTX;
    if (HD_CC_IS_ANY(extension, ".h", ".hpp", ".cuh"))
        hd_cc_fail("'%s' is a header; to compile it, add -x cu", path);
    return HD_CC_LINKER_INPUT;
}

static void parse_setting(parser *p, const char *name)
{
    /* What `heddle run` appends for NVIDIA's nvcc would override the build's architectures. */
    const char *value = getenv(name), *appended = getenv("HEDDLE_NVCC_APPENDED");
    const char *found = value && appended ? strstr(value, appended) : NULL;
    if (found)
        value = HD_CC_FORMAT("%s %s", hd_cc_slice(value, found), found + strlen(appended));
    if (value)
        parse_words(p, hd_cc_split(value, SPACES));
}

void hd_cc_parse_options(hd_cc_options *options, int count, char **words)
{
    parser p = {.options = options, .language = "none"};
    hd_cc_list arguments = {0};
    *options = (hd_cc_options){.host_compiler = getenv("NVCC_CCBIN"), .archiver = "ar"};
    for (int i = 0; i < count; i++)
        if (*words[i])
            HD_CC_ADD(&arguments, words[i]);
    parse_setting(&p, "NVCC_PREPEND_FLAGS");
    parse_words(&p, arguments);
    parse_setting(&p, "NVCC_APPEND_FLAGS");
    if (p.first_unknown && !p.forward_unknown)
        hd_cc_fail("unknown option '%s'; -Xcompiler passes an option to the host compiler",
                   p.first_unknown);
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        hd_cc_input *input = &options->inputs.items[i];
        if (input->is_file)
            input->language = language_of(input->text, p.language);
    }
}
