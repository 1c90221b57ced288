#include "tools/heddle-cc/clang.h"

#include "config.h"
#include "tools/heddle-cc/openmp.h"
#include "tools/heddle-cc/process.h"
#include "tools/heddle-cc/toolkit.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* What nvcc accepts and clang by default refuses or warns about. */
static const char *const tolerated[] = {
    "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
    "-Wno-non-pod-varargs", "-Wno-address-of-temporary", "-Wno-enum-constexpr-conversion",
    "-Wno-dynamic-exception-spec", "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-invalid-constexpr", "-Wno-error=return-mismatch", "-Wno-elaborated-enum-base",
    "-Wno-vla-cxx-extension", "-Wno-implicit-const-int-float-conversion",
    "-Wno-deprecated-builtins", "-Wno-unknown-pragmas", "-Wno-unknown-cuda-version",
    "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument", "-Wno-pass-failed",
    "-Wno-unused-command-line-argument", "-Wno-option-ignored", "-Wno-gnu-line-marker",
    /* On the host's side, clang warns of every third argument of __launch_bounds__. */
    "-Wno-ignored-attributes",
    /* clang excuses these inside macros, which it cannot see in a preprocessed source. */
    "-Wno-parentheses-equality", "-Wno-unused-value", "-Wno-self-assign",
    "-Wno-tautological-compare", "-Wno-constant-logical-operand", NULL};

/* Host flags that change the language or the predefined macros, and so must reach both sides. */
static bool concerns_device(const char *flag)
{
    return HD_CC_STARTS_ANY(flag, "-D", "-U", "-I", "-m", "-fopenmp", "-pthread", "-fexceptions",
                            "-fno-exceptions", "-fno-rtti", "-fsigned-char", "-funsigned-char",
                            "-fshort-", "-fwrapv", "-fconstexpr-", "-ftemplate-", "-fpack-struct",
                            "-fms-extensions", "-fno-operator-names", "-fchar8_t", "-fno-char8_t");
}

static void add_host_flags(hd_cc_list *command, const hd_cc_list *flags, bool for_device)
{
    for (uint32_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (i + 1 < flags->count && HD_CC_IS_ANY(flag, "-D", "-U", "-I", "-isystem", "-iquote",
                                                 "-idirafter", "-include", "-imacros"))
            HD_CC_ADD(command, flag, flags->items[++i]);
        /* clang's warnings are not the ones that a build was made clean of, and its intermediate
         * code and profiles are not the host linker's. */
        else if (HD_CC_STARTS_ANY(flag, "-Werror", "-pedantic-errors", "-flto", "-fprofile-use"))
            continue;
        /* This changes results, and clang would ignore it under gcc's name. */
        else if (!for_device && strcmp(flag, "-fsingle-precision-constant") == 0)
            HD_CC_ADD(command, "-Xclang", "-cl-single-precision-constant");
        else if (!for_device || concerns_device(flag))
            HD_CC_ADD(command, flag);
    }
}

static const char *standard_flag(const hd_cc_job *job)
{
    const char *standard = job->options->standard;
    bool cxx = job->language != HD_CC_C;
    if (!standard || cxx != (strstr(standard, "++") != NULL))
        standard = cxx ? "gnu++17" : "gnu17";
    else if (HD_CC_IS_ANY(standard, "c++98", "c++03", "gnu++98", "gnu++03"))
        standard = "gnu++11"; /* the oldest that the headers compile under */
    return HD_CC_FORMAT("-std=%s", standard);
}

static void add_device_flags(hd_cc_list *command, const hd_cc_options *options)
{
    /* Kernels commonly pun types, shuffle variables that only some lanes have set, spin, and fall
     * off the end of a function whose result is unused. nvcc's optimiser lets them. */
    HD_CC_ADD(command, "-O3", "-gline-directives-only", "-fno-verbose-asm", "-fno-strict-aliasing",
              "-fno-finite-loops", "-fno-strict-return", "-Xclang", "-no-enable-noundef-analysis",
              options->no_contraction ? "-ffp-contract=off" : "-ffp-contract=fast");
    /* For __int128, LLVM would call a library that the device lacks. */
    HD_CC_ADD(command, "-mllvm", "-expand-div-rem-bits=64", "-mllvm", "-expand-fp-convert-bits=64");
    /* Without host code, nothing shows that the driver API may use a static variable. */
    if (hd_cc_is_device_only(options))
        HD_CC_ADD(command, "-fkeep-persistent-storage-variables");
    if (options->flush_subnormals)
        HD_CC_ADD(command, "-fgpu-flush-denormals-to-zero");
    if (options->rough_division)
        HD_CC_ADD(command, "-mllvm", "-nvptx-prec-divf32=1");
    if (options->rough_root)
        HD_CC_ADD(command, "-mllvm", "-nvptx-prec-sqrtf32=0");
}

