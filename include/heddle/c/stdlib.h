/* <stdlib.h> for kernels in C, under heddle-cc -ptx. */
#include <stddef.h>

void *malloc(size_t size);
void free(void *memory);
int abs(int value);
long labs(long value);
long long llabs(long long value);
