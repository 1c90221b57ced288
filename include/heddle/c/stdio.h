/* <stdio.h> for kernels in C, under heddle-cc -ptx. */
#include <stddef.h>

int printf(const char *format, ...);
