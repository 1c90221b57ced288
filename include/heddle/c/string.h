/* <string.h> for kernels in C, under heddle-cc -ptx. The compiler expands these in place. */
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
