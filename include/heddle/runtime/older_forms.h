/* Calls that CUDA 13 removed or changed, written with those that it has, so that older sources
 * compile. Define HEDDLE_NO_OLDER_FORMS to check that a program needs none of them. */
#ifndef HEDDLE_RUNTIME_OLDER_FORMS_H
#define HEDDLE_RUNTIME_OLDER_FORMS_H

#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig

/* CUDA 12 offered today's forms under these names. */
#define cudaGetDeviceProperties_v2 cudaGetDeviceProperties
#define cudaEventElapsedTime_v2 cudaEventElapsedTime
#define cudaMemAdvise_v2 cudaMemAdvise
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaGraphAddNode_v2 cudaGraphAddNode
#define cudaGraphGetEdges_v2 cudaGraphGetEdges
#define cudaGraphAddDependencies_v2 cudaGraphAddDependencies
#define cudaGraphRemoveDependencies_v2 cudaGraphRemoveDependencies
#define cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependencies
#define cudaGraphNodeGetDependentNodes_v2 cudaGraphNodeGetDependentNodes
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo_v3 cudaStreamGetCaptureInfo
#define cudaStreamUpdateCaptureDependencies_v2 cudaStreamUpdateCaptureDependencies

/* In C++ an older form is an overload. In C it has a name of its own, which a macro below picks. */
#ifdef __cplusplus
#define HEDDLE_OLDER(name) static inline cudaError_t name
extern "C++" {
#else
#define HEDDLE_OLDER(name) static __inline__ cudaError_t heddle_older_##name
#endif

static __inline__ struct cudaMemLocation heddle_location_of(int device)
{
    struct cudaMemLocation location = {cudaMemLocationTypeDevice, device};
    if (device == cudaCpuDeviceId) {
        location.type = cudaMemLocationTypeHost;
        location.id = 0;
    }
    return location;
}

HEDDLE_OLDER(cudaMemAdvise)(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                            int device)
{
    return cudaMemAdvise(pointer, bytes, advice, heddle_location_of(device));
}

HEDDLE_OLDER(cudaMemPrefetchAsync)(const void *pointer, size_t bytes, int device,
                                   cudaStream_t stream HEDDLE_DEFAULT(0))
{
    return cudaMemPrefetchAsync(pointer, bytes, heddle_location_of(device), 0, stream);
}

HEDDLE_OLDER(cudaGraphAddNode)(cudaGraphNode_t *node, cudaGraph_t graph,
                               const cudaGraphNode_t *dependencies, size_t count,
                               struct cudaGraphNodeParams *params)
{
    return cudaGraphAddNode(node, graph, dependencies, NULL, count, params);
}

HEDDLE_OLDER(cudaGraphGetEdges)(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                size_t *count)
{
    return cudaGraphGetEdges(graph, from, to, NULL, count);
}

HEDDLE_OLDER(cudaGraphAddDependencies)(cudaGraph_t graph, const cudaGraphNode_t *from,
                                       const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphAddDependencies(graph, from, to, NULL, count);
}

HEDDLE_OLDER(cudaGraphRemoveDependencies)(cudaGraph_t graph, const cudaGraphNode_t *from,
                                          const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphRemoveDependencies(graph, from, to, NULL, count);
}

HEDDLE_OLDER(cudaGraphNodeGetDependencies)(cudaGraphNode_t node, cudaGraphNode_t *found,
                                           size_t *count)
{
    return cudaGraphNodeGetDependencies(node, found, NULL, count);
}

HEDDLE_OLDER(cudaGraphNodeGetDependentNodes)(cudaGraphNode_t node, cudaGraphNode_t *found,
                                             size_t *count)
{
    return cudaGraphNodeGetDependentNodes(node, found, NULL, count);
}

HEDDLE_OLDER(cudaStreamGetCaptureInfo)(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                       unsigned long long *id, cudaGraph_t *graph,
                                       const cudaGraphNode_t **dependencies, size_t *count)
{
    return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, NULL, count);
}

#ifdef __cplusplus
/* A count converts to this, but NULL prefers today's form, which takes a pointer there. */
struct heddle_count {
    size_t value;
    heddle_count(size_t count) : value(count) {}
    operator size_t() const { return value; }
};

