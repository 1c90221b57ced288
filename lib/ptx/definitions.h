/* The names defined by code that Heddle cannot run. Each function appends a line to `names` for
 * every definition that would beat a weak one, and passes over what it cannot read. */
#ifndef HD_PTX_DEFINITIONS_H
#define HD_PTX_DEFINITIONS_H

#include "image/bytes.h"
#include "util/text.h"

/* From a cubin's table of symbols. */
void hd_ptx_list_cubin_definitions(hd_bytes cubin, hd_text *names);

/* From PTX for a later device, which the parser may not understand. It ends in a NUL. */
void hd_ptx_list_text_definitions(const char *text, hd_text *names);

#endif
