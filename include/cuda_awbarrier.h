// The barrier primitives. cuda::barrier is in libcu++, as <cuda/barrier>.
#include <cuda_awbarrier_primitives.h>
