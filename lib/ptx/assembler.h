/* What the options of NVIDIA's assembler, ptxas, mean to Heddle. Most tune machine code, and so
 * mean nothing. */
#ifndef HD_PTX_ASSEMBLER_H
#define HD_PTX_ASSEMBLER_H

#include "image/sm.h"
#include "util/text.h"

#include <heddle/driver.h>

/* Zero-initialise. The strings point into the words that were read. */
typedef struct hd_ptx_assembly {
    const char *input, *output;
    hd_sm target;           /* of architecture 0 if none was named */
    uint32_t max_registers; /* or 0 */
    bool forbids_fusing, is_relocatable, is_verbose, asks_for_version, asks_for_help;
} hd_ptx_assembly;

/* Adds the words' meaning. Logs a warning for an unknown option, since each release of Triton
 * passes new ones. Logs an error and returns false for anything else that is wrong. */
bool hd_ptx_read_assembly_options(hd_ptx_assembly *assembly, const char *const *words, size_t count,
                                  hd_text *log);

/* Writes into the text the options that affect its kernels. Lines keep their numbers. */
heddle_status hd_ptx_apply_assembly_options(const hd_ptx_assembly *assembly, hd_text *ptx,
                                            hd_text *log);

#endif
