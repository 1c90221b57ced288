/* The one architecture that a list of them is compiled for. */
#ifndef HD_CC_TARGET_H
#define HD_CC_TARGET_H

#include "tools/heddle-cc/support.h"

typedef struct hd_cc_target {
    uint32_t capability; /* 80 for sm_80 */
    bool ascend;         /* the source may use Ascend's dialect */
} hd_cc_target;

/* The highest of `names` that every configured device runs, or else the devices' own. */
hd_cc_target hd_cc_choose_target(const hd_cc_list *names);

/* Prints each architecture that PTX can be made for, after `prefix`. */
void hd_cc_list_targets(const char *prefix);

#endif
