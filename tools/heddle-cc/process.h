/* Child processes, which never go through a shell, and their temporary files. */
#ifndef HD_CC_PROCESS_H
#define HD_CC_PROCESS_H

#include "tools/heddle-cc/support.h"

/* From now on, print each command before it runs; if `dry_run`, run none. */
void hd_cc_trace_commands(bool dry_run);

/* Prints a command as nvcc's -v does, quoted for a shell. */
void hd_cc_print_command(const hd_cc_list *command);

/* Runs a command and returns its exit status. Its standard error goes to `*messages`, or to ours
 * if that is null. */
int hd_cc_run(const hd_cc_list *command, const char **messages);

/* A new path that ends in `name`, in a private folder that is removed on exit or interruption. */
const char *hd_cc_temporary(const char *name);

#endif
