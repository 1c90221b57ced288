/* The steps of a build. Each ends the process if it fails. */
#ifndef HD_CC_STEPS_H
#define HD_CC_STEPS_H

#include "tools/heddle-cc/options.h"
#include "tools/heddle-cc/target.h"

/* One source on its way to one product. */
typedef struct hd_cc_job {
    const hd_cc_options *options;
    const hd_cc_targets *targets;
    hd_sm target; /* the one being compiled for */
    const char *source;
    hd_cc_language language;
    const char *output;
    hd_cc_list rule_flags; /* the preprocessor's flags for writing a make rule, if one is wanted */

    /* Learnt from a CUDA source as it is compiled. */
    hd_cc_list identity_flags;
    bool wide_blocks, uses_textures;
    bool tests_architecture;

    /* Where the product can do without `target`, a failure is quiet, and is no error. */
    bool may_fail, failed;
} hd_cc_job;

/* cuda.c: sources with device code, through clang. */
void hd_cc_preprocess_cuda(hd_cc_job *job);
const char *hd_cc_compile_device(hd_cc_job *job); /* returns the PTX, or null; CUDA or C */
void hd_cc_compile_cuda(hd_cc_job *job);

/* modules.c: compiles the device's side for those of the targets that need it. Each of these
 * returns PTX. */
hd_cc_list hd_cc_compile_modules(hd_cc_job *job);
const char *hd_cc_compile_sole_module(hd_cc_job *job);

/* host.c: the host's compiler, linker and archiver. `words` are objects and linker flags. */
void hd_cc_run_host_compiler(const hd_cc_job *job, const char *stage_flag);
void hd_cc_link(const hd_cc_options *options, const hd_cc_list *words, const char *output);
void hd_cc_archive(const hd_cc_options *options, const hd_cc_list *objects, const char *output);
void hd_cc_write_empty_object(const char *output);

/* Where the host compiler finds mpi.h, if it is MPI's wrapper; clang needs the same folders. */
hd_cc_list hd_cc_wrapper_includes(const hd_cc_options *options);

/* Adds the user's macros and the header search path. */
void hd_cc_add_preprocessor_flags(hd_cc_list *command, const hd_cc_options *options);

/* Shows a tool's messages; if its `status` is a failure, explains that and exits. */
void hd_cc_check(int status, const char *messages);
void hd_cc_run_checked(const hd_cc_list *command);

/* usage.c: prints what each kernel needs, for --resource-usage. */
void hd_cc_report_usage(const char *ptx);

#endif
