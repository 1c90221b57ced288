#define HD_REFUSAL 3000 /* CUDNN_STATUS_NOT_SUPPORTED */
#include "libraries/common/refused.h"

#include "libraries/dnn/calls.def"
