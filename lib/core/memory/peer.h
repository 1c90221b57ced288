/* Letting one context's kernels use another's memory. */
#ifndef HD_CORE_MEMORY_PEER_H
#define HD_CORE_MEMORY_PEER_H

#include "core/base/context.h"

CUresult hd_context_enable_peer(hd_context *context, hd_context *peer);
CUresult hd_context_disable_peer(hd_context *context, hd_context *peer);

#endif
