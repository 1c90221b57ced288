/* The parser's further ways in, for ptx/load.c. */
#ifndef HD_PTX_PARSE_ENTRY_H
#define HD_PTX_PARSE_ENTRY_H

#include "ptx/module.h"

/* The module refers to the text, which a NUL follows. The last two give CUDA_ERROR_NOT_SUPPORTED
 * where only a whole parse will do. */
heddle_status hd_ptx_parse_in_place(const char *text, size_t length, hd_ptx_module **module,
                                    hd_text *log);
heddle_status hd_ptx_parse_index(const char *text, size_t length, hd_ptx_module **index);
heddle_status hd_ptx_parse_kernel(const hd_ptx_module *index, const char *text, const char *name,
                                  hd_ptx_module **slice, hd_text *log);

/* Reads only .version and .target, and logs nothing. */
heddle_status hd_ptx_parse_header(const char *text, size_t length, hd_ptx_module **header,
                                  hd_text *log);

#endif
