/* What to tell the user whose program has no PTX that a device runs. */
#ifndef HD_PTX_ADVICE_H
#define HD_PTX_ADVICE_H

#include "util/text.h"

/* Writes a line that says so, and how to get a build that has some. `path` is the loaded file that
 * holds the image, or null. */
void hd_ptx_explain_machine_code(const char *path, uint32_t device, hd_text *log);

/* Whether the user installed that file with pip or the like, and so is not the one to rebuild it.
 */
bool hd_ptx_is_from_package(const char *path);

#endif
