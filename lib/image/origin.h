/* Which compiler and which build made a loaded program or library. */
#ifndef HD_IMAGE_ORIGIN_H
#define HD_IMAGE_ORIGIN_H

#include "image/bytes.h"

/* False only if the address is in no loaded object, or in one whose file lists its compilers and
 * has no clang among them. It touches none of the object's data. */
bool hd_may_come_from_clang(const void *address);

/* The path of the loaded library that holds the address. It is empty for the program itself, and
 * null if there is no such object. */
const char *hd_object_path(const void *address);

/* The linker's hash of the loaded object that holds the address; empty if it has none. */
hd_bytes hd_build_id(const void *address);

#endif
