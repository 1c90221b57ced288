/* size_t, ptrdiff_t and NULL, whether or not there are standard headers. */
#ifndef HEDDLE_SIZES_H
#define HEDDLE_SIZES_H

#ifdef __HEDDLE_FREESTANDING__
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#ifndef NULL
#define NULL 0
#endif
#else
#include <stddef.h>
#endif

#endif
