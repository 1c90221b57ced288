/* Why a program cannot use Heddle, told before it starts. */
#ifndef HD_TOOLS_DIAGNOSE_H
#define HD_TOOLS_DIAGNOSE_H

#include "util/base.h"

/* Returns false, after saying why and how to rebuild it, if the program cannot run on devices of
 * this architecture. A file that it cannot read or understand passes. */
bool hd_diagnose_program(const char *path, uint32_t architecture);

#endif
