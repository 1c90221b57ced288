/* The token pass: turns what nvcc accepts, and clang does not, into what clang accepts. */
#ifndef HD_CC_REWRITE_H
#define HD_CC_REWRITE_H

#include "tools/heddle-cc/tokens.h"

typedef struct hd_cc_rewrite {
    hd_cc_source source;
    bool for_device, separate_compilation;
    /* The qualified names, such as "a::b", of __managed__ and of __constant__ variables. */
    hd_cc_list managed, constants;
    hd_cc_list settable;  /* the __constant__ variables that are not const */
    bool has_annotations; /* those of attributes.h */
} hd_cc_rewrite;

#define HD_CC_BUILTIN "__builtin_"

/* Edits `rewrite->source`, and fills its lists of names. */
void hd_cc_rewrite_source(hd_cc_rewrite *rewrite);

/* Erases the functions of Heddle's headers that nothing names. Comes after the other edits. */
void hd_cc_prune_functions(const hd_cc_source *source);

/* Edits the declaration that holds a device, constant or managed `attribute`, if it is of
 * variables. */
void hd_cc_rewrite_variable(hd_cc_rewrite *rewrite, hd_cc_token *attribute);

/* Rewrites the launch whose <<< is at `open`, if it is one. */
void hd_cc_rewrite_launch(const hd_cc_rewrite *rewrite, hd_cc_token *open);

/* If `token` is in the kernel's name of a launch from device code, makes that launch choose among
 * overloads and deduce template arguments. Returns whether that is a change. */
bool hd_cc_resolve_launch(const hd_cc_source *source, hd_cc_token *token);

/* Where a function may run. */
typedef enum hd_cc_side { HD_CC_HOST = 1, HD_CC_DEVICE = 2, HD_CC_BOTH = 3 } hd_cc_side;

/* The side of the function or lambda around `token`. */
hd_cc_side hd_cc_side_at(const hd_cc_token *token);

#endif
