/* heddle-cc: takes nvcc's command line, and builds for Heddle with clang. */
#include "config.h"
#include "tools/heddle-cc/image.h"
#include "tools/heddle-cc/process.h"
#include "tools/heddle-cc/steps.h"
#include "tools/heddle-cc/toolkit.h"
#include "util/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct invocation {
    int count;
    char **words;
    int status;
} invocation;

static const char help[] =
    "Usage: heddle-cc [OPTION]... FILE...\n"
    "Compiles CUDA C++ (.cu), C++ and C, and links them for Heddle. The options are nvcc's.\n"
    "\n"
    "  -o FILE                     name the output\n"
    "  -c, -dc                     compile only; -dc allows device code to link across files\n"
    "  -rdc=true                   link device code across files\n"
    "  -ptx, -fatbin, -cubin       make a module for the driver API\n"
    "  -E, -M, -MD                 preprocess; write a make rule; write one while compiling\n"
    "  -shared, -lib, -run         make a shared library; make an archive; run the program\n"
    "  -arch=sm_NN, -gencode ...   name architectures; -arch=ascend selects Ascend's dialect\n"
    "  -I, -D, -L, -l, -O, -g, -std, -x   as for other compilers\n"
    "  -Xcompiler, -Xlinker LIST   pass options to the host compiler or linker\n"
    "  --use_fast_math             use approximate device math\n"
    "  -v, -dryrun, -keep          show the commands; only show them; keep their files\n"
    "  --help, --version\n"
    "\n"
    "See heddle-cc(1) for the rest.\n";

/* Build systems recognise the compiler and its release by the last two lines. */
static const char version[] =
    "heddle-cc (" PACKAGE_NAME ") " PACKAGE_VERSION "\n"
    "Takes the options of nvcc: NVIDIA (R) Cuda compiler driver\n"
    "Cuda compilation tools, release " HD_CC_CUDA_MAJOR "." HD_CC_CUDA_MINOR ", V" HD_CC_CUDA_MAJOR
    "." HD_CC_CUDA_MINOR "." HD_CC_CUDA_BUILD "\n";

/* The toolkit-shaped tree that we were called from, if any. */
static const char *toolkit_root(const char *called_as)
{
    const char *root = HD_CC_FORMAT("%s/..", hd_cc_folder_name(called_as));
    bool shaped = strchr(called_as, '/') && hd_cc_exists(HD_CC_FORMAT("%s/include/cuda.h", root));
    return shaped ? root : hd_install_prefix();
}

/* The settings that CMake reads from `nvcc -v`. */
static void print_settings(const char *called_as, hd_sm target)
{
    const char *path = getenv("PATH");
    fprintf(stderr,
            "#$ TOP=%s\n#$ PATH=%s\n#$ INCLUDES=\"-I%s\"\n#$ LIBRARIES=\"-L%s\" \"-L%s/stubs\"\n",
            toolkit_root(called_as), path ? path : "", hd_cc_include_folder(),
            hd_cc_library_folder(), hd_cc_library_folder());
    fprintf(stderr, "#$ TARGET= -arch compute_%s\n", hd_cc_target_name(target));
}

static const char *in_output_folder(const hd_cc_options *options, const char *name)
{
    return options->output_folder && *name != '/'
               ? HD_CC_FORMAT("%s/%s", options->output_folder, name)
               : name;
}

static const char *named_after(const hd_cc_options *options, const char *source,
                               const char *extension)
{
    return in_output_folder(options, hd_cc_with_extension(hd_cc_base_name(source), extension));
}

static const char *output_or(const hd_cc_options *options, const char *fallback)
{
    return options->output ? options->output : fallback;
}

