#ifndef HD_TOOLS_PROCESS_H
#define HD_TOOLS_PROCESS_H

#include "util/text.h"

/* Runs the program at the path command[0], and appends its stdout. Returns whether it succeeded. */
bool hd_capture_output(char *const *command, hd_text *output);

#endif
