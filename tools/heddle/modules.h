/* The PTX in a file of any kind. */
#ifndef HD_TOOLS_MODULES_H
#define HD_TOOLS_MODULES_H

#include "util/text.h"

typedef void hd_module_visitor(void *argument, const hd_text *ptx);

/* Visits each module, as a device of this architecture would load it. The file is PTX, CUDA source,
 * or anything that holds fatbins. Returns false, after complaining, if it has no module or one of
 * them could not be read. */
bool hd_visit_modules(const char *path, uint32_t architecture, hd_module_visitor *visit,
                      void *argument);

#endif