HEDDLE_OLDER(cudaStreamUpdateCaptureDependencies)(cudaStream_t stream,
                                                  cudaGraphNode_t *dependencies, heddle_count count,
                                                  unsigned int flags = 0)
#else
HEDDLE_OLDER(cudaStreamUpdateCaptureDependencies)(cudaStream_t stream,
                                                  cudaGraphNode_t *dependencies, size_t count,
                                                  unsigned int flags)
#endif
{
    return cudaStreamUpdateCaptureDependencies(stream, dependencies, NULL, count, flags);
}

/* The last two forms date from CUDA 11. */
HEDDLE_OLDER(cudaGraphInstantiate)(cudaGraphExec_t *exec, cudaGraph_t graph,
                                   cudaGraphNode_t *error_node, char *log, size_t log_size)
{
    if (error_node)
        *error_node = NULL;
    if (log && log_size)
        log[0] = '\0';
    return cudaGraphInstantiate(exec, graph, 0);
}

HEDDLE_OLDER(cudaGraphExecUpdate)(cudaGraphExec_t exec, cudaGraph_t graph,
                                  cudaGraphNode_t *error_node,
                                  enum cudaGraphExecUpdateResult *result)
{
    cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, NULL, NULL};
    cudaError_t error = cudaGraphExecUpdate(exec, graph, &info);
    if (error_node)
        *error_node = info.errorNode;
    if (result)
        *result = info.result;
    return error;
}

#undef HEDDLE_OLDER

#ifdef __cplusplus
}
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
/* The forms differ in how many arguments they take, except for cudaMemAdvise. Only the count of an
 * older form selects it, so the commas of a compound literal do no harm. */
#define HEDDLE_THIRTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, chosen, ...) chosen
#define HEDDLE_COUNT(...) HEDDLE_THIRTEENTH(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define HEDDLE_BY_COUNT(name, older, ...)                                            \
    __builtin_choose_expr(HEDDLE_COUNT(__VA_ARGS__) == (older), heddle_older_##name, \
                          name)(__VA_ARGS__)

#define cudaMemAdvise(pointer, bytes, advice, ...) \
    _Generic((__VA_ARGS__),                        \
        struct cudaMemLocation: cudaMemAdvise,     \
        default: heddle_older_cudaMemAdvise)(pointer, bytes, advice, __VA_ARGS__)
#define cudaMemPrefetchAsync(...) HEDDLE_BY_COUNT(cudaMemPrefetchAsync, 4, __VA_ARGS__)
#define cudaGraphAddNode(...) HEDDLE_BY_COUNT(cudaGraphAddNode, 5, __VA_ARGS__)
#define cudaGraphGetEdges(...) HEDDLE_BY_COUNT(cudaGraphGetEdges, 4, __VA_ARGS__)
#define cudaGraphAddDependencies(...) HEDDLE_BY_COUNT(cudaGraphAddDependencies, 4, __VA_ARGS__)
#define cudaGraphRemoveDependencies(...) \
    HEDDLE_BY_COUNT(cudaGraphRemoveDependencies, 4, __VA_ARGS__)
#define cudaGraphNodeGetDependencies(...) \
    HEDDLE_BY_COUNT(cudaGraphNodeGetDependencies, 3, __VA_ARGS__)
#define cudaGraphNodeGetDependentNodes(...) \
    HEDDLE_BY_COUNT(cudaGraphNodeGetDependentNodes, 3, __VA_ARGS__)
#define cudaStreamGetCaptureInfo(...) HEDDLE_BY_COUNT(cudaStreamGetCaptureInfo, 6, __VA_ARGS__)
#define cudaStreamUpdateCaptureDependencies(...) \
    HEDDLE_BY_COUNT(cudaStreamUpdateCaptureDependencies, 4, __VA_ARGS__)
#define cudaGraphInstantiate(...) HEDDLE_BY_COUNT(cudaGraphInstantiate, 5, __VA_ARGS__)
#define cudaGraphExecUpdate(...) HEDDLE_BY_COUNT(cudaGraphExecUpdate, 4, __VA_ARGS__)
#endif

#endif
