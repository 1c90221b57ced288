/* Part of cudnn.h: tensors, and the layers that are neither convolutions nor recurrent. */
#ifndef CUDNN_OPS_H_
#define CUDNN_OPS_H_

#include "cudnn_graph.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "heddle/cudnn/tensors.h"

#include "heddle/cudnn/activations.h"
#include "heddle/cudnn/arithmetic.h"
#include "heddle/cudnn/normalization.h"
#include "heddle/cudnn/sampling.h"

#ifdef __cplusplus
}
#endif

#endif
