#include "core/memory/peer.h"

#include "core/base/backend.h"
#include "core/memory/reach.h"

CUresult hd_context_enable_peer(hd_context *context, hd_context *peer)
{
    if (context->device == peer->device)
        return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    if (hd_context_has_peer(context, peer))
        return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    hd_reach_begin_change();
    bool added = hd_map_put(&context->peers, peer->id, peer);
    hd_reach_end_change();
    if (!added)
        return CUDA_ERROR_OUT_OF_MEMORY;
    HD_REPORT(context, .kind = HEDDLE_EVENT_PEER_ENABLE, .peer = peer);
    return CUDA_SUCCESS;
}

CUresult hd_context_disable_peer(hd_context *context, hd_context *peer)
{
    if (!hd_context_has_peer(context, peer))
        return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
    hd_reach_begin_change();
    hd_map_remove(&context->peers, peer->id);
    hd_reach_end_change();
    HD_REPORT(context, .kind = HEDDLE_EVENT_PEER_DISABLE, .peer = peer);
    return CUDA_SUCCESS;
}