/* `product` is the rule's target, and names its file, unless options say otherwise. */
static void request_rule(hd_cc_job *job, const char *product, const char *file)
{
    const hd_cc_options *options = job->options;
    if (!options->write_rule)
        return;
    HD_CC_ADD(&job->rule_flags, options->rule_omits_system ? "-MMD" : "-MD", "-MF",
              options->rule_file ? options->rule_file
              : file             ? file
                                 : hd_cc_with_extension(product, ".d"),
              options->rule_target ? "-MT" : "-MQ",
              options->rule_target ? options->rule_target : product);
    if (options->rule_has_phonies)
        HD_CC_ADD(&job->rule_flags, "-MP");
}

static void make_object(hd_cc_job *job)
{
    if (job->language == HD_CC_PTX)
        hd_cc_fail("'%s' is PTX, which only -fatbin and -cubin take", job->source);
    if (job->language == HD_CC_CUDA)
        hd_cc_compile_cuda(job);
    else
        hd_cc_run_host_compiler(job, "-c");
}

static void make_module(hd_cc_job *job)
{
    if (job->language == HD_CC_CXX || job->language == HD_CC_ASSEMBLY)
        hd_cc_fail("'%s' has no device code; to compile it as CUDA, add -x cu", job->source);
    hd_cc_list modules = {0};
    if (job->language == HD_CC_PTX)
        HD_CC_ADD(&modules, hd_cc_read(job->source));
    else if (job->options->goal == HD_CC_GOAL_PTX)
        HD_CC_ADD(&modules, hd_cc_compile_sole_module(job));
    else
        modules = hd_cc_compile_modules(job);
    if (job->options->dry_run)
        return;
    if (job->options->goal == HD_CC_GOAL_PTX)
        hd_cc_write_text(job->output, modules.items[0]);
    else
        hd_cc_write_fatbin(job->output, &modules);
}

static void preprocess(hd_cc_job *job)
{
    if (job->language == HD_CC_CUDA)
        hd_cc_preprocess_cuda(job);
    else
        hd_cc_run_host_compiler(job, "-E");
}

/* For the goals that make one product from each source. */
static void translate(hd_cc_job *job)
{
    const hd_cc_options *options = job->options;
    const char *object = named_after(options, job->source, ".o");
    if (options->goal == HD_CC_GOAL_RULE || options->goal == HD_CC_GOAL_PREPROCESS) {
        bool only_rule = options->goal == HD_CC_GOAL_RULE;
        job->output = only_rule ? hd_cc_temporary("unused.ii") : output_or(options, "-");
        request_rule(job, object, only_rule ? output_or(options, "-") : NULL);
        preprocess(job);
        return;
    }
    const char *extension = options->goal == HD_CC_GOAL_OBJECT   ? ".o"
                            : options->goal == HD_CC_GOAL_PTX    ? ".ptx"
                            : options->goal == HD_CC_GOAL_FATBIN ? ".fatbin"
                                                                 : ".cubin";
    job->output = output_or(options, named_after(options, job->source, extension));
    request_rule(job, job->output, NULL);
    (options->goal == HD_CC_GOAL_OBJECT ? make_object : make_module)(job);
}

static bool makes_one_product(hd_cc_goal goal)
{
    return goal <= HD_CC_GOAL_ARCHIVE || goal == HD_CC_GOAL_DEVICE_LINK;
}

static void check_inputs(const hd_cc_options *options)
{
    uint32_t files = 0, sources = 0;
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const hd_cc_input *input = &options->inputs.items[i];
        bool is_source = input->language != HD_CC_LINKER_INPUT;
        files += input->is_file || hd_cc_after(input->text, "-l");
        sources += is_source;
        if (is_source && strcmp(input->text, "-") == 0)
            hd_cc_fail("a source cannot be read from the standard input");
        if (is_source && !options->dry_run && access(input->text, R_OK) != 0)
            hd_cc_fail("cannot read '%s': %s", input->text, strerror(errno));
        if (is_source && options->output && strcmp(input->text, options->output) == 0)
            hd_cc_fail("the output would overwrite the source '%s'", input->text);
    }
    if (!(makes_one_product(options->goal) ? files : sources))
        hd_cc_fail("no input files; see heddle-cc --help");
    if (options->freestanding && options->goal < HD_CC_GOAL_CUBIN)
        hd_cc_fail("--freestanding is for device code alone; add -ptx, -cubin or -fatbin");
    if (!makes_one_product(options->goal) && sources > 1 && options->output)
        hd_cc_fail("-o names one file, but each of the %u sources makes its own", sources);
}

