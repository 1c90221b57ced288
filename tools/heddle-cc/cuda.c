/* A CUDA source is compiled twice, for the device and then for the host, which embeds the PTX.
 * Each time clang preprocesses it, the token pass edits it, and clang compiles the result. */
#include "config.h"
#include "image/elf.h"
#include "tools/heddle-cc/attributes.h"
#include "tools/heddle-cc/clang.h"
#include "tools/heddle-cc/constants.h"
#include "tools/heddle-cc/identity.h"
#include "tools/heddle-cc/image.h"
#include "tools/heddle-cc/openmp.h"
#include "tools/heddle-cc/process.h"
#include "tools/heddle-cc/repair.h"
#include "tools/heddle-cc/rewrite.h"
#include "tools/heddle-cc/separate.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *intermediate(const hd_cc_job *job, const char *extension)
{
    const hd_cc_options *options = job->options;
    const char *name = hd_cc_with_extension(hd_cc_base_name(job->source), extension);
    if (!options->keep)
        return hd_cc_temporary(name);
    return HD_CC_FORMAT("%s/%s", options->keep_folder ? options->keep_folder : ".", name);
}

static const char *read_product(const hd_cc_job *job, const char *path)
{
    return job->options->dry_run ? "" : hd_cc_read(path);
}

/* Ends the process for a failure, unless the job may fail. */
static void check(hd_cc_job *job, int status, const char *messages)
{
    if (job->may_fail)
        job->failed |= status != 0;
    else
        hd_cc_check(status, messages);
}

/* An object's warnings come from its host side alone, which sees device functions too. */
static bool reports_warnings(const hd_cc_job *job, bool for_device)
{
    return !for_device || job->options->goal > HD_CC_GOAL_DEVICE_LINK;
}

static int run_preprocessor(const hd_cc_job *job, bool for_device, const char *output,
                            const char **messages)
{
    hd_cc_list command = hd_cc_clang_command(job, for_device);
    hd_cc_add_cuda_environment(&command, job, for_device);
    if (reports_warnings(job, for_device))
        hd_cc_extend(&command, &job->rule_flags);
    else
        HD_CC_ADD(&command, "-w");
    HD_CC_ADD(&command, "-E", job->source, "-o", output);
    return hd_cc_run_clang(&command, messages);
}

static bool mentions_textures(const char *text)
{
    static const char *const stems[] = {"tex1D",  "tex2D",  "tex3D",  "texCubemap",
                                        "surf1D", "surf2D", "surf3D", "surfCubemap"};
    for (size_t i = 0; i < HD_COUNT(stems); i++)
        if (strstr(text, stems[i]))
            return true;
    return false;
}

/* The first pass over a source also finds out whether it needs __NVCC__, or textures. */
static const char *preprocess(hd_cc_job *job, bool for_device, const char *output)
{
    const char *messages;
    int status = run_preprocessor(job, for_device, output, &messages);
    /* A failure, such as an #error for want of that macro, leaves only the source to go by. */
    const char *text =
        status == 0 ? read_product(job, output) : HD_CC_FORMAT("# 1 \"%s\"", job->source);
    if (job->options->freestanding) {
        if (!job->uses_textures && (job->uses_textures = mentions_textures(text)))
            return preprocess(job, for_device, output);
    } else if (for_device && job->language == HD_CC_CUDA && !job->identity_flags.count) {
        job->identity_flags = hd_cc_identity_flags(text);
        if (job->identity_flags.count)
            return preprocess(job, for_device, output);
    }
    if (for_device && job->targets->newer.count && !job->tests_architecture)
        job->tests_architecture = hd_cc_tests_architecture(text);
    check(job, status, messages);
    return text;
}

void hd_cc_preprocess_cuda(hd_cc_job *job)
{
    const char *text = preprocess(job, true, intermediate(job, ".device.ii"));
    if (!job->options->dry_run)
        hd_cc_write_text(job->output, text);
}

/* The source for the device or for the host, after the token pass. */
typedef struct side {
    const char *path;
    hd_cc_rewrite rewrite;
} side;

static side prepare_side(hd_cc_job *job, bool for_device)
{
    const char *path = intermediate(job, for_device ? ".device.ii" : ".host.ii");
    hd_cc_rewrite rewrite = {.source = hd_cc_tokenize(preprocess(job, for_device, path)),
                             .for_device = for_device,
                             .separate_compilation = job->options->separate_compilation};
    rewrite.source.freestanding = job->options->freestanding;
    hd_cc_rewrite_source(&rewrite);
    if (rewrite.source.freestanding)
        hd_cc_prune_functions(&rewrite.source);
    return (side){path, rewrite};
}

