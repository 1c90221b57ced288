/* nvcc's command line, parsed. */
#ifndef HD_CC_OPTIONS_H
#define HD_CC_OPTIONS_H

#include "tools/heddle-cc/support.h"

/* Of two goals on one command line, the later in this list wins. */
typedef enum hd_cc_goal {
    HD_CC_GOAL_LINK,
    HD_CC_GOAL_RUN,
    HD_CC_GOAL_ARCHIVE,
    HD_CC_GOAL_OBJECT,
    HD_CC_GOAL_DEVICE_LINK,
    HD_CC_GOAL_CUBIN,
    HD_CC_GOAL_FATBIN,
    HD_CC_GOAL_PTX,
    HD_CC_GOAL_PREPROCESS,
    HD_CC_GOAL_RULE,
    HD_CC_GOAL_LIST_CODE,
    HD_CC_GOAL_LIST_ARCH,
    HD_CC_GOAL_VERSION,
    HD_CC_GOAL_HELP
} hd_cc_goal;

typedef enum hd_cc_language {
    HD_CC_LINKER_INPUT,
    HD_CC_CUDA,
    HD_CC_C,
    HD_CC_CXX,
    HD_CC_ASSEMBLY,
    HD_CC_PTX
} hd_cc_language;

/* A file, or a word for the linker whose place among the files matters. */
typedef struct hd_cc_input {
    const char *text;
    bool is_file;
    hd_cc_language language;
} hd_cc_input;

typedef struct hd_cc_options {
    hd_cc_goal goal;
    HD_VECTOR(hd_cc_input) inputs;
    const char *output, *output_folder, *keep_folder;
    bool keep, verbose, dry_run, quiet;

    hd_cc_list preprocessor_flags; /* -D, -U and -include, in order */
    hd_cc_list includes, system_includes;
    bool write_rule, rule_omits_system, rule_has_phonies;
    const char *rule_file, *rule_target;

    const char *host_compiler, *archiver, *standard;
    hd_cc_list host_flags; /* for the host compiler, when compiling and when linking */
    hd_cc_list library_folders, archive_flags, run_arguments;
    bool omit_runtime, relocatable_link, per_thread_stream;

    hd_cc_list architectures;
    hd_cc_list cuda_macros; /* -D words that options imply in CUDA sources */
    uint32_t max_registers; /* 0: no limit */
    bool separate_compilation, resource_usage;
    bool freestanding; /* as for NVRTC: no standard headers, and nothing of the host's */
    bool fast_math, flush_subnormals, rough_division, rough_root, no_contraction;
} hd_cc_options;

/* Also reads NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and NVCC_CCBIN. */
void hd_cc_parse_options(hd_cc_options *options, int count, char **words);

static inline bool hd_cc_is_device_only(const hd_cc_options *options)
{
    return options->goal >= HD_CC_GOAL_CUBIN && options->goal <= HD_CC_GOAL_PTX;
}

#endif