static int run_program(const hd_cc_options *options, const char *program)
{
    hd_cc_list command = {0};
    HD_CC_ADD(&command, strchr(program, '/') ? program : HD_CC_FORMAT("./%s", program));
    hd_cc_extend(&command, &options->run_arguments);
    return hd_cc_run(&command, NULL);
}

static int build(const hd_cc_options *options, const hd_cc_targets *targets)
{
    static const char *const default_names[] = {[HD_CC_GOAL_LINK] = "a.out",
                                                [HD_CC_GOAL_RUN] = "a.out",
                                                [HD_CC_GOAL_ARCHIVE] = "a.a",
                                                [HD_CC_GOAL_DEVICE_LINK] = "a_dlink.o"};
    hd_cc_goal goal = options->goal;
    const char *product = makes_one_product(goal)
                              ? output_or(options, in_output_folder(options, default_names[goal]))
                              : NULL;
    hd_cc_list words = {0};
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const hd_cc_input *input = &options->inputs.items[i];
        hd_cc_job job = {.options = options,
                         .targets = targets,
                         .target = targets->sole,
                         .source = input->text,
                         .language = input->language};
        if (input->is_file && *job.source == '-')
            job.source = HD_CC_FORMAT("./%s", job.source);
        if (input->language == HD_CC_LINKER_INPUT) {
            if (input->is_file || goal != HD_CC_GOAL_ARCHIVE)
                HD_CC_ADD(&words, input->text);
        } else if (!product) {
            translate(&job);
        } else {
            job.output = hd_cc_temporary(hd_cc_with_extension(hd_cc_base_name(job.source), ".o"));
            request_rule(&job, product, NULL);
            make_object(&job);
            HD_CC_ADD(&words, job.output);
        }
    }
    if (goal == HD_CC_GOAL_DEVICE_LINK)
        hd_cc_write_empty_object(product); /* the final link does the work: see separate.h */
    else if (goal == HD_CC_GOAL_ARCHIVE)
        hd_cc_archive(options, &words, product);
    else if (product)
        hd_cc_link(options, &words, product);
    return goal == HD_CC_GOAL_RUN && product ? run_program(options, product) : 0;
}

static void run(void *argument)
{
    invocation *call = argument;
    hd_cc_options options;
    hd_cc_parse_options(&options, call->count - 1, call->words + 1);
    switch (options.goal) {
    case HD_CC_GOAL_HELP: fputs(help, stdout); return;
    case HD_CC_GOAL_VERSION: fputs(version, stdout); return;
    case HD_CC_GOAL_LIST_CODE: hd_cc_list_targets("sm_"); return;
    case HD_CC_GOAL_LIST_ARCH: hd_cc_list_targets("compute_"); return;
    default: break;
    }
    const hd_cc_targets targets = hd_cc_choose_targets(&options.architectures);
    if (options.verbose) {
        print_settings(call->words[0], targets.own);
        hd_cc_trace_commands(options.dry_run);
    }
    check_inputs(&options);
    hd_cc_list wrapper_includes = hd_cc_wrapper_includes(&options);
    hd_cc_extend(&options.system_includes, &wrapper_includes);
    call->status = build(&options, &targets);
}

int main(int count, char **words)
{
    invocation call = {count, words, 0};
    if (!hd_arena_try(&hd_cc_arena, run, &call))
        hd_cc_fail("out of memory");
    return call.status;
}