static void compile_side(hd_cc_job *job, const side *source, const hd_cc_list *flags,
                         const char *output)
{
    const hd_cc_source *tokens = &source->rewrite.source;
    const bool for_device = source->rewrite.for_device;
    const char *path = source->path, *messages;
    if (job->failed)
        return;
    hd_cc_list command = hd_cc_clang_command(job, for_device);
    /* No macro may be expanded a second time, and debuggers should see the source's own name. */
    HD_CC_ADD(&command, "-undef", "-Xclang", "-main-file-name", "-Xclang",
              hd_cc_base_name(job->source));
    if (!job->options->keep)
        HD_CC_ADD(&command, HD_CC_FORMAT("-fdebug-prefix-map=%s=%s", hd_cc_folder_name(path),
                                         hd_cc_folder_name(job->source)));
    if (!reports_warnings(job, for_device))
        HD_CC_ADD(&command, "-w");
    HD_CC_ADD(&command, path);
    hd_cc_list diagnose = {0};
    hd_cc_extend(&diagnose, &command);
    hd_cc_add_all(&diagnose, hd_cc_repair_flags);
    hd_cc_extend(&command, flags);
    HD_CC_ADD(&command, "-o", output);

    /* No repair is made twice, so this ends. */
    int status;
    for (bool repaired = true; repaired;) {
        const char *text = hd_cc_print_source(tokens), *errors;
        if (!job->options->dry_run)
            hd_cc_write_text(path, text);
        status = hd_cc_run_clang(&command, &messages);
        repaired = status != 0 && hd_cc_run_clang(&diagnose, &errors) != 0 &&
                   hd_cc_repair(tokens, path, text, errors);
    }
    check(job, status, messages);
}

/* Without separate compilation, nothing else can define what a file leaves undefined. */
static void check_resolved(hd_cc_job *job, const char *ptx)
{
    hd_cc_list lines = hd_cc_lines(ptx);
    for (uint32_t i = 0; i < lines.count; i++) {
        hd_cc_symbol symbol;
        if (!hd_cc_parse_declaration(lines.items[i], &symbol) || symbol.linkage != HD_CC_EXTERN ||
            symbol.kind == HD_CC_SHARED || hd_cc_driver_supplies(symbol.name))
            continue;
        job->failed = true;
        if (!job->may_fail)
            hd_cc_fail("%s: device code uses '%s', which this file does not define; to link device "
                       "code across files, compile them with -rdc=true or -dc",
                       job->source, symbol.name);
    }
}

/* What a first compilation may show to be needed; see constants.h. */
typedef struct cures {
    bool move, unfold;
} cures;

/* Compiles by way of LLVM IR, where the nature of a variable or a parameter can be changed. */
static void compile_through_ir(hd_cc_job *job, const side *source, cures needed, const char *output)
{
    const char *path = intermediate(job, ".ll"), *messages;
    hd_cc_list flags = {0};
    HD_CC_ADD(&flags, "-S", "-emit-llvm", "-fno-discard-value-names", "-Xclang",
              "-disable-llvm-passes");
    if (needed.move || needed.unfold)
        HD_CC_ADD(&flags, "-w"); /* they have been shown */
    compile_side(job, source, &flags, path);
    if (job->failed)
        return;
    const char *ir = hd_cc_read(path);
    hd_map directives = {.arena = &hd_cc_arena};
    if (source->rewrite.has_annotations) {
        const char *complaint = hd_cc_find_launch_shapes(ir, job->target, &directives);
        if (complaint) {
            check(job, 1, complaint);
            return;
        }
        ir = hd_cc_place_grid_constants(ir);
    }
    if (needed.move)
        ir = hd_cc_move_constants(ir, &source->rewrite.constants);
    if (needed.unfold)
        ir = hd_cc_unfold_constants(ir, &source->rewrite.settable);
    hd_cc_write_text(path, ir);

    hd_cc_job back_end = *job;
    back_end.language = HD_CC_C; /* which has the device as clang's only target */
    hd_cc_list command = hd_cc_clang_command(&back_end, true);
    HD_CC_ADD(&command, "-w", "-S", "-x", "ir", path, "-o", output);
    if (!job->options->no_contraction) /* -ffp-contract is an option of the front end */
        HD_CC_ADD(&command, "-mllvm", "-nvptx-fma-level=2");
    int status = hd_cc_run_clang(&command, &messages);
    check(job, status, messages);
    if (!job->failed && directives.count)
        hd_cc_write_text(output, hd_cc_add_directives(hd_cc_read(output), &directives));
}

