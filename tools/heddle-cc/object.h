/* The one edit that clang's host object needs. */
#ifndef HD_CC_OBJECT_H
#define HD_CC_OBJECT_H

/* clang registers a file's device code after running the file's own constructors, which may launch
 * kernels or read managed variables. This puts the registration first, as nvcc does. */
void hd_cc_register_first(const char *object_path);

#endif
