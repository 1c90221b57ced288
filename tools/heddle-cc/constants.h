/* Where clang treats constants otherwise than nvcc does. The cures edit LLVM IR that has not been
 * optimized. */
#ifndef HD_CC_CONSTANTS_H
#define HD_CC_CONSTANTS_H

#include "tools/heddle-cc/support.h"

/* clang puts every const variable in constant memory, and nvcc only those marked __constant__. That
 * shows when they outgrow the memory, or when another file declares one of them as __device__.
 * `marked` holds the qualified names of the __constant__ variables. */
bool hd_cc_must_move_constants(const char *ptx, const hd_cc_list *marked, bool separate);

/* Moves the other constants to global memory. */
const char *hd_cc_move_constants(const char *ir, const hd_cc_list *marked);

/* From version 20, clang folds a static __constant__ variable that no host code names into its
 * initial value, although the driver API can set it. `settable` holds qualified names. */
bool hd_cc_must_unfold_constants(const char *ptx, const hd_cc_list *settable);
const char *hd_cc_unfold_constants(const char *ir, const hd_cc_list *settable);

#endif