/* Returns clang's PTX, which is empty after a failure. */
static const char *generate(hd_cc_job *job, const side *source, cures needed, const char *output)
{
    hd_cc_list flags = {0};
    HD_CC_ADD(&flags, "-S");
    if (source->rewrite.has_annotations || needed.move || needed.unfold)
        compile_through_ir(job, source, needed, output);
    else
        compile_side(job, source, &flags, output);
    return job->failed ? "" : read_product(job, output);
}

static cures find_cures(const hd_cc_job *job, const hd_cc_rewrite *found, const char *ptx)
{
    if (job->language != HD_CC_CUDA)
        return (cures){0};
    return (cures){.move = hd_cc_must_move_constants(ptx, &found->constants,
                                                     job->options->separate_compilation),
                   .unfold = hd_cc_is_device_only(job->options) &&
                             hd_cc_must_unfold_constants(ptx, &found->settable)};
}

const char *hd_cc_compile_device(hd_cc_job *job)
{
    const hd_cc_options *options = job->options;
    const char *name = HD_CC_FORMAT(".compute_%s.ptx", hd_cc_target_name(job->target));
    const char *path = intermediate(
        job, job->target.architecture == job->targets->own.architecture ? ".ptx" : name);
    side source = prepare_side(job, true);
    const char *ptx = generate(job, &source, (cures){0}, path);
    if (options->dry_run)
        return "";
    /* See heddle/device/builtin_variables.h. */
    if (!job->targets->ascend && !job->wide_blocks && hd_cc_has_wide_blocks(ptx)) {
        job->wide_blocks = true;
        source = prepare_side(job, true);
        ptx = generate(job, &source, (cures){0}, path);
    }
    const cures needed = find_cures(job, &source.rewrite, ptx);
    if (needed.move || needed.unfold)
        ptx = generate(job, &source, needed, path);
    ptx = hd_cc_finish_ptx(ptx, job->target, &source.rewrite.managed, options->max_registers);
    if (hd_cc_is_device_only(options))
        ptx = hd_cc_drop_unused_constants(ptx);
    else if (!options->separate_compilation)
        check_resolved(job, ptx);
    if (job->failed)
        return NULL;
    if (options->keep)
        hd_cc_write_text(path, ptx);
    if (options->resource_usage)
        hd_cc_report_usage(ptx);
    return ptx;
}

/* Makes the host object by way of assembly, for the edits that need it. */
static void compile_and_assemble(hd_cc_job *job, const side *source, const hd_cc_list *flags,
                                 const char *ptx)
{
    const char *path = intermediate(job, ".s");
    hd_cc_list command = {0};
    compile_side(job, source, flags, path);
    if (!job->options->dry_run) {
        const char *assembly = hd_cc_bind_openmp(hd_cc_read(path));
        if (job->options->separate_compilation)
            assembly = hd_cc_make_linkable(assembly, ptx);
        hd_cc_write_text(path, assembly);
    }
    HD_CC_ADD(&command, HD_CLANG, "-Wa,--no-warn", "-c", path, "-o", job->output);
    hd_cc_run_checked(&command);
}

/* clang registers a file's device code after running the file's own constructors, which may launch
 * kernels or read managed variables. This puts the registration first, as nvcc does. */
static void register_first(const char *path)
{
    hd_text object = {0};
    if (!hd_text_read_file(&object, path))
        hd_cc_fail("cannot read '%s': %s", path, strerror(errno));
    if (hd_elf_run_constructor_first(object.data, object.length, "__cuda_module_ctor"))
        hd_cc_write(path, object.data, object.length);
    hd_text_free(&object);
}

void hd_cc_compile_cuda(hd_cc_job *job)
{
    const hd_cc_options *options = job->options;
    const hd_cc_list modules = hd_cc_compile_modules(job);
    const char *image = intermediate(job, ".fatbin");
    bool via_assembly =
        options->separate_compilation || hd_cc_contains(&options->host_flags, "-fopenmp");
    hd_cc_list flags = {0};
    if (!options->dry_run)
        hd_cc_write_fatbin(image, &modules);
    /* Registration looks for managed variables only where clang has left its name. */
    HD_CC_ADD(&flags, "-fident", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", image,
              via_assembly ? "-S" : "-c");
    const side source = prepare_side(job, false);
    if (via_assembly)
        compile_and_assemble(job, &source, &flags, modules.items[0]);
    else
        compile_side(job, &source, &flags, job->output);
    if (!options->dry_run && hd_cc_is_file(job->output))
        register_first(job->output);
}
