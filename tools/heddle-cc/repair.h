/* Differences between nvcc and clang that cannot be seen in the tokens alone. When a compilation
 * fails, clang's errors say where they are; each known kind is edited away and clang runs again. */
#ifndef HD_CC_REPAIR_H
#define HD_CC_REPAIR_H

#include "tools/heddle-cc/tokens.h"

/* The flags that make clang's messages fit for hd_cc_repair. */
extern const char *const hd_cc_repair_flags[];

/* `messages` are about the file at `path`, which holds `text`, the last printing of `source`.
 * Returns whether anything was edited. */
bool hd_cc_repair(const hd_cc_source *source, const char *path, const char *text,
                  const char *messages);

#endif