/* What tells this file's static names from those of any other in the program. */
static const char *unit_flag(const hd_cc_job *job)
{
    const hd_cc_list *flags = &job->options->preprocessor_flags;
    const char *contents = job->options->dry_run ? "" : hd_cc_read(job->source);
    XXH64_hash_t hash = XXH64(contents, strlen(contents), 0);
    hash = XXH64(job->source, strlen(job->source), hash);
    hash = XXH64(job->output, strlen(job->output), hash);
    for (uint32_t i = 0; i < flags->count; i++)
        hash = XXH64(flags->items[i], strlen(flags->items[i]), hash);
    return HD_CC_FORMAT("-cuid=%llx", (unsigned long long)hash);
}

/* The code that clang makes for an older architecture is valid for a newer one, so it is enough to
 * give that the newer one's macros and .target. */
static hd_sm clang_target(hd_sm target)
{
    const uint32_t newest = HD_LLVM_MAJOR >= 20 ? 120 : 90;
    hd_sm known = {.architecture = HD_MIN(target.architecture, newest)};
    if (known.architecture > 100 && known.architecture < 120)
        known.architecture = 100; /* those between come and go with clang's versions */
    if (known.architecture == target.architecture && target.reach == HD_SM_EXACT)
        return target;
    return known;
}

void hd_cc_note_clang_limit(const hd_cc_job *job)
{
    if (HD_LLVM_MAJOR < 20 && job->target.architecture > 90 && job->options->architectures.count)
        hd_cc_note("clang %d cannot name sm_%s; the newest that it can is sm_90a. The macros and "
                   "inline PTX are sm_%s's, and clang's own instructions are sm_90's",
                   HD_LLVM_MAJOR, hd_cc_target_name(job->target), hd_cc_target_name(job->target));
}

static void add_architecture_macros(hd_cc_list *command, const hd_cc_job *job, bool for_device)
{
    const hd_sm target = job->target;
    const hd_cc_targets *all = job->targets;
    /* The list is in the names of Thrust's kernels, so it must be the same in every pass. */
    const char *list = HD_CC_FORMAT("%u0", all->own.architecture);
    for (uint32_t i = 0, last = all->own.architecture; i < all->newer.count; i++) {
        if (all->newer.items[i].architecture > last)
            list = HD_CC_FORMAT("%s,%u0", list, all->newer.items[i].architecture);
        last = all->newer.items[i].architecture;
    }
    if (job->options->goal >= HD_CC_GOAL_PTX)
        list = HD_CC_FORMAT("%u0", target.architecture);
    HD_CC_ADD(command, HD_CC_FORMAT("-D__CUDA_ARCH_LIST__=%s", list));
    if (!for_device || target.architecture < HD_CC_FIRST_WITH_CLUSTERS)
        return;
    HD_CC_ADD(command, "-U__CUDA_ARCH__", HD_CC_FORMAT("-D__CUDA_ARCH__=%u0", target.architecture));
    if (target.reach != HD_SM_ONWARD)
        HD_CC_ADD(command,
                  HD_CC_FORMAT("-D__CUDA_ARCH_FAMILY_SPECIFIC__=%u0", target.architecture));
    if (target.reach == HD_SM_EXACT)
        HD_CC_ADD(command, HD_CC_FORMAT("-D__CUDA_ARCH_SPECIFIC__=%u0", target.architecture),
                  HD_CC_FORMAT("-D__CUDA_ARCH_FEAT_SM%u_ALL", target.architecture));
}

hd_cc_list hd_cc_clang_command(const hd_cc_job *job, bool for_device)
{
    const hd_cc_options *options = job->options;
    /* The host's side has no use for a target, and would take the macros of an "a". */
    const hd_sm target =
        clang_target(for_device ? job->target : (hd_sm){.architecture = job->target.architecture});
    const char *name = hd_cc_target_name(target);
    const char *version =
        target.architecture > 90 ? "--cuda-feature=+ptx87" : "--cuda-feature=+ptx85";
    hd_cc_list command = {0};
    /* An installed toolkit would change the launch ABI. nvcc has `typeof` under any standard. */
    HD_CC_ADD(&command, HD_CLANG, "--cuda-path=/nonexistent", standard_flag(job), "-fgnu-keywords");
    if (job->language == HD_CC_C) {
        HD_CC_ADD(&command, "-x", "c", "--target=nvptx64-nvidia-cuda", "-fconvergent-functions",
                  HD_CC_FORMAT("-march=sm_%s", name), version);
    } else {
        /* g++ links the object, so the headers must be those of its libraries. */
        HD_CC_ADD(&command, "--no-default-config", "--target=" HD_GCC_TARGET,
                  "--gcc-toolchain=" HD_GCC_PREFIX);
        /* Version 17 is the last to mangle templates as gcc does. */
        HD_CC_ADD(&command, "-x", "cuda", for_device ? "--cuda-device-only" : "--cuda-host-only",
                  HD_CC_FORMAT("--cuda-gpu-arch=sm_%s", name), "-nocudainc", "-nocudalib", version,
                  "-Xclang", "-target-sdk-version=12.3", "-fclang-abi-compat=17", "-Xclang",
                  "-fcuda-allow-variadic-functions");
        if (!for_device) {
            /* binutils misreads the first file of clang's DWARF 5. */
            HD_CC_ADD(&command, "-gline-tables-only", "-fdebug-default-version=4");
            /* Host code has been tested with gcc, which punishes these two mistakes less often. */
            HD_CC_ADD(&command, "-fwrapv", "-fno-strict-return");
        }
        add_host_flags(&command, &options->host_flags, for_device);
        if (options->separate_compilation) {
            const char *unit = unit_flag(job); /* clang's driver passes it on for the device only */
            /* The new offload driver would leave registering to clang's own linker. */
            HD_CC_ADD(&command, "-fgpu-rdc", "--no-offload-new-driver", unit, "-Xclang", unit);
        }
        if (options->per_thread_stream)
            HD_CC_ADD(&command, "-Xclang", "-fgpu-default-stream=per-thread");
    }
    if (for_device)
        add_device_flags(&command, options);
    hd_cc_add_all(&command, tolerated);
    if (options->quiet)
        HD_CC_ADD(&command, "-w");
    if (isatty(STDERR_FILENO))
        HD_CC_ADD(&command, "-fcolor-diagnostics");
    return command;
}

