/* Native modules: shared objects whose kernels are written against heddle/kernel.h. None of this
 * needs the lock. */
#ifndef HD_CORE_PROGRAM_NATIVE_H
#define HD_CORE_PROGRAM_NATIVE_H

#include "ptx/ptx.h"

typedef struct hd_native_module hd_native_module;

heddle_status hd_native_open(const char *path, hd_native_module **module, hd_text *log);
void hd_native_close(hd_native_module *module);

/* Its kernels, described as a PTX module's are. */
const hd_ptx_contents *hd_native_describe(const hd_native_module *module);

/* Runs native modules, whichever back end runs PTX. It takes the module as `parsed`. */
const heddle_driver *hd_native_driver(void);

#endif
