// The pipeline primitives. cuda::pipeline is in libcu++, as <cuda/pipeline>.
#include <cuda_pipeline_primitives.h>
