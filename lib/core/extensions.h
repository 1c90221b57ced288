/* Parts of the core that a build may lack. */
#ifndef HD_CORE_EXTENSIONS_H
#define HD_CORE_EXTENSIONS_H

#include "core/module.h"

#define HD_OPTIONAL __attribute__((weak))

typedef struct hd_native_module hd_native_module;
HD_OPTIONAL heddle_status hd_native_open(const char *path, hd_native_module **module, hd_text *log);
HD_OPTIONAL void hd_native_close(hd_native_module *module);
HD_OPTIONAL const hd_ptx_contents *hd_native_describe(const hd_native_module *module);
HD_OPTIONAL const heddle_driver *hd_native_driver(void);

HD_OPTIONAL heddle_status hd_child_launch(const heddle_launch *parent,
                                          const heddle_child_launch *child);

#endif