void hd_cc_add_cuda_environment(hd_cc_list *command, const hd_cc_job *job, bool for_device)
{
    const hd_cc_options *options = job->options;
    if (job->language == HD_CC_CUDA && options->freestanding)
        HD_CC_ADD(command, "-D__CUDACC__", "-nostdinc", "-include",
                  HD_CC_FORMAT("%s/heddle/freestanding.h", hd_cc_include_folder()));
    else if (job->language == HD_CC_CUDA)
        HD_CC_ADD(command, "-D__CUDACC__", "-include",
                  HD_CC_FORMAT("%s/cuda_runtime.h", hd_cc_include_folder()));
    else /* the host's C library is no use on the device */
        HD_CC_ADD(command, "-nostdlibinc", "-isystem",
                  HD_CC_FORMAT("%s/heddle/c", hd_cc_include_folder()));
    add_architecture_macros(command, job, for_device);
    hd_cc_extend(command, &job->identity_flags);
    if (strcmp(hd_cc_base_name(job->source), "CMakeCUDACompilerId.cu") == 0)
        HD_CC_ADD(command, "-D__NVCC__");
    if (job->targets->ascend)
        HD_CC_ADD(command, "-D__HEDDLE_ASCEND__");
    if (job->targets->ascend || job->wide_blocks)
        HD_CC_ADD(command, "-D__HEDDLE_WIDE_BLOCKS__");
    if (job->uses_textures)
        HD_CC_ADD(command, "-D__HEDDLE_TEXTURES__");
    if (options->separate_compilation)
        HD_CC_ADD(command, "-D__CUDACC_RDC__");
    if (options->fast_math)
        HD_CC_ADD(command, "-D__USE_FAST_MATH__");
    if (options->flush_subnormals)
        HD_CC_ADD(command, "-D__CUDA_FTZ=1");
    if (options->rough_division)
        HD_CC_ADD(command, "-D__CUDA_PREC_DIV=0");
    if (options->rough_root)
        HD_CC_ADD(command, "-D__CUDA_PREC_SQRT=0");
    hd_cc_extend(command, &options->cuda_macros);
    hd_cc_add_preprocessor_flags(command, options);
    const char *openmp = hd_cc_openmp_header(); /* gcc has one even without -fopenmp */
    if (openmp)
        HD_CC_ADD(command, "-idirafter", HD_CC_FORMAT("%s/heddle/openmp", hd_cc_include_folder()),
                  HD_CC_FORMAT("-D__HEDDLE_OPENMP_HEADER__=\"%s\"", openmp));
    /* Fortified, glibc turns printf and memcpy into macros for host functions. */
    HD_CC_ADD(command, "-U_FORTIFY_SOURCE");
}

static bool is_refused(const char *word, const char *messages)
{
    return HD_CC_STARTS_ANY(word, "-f", "-m", "-g") &&
           (strstr(messages, HD_CC_FORMAT("unknown argument: '%s'", word)) ||
            strstr(messages, HD_CC_FORMAT("unknown argument '%s'", word)) ||
            strstr(messages, HD_CC_FORMAT("unsupported option '%s'", word)));
}

int hd_cc_run_clang(hd_cc_list *command, const char **messages)
{
    static hd_cc_list refused;
    for (;;) {
        uint32_t kept = 0, known = refused.count;
        for (uint32_t i = 0; i < command->count; i++)
            if (!hd_cc_contains(&refused, command->items[i]))
                command->items[kept++] = command->items[i];
        command->count = kept;
        int status = hd_cc_run(command, messages);
        for (uint32_t i = 0; status != 0 && i < command->count; i++) {
            if (is_refused(command->items[i], *messages)) {
                hd_cc_note("ignoring '%s', which clang does not know", command->items[i]);
                HD_CC_ADD(&refused, command->items[i]);
            }
        }
        if (refused.count == known)
            return status;
    }
}
