/* Programs include this by habit; cuda_runtime.h has all that it would declare. */
#include <cuda_runtime.h>
