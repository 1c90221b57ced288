/* The entry points whose arguments or structures changed in CUDA 13, or that it removed. */
#define HEDDLE_NO_OLDER_FORMS
#include <cuda_runtime_api.h>

#include "cudart/cuda12/forward.h"
#include "util/log.h"

#include <stdatomic.h>
#include <string.h>

#define RUNTIME_VERSION 12090

/* USE_13(name) declares hd_13_NAME. DEFINE_12(name, parameters) begins CUDA 12's form. */
#define USE_13(name)                      \
    extern __typeof__(name) hd_13_##name; \
    HD_BIND_13(name)
#define USE_13_PTSZ(name)                        \
    extern __typeof__(name) hd_13_##name##_ptsz; \
    HD_BIND_13(name##_ptsz)
#define DEFINE_12(name, ...)                              \
    cudaError_t hd_12_##name(__VA_ARGS__) __asm__(#name); \
    cudaError_t hd_12_##name(__VA_ARGS__)

/* Defines a form and its per-thread twin. `body` calls CUDA 13's through `newer`. */
#define DEFINE_12_WITH_PTSZ(name, target, parameters, body) \
    DEFINE_12(name, UNWRAP parameters)                      \
    {                                                       \
        __typeof__(target) *newer = hd_13_##target;         \
        return body;                                        \
    }                                                       \
    DEFINE_12(name##_ptsz, UNWRAP parameters)               \
    {                                                       \
        __typeof__(target) *newer = hd_13_##target##_ptsz;  \
        return body;                                        \
    }
#define UNWRAP(...) __VA_ARGS__

USE_13(cudaRuntimeGetVersion);
USE_13(cudaGetDeviceProperties);
USE_13(cudaChooseDevice);
USE_13(cudaPointerGetAttributes);
USE_13(cudaMemAdvise);
USE_13(cudaMemPrefetchAsync);
USE_13_PTSZ(cudaMemPrefetchAsync);
USE_13(cudaMemcpyBatchAsync);
USE_13_PTSZ(cudaMemcpyBatchAsync);
USE_13(cudaMemcpy3DBatchAsync);
USE_13_PTSZ(cudaMemcpy3DBatchAsync);
USE_13(cudaStreamGetCaptureInfo);
USE_13_PTSZ(cudaStreamGetCaptureInfo);
USE_13(cudaStreamUpdateCaptureDependencies);
USE_13_PTSZ(cudaStreamUpdateCaptureDependencies);
USE_13(cudaGetDriverEntryPointByVersion);
USE_13_PTSZ(cudaGetDriverEntryPointByVersion);
USE_13(cudaGraphAddNode);
USE_13(cudaGraphGetEdges);
USE_13(cudaGraphAddDependencies);
USE_13(cudaGraphRemoveDependencies);
USE_13(cudaGraphNodeGetDependencies);
USE_13(cudaGraphNodeGetDependentNodes);
USE_13(cudaCreateTextureObject);
USE_13(cudaCreateSurfaceObject);
USE_13(cudaGetTextureObjectResourceDesc);
USE_13(cudaGetTextureObjectResourceViewDesc);
USE_13(cudaGetSurfaceObjectResourceDesc);

/* A null argument is passed on as null throughout, so that the error becomes the last error. */

DEFINE_12(cudaRuntimeGetVersion, int *version)
{
    cudaError_t error = hd_13_cudaRuntimeGetVersion(version);
    if (error == cudaSuccess)
        *version = RUNTIME_VERSION;
    return error;
}

typedef struct properties_12 {
    char identity[offsetof(struct cudaDeviceProp, totalGlobalMem)];
    size_t totalGlobalMem;
#define HD_PROPERTY(type, field, attribute) type field;
#define HD_PROPERTIES(field, count, ...) int field[count];
#include "cudart/properties.def"
    int reserved[63];
} properties_12;

_Static_assert(sizeof(properties_12) == 1032, "not CUDA 12's cudaDeviceProp");

/* Copies each field that both layouts have from `from` to `to`. */
#define HD_PROPERTY(type, field, attribute) to->field = from->field;
#define HD_PROPERTIES(field, count, ...) memcpy(to->field, from->field, sizeof to->field);
static void properties_to_12(properties_12 *to, const struct cudaDeviceProp *from)
{
    memset(to, 0, sizeof *to);
    memcpy(to->identity, from, sizeof to->identity);
    to->totalGlobalMem = from->totalGlobalMem;
#include "cudart/properties.def"
}

#define HD_PROPERTY(type, field, attribute) to->field = from->field;
#define HD_PROPERTIES(field, count, ...) memcpy(to->field, from->field, sizeof to->field);
static void properties_to_13(struct cudaDeviceProp *to, const properties_12 *from)
{
    memset(to, 0, sizeof *to);
    memcpy(to, from->identity, sizeof from->identity);
    to->totalGlobalMem = from->totalGlobalMem;
#include "cudart/properties.def"
}

static cudaError_t get_properties(void *properties, size_t bytes, int device)
{
    struct cudaDeviceProp found;
    cudaError_t error = hd_13_cudaGetDeviceProperties(properties ? &found : NULL, device);
    if (error == cudaSuccess) {
        properties_12 converted;
        properties_to_12(&converted, &found);
        memcpy(properties, &converted, bytes);
    }
    return error;
}

DEFINE_12(cudaGetDeviceProperties_v2, properties_12 *properties, int device)
{
    return get_properties(properties, sizeof *properties, device);
}

/* The unsuffixed name fills in CUDA 11's shorter structure. */
DEFINE_12(cudaGetDeviceProperties, void *properties, int device)
{
    return get_properties(properties, offsetof(properties_12, hostRegisterSupported), device);
}

DEFINE_12(cudaChooseDevice, int *device, const properties_12 *wanted)
{
    struct cudaDeviceProp converted;
    if (wanted)
        properties_to_13(&converted, wanted);
    return hd_13_cudaChooseDevice(device, wanted ? &converted : NULL);
}

/* These three structures only grew at the end. */
#define POINTER_ATTRIBUTES_BYTES offsetof(struct cudaPointerAttributes, reserved)
#define RESOURCE_BYTES \
    (offsetof(struct cudaResourceDesc, res.pitch2D.pitchInBytes) + sizeof(size_t))
#define VIEW_BYTES offsetof(struct cudaResourceViewDesc, reserved)

/* `grown` is zeroed. */
static void *grow(void *grown, const void *older, size_t bytes)
{
    return older ? memcpy(grown, older, bytes) : NULL;
}

static cudaError_t shrink(cudaError_t error, void *older, const void *grown, size_t bytes)
{
    if (error == cudaSuccess)
        memcpy(older, grown, bytes);
    return error;
}

DEFINE_12(cudaPointerGetAttributes, void *attributes, const void *pointer)
{
    struct cudaPointerAttributes found;
    return shrink(hd_13_cudaPointerGetAttributes(attributes ? &found : NULL, pointer), attributes,
                  &found, POINTER_ATTRIBUTES_BYTES);
}

DEFINE_12(cudaCreateTextureObject, cudaTextureObject_t *object, const void *resource,
          const struct cudaTextureDesc *sampling, const void *view)
{
    struct cudaResourceDesc grown_resource;
    struct cudaResourceViewDesc grown_view = {0};
    memset(&grown_resource, 0, sizeof grown_resource);
    return hd_13_cudaCreateTextureObject(object, grow(&grown_resource, resource, RESOURCE_BYTES),
                                         sampling, grow(&grown_view, view, VIEW_BYTES));
}

DEFINE_12(cudaCreateSurfaceObject, cudaSurfaceObject_t *object, const void *resource)
{
    struct cudaResourceDesc grown;
    memset(&grown, 0, sizeof grown);
    return hd_13_cudaCreateSurfaceObject(object, grow(&grown, resource, RESOURCE_BYTES));
}

DEFINE_12(cudaGetTextureObjectResourceDesc, void *resource, cudaTextureObject_t object)
{
    struct cudaResourceDesc found;
    return shrink(hd_13_cudaGetTextureObjectResourceDesc(resource ? &found : NULL, object),
                  resource, &found, RESOURCE_BYTES);
}

DEFINE_12(cudaGetSurfaceObjectResourceDesc, void *resource, cudaSurfaceObject_t object)
{
    struct cudaResourceDesc found;
    return shrink(hd_13_cudaGetSurfaceObjectResourceDesc(resource ? &found : NULL, object),
                  resource, &found, RESOURCE_BYTES);
}

DEFINE_12(cudaGetTextureObjectResourceViewDesc, void *view, cudaTextureObject_t object)
{
    struct cudaResourceViewDesc found;
    return shrink(hd_13_cudaGetTextureObjectResourceViewDesc(view ? &found : NULL, object), view,
                  &found, VIEW_BYTES);
}

static struct cudaMemLocation location_of(int device)
{
    if (device == cudaCpuDeviceId)
        return (struct cudaMemLocation){cudaMemLocationTypeHost, 0};
    return (struct cudaMemLocation){cudaMemLocationTypeDevice, device};
}

DEFINE_12(cudaMemAdvise, const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
          int device)
{
    return hd_13_cudaMemAdvise(pointer, bytes, advice, location_of(device));
}

DEFINE_12(cudaGraphAddNode, cudaGraphNode_t *node, cudaGraph_t graph,
          const cudaGraphNode_t *dependencies, size_t count, struct cudaGraphNodeParams *params)
{
    return hd_13_cudaGraphAddNode(node, graph, dependencies, NULL, count, params);
}

DEFINE_12(cudaGraphGetEdges, cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
          size_t *count)
{
    return hd_13_cudaGraphGetEdges(graph, from, to, NULL, count);
}

DEFINE_12(cudaGraphAddDependencies, cudaGraph_t graph, const cudaGraphNode_t *from,
          const cudaGraphNode_t *to, size_t count)
{
    return hd_13_cudaGraphAddDependencies(graph, from, to, NULL, count);
}

DEFINE_12(cudaGraphRemoveDependencies, cudaGraph_t graph, const cudaGraphNode_t *from,
          const cudaGraphNode_t *to, size_t count)
{
    return hd_13_cudaGraphRemoveDependencies(graph, from, to, NULL, count);
}

DEFINE_12(cudaGraphNodeGetDependencies, cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count)
{
    return hd_13_cudaGraphNodeGetDependencies(node, nodes, NULL, count);
}

DEFINE_12(cudaGraphNodeGetDependentNodes, cudaGraphNode_t node, cudaGraphNode_t *nodes,
          size_t *count)
{
    return hd_13_cudaGraphNodeGetDependentNodes(node, nodes, NULL, count);
}

/* CUDA 13 does not say which member of a batch was wrong, and SIZE_MAX means just that. */
static cudaError_t blame_none(cudaError_t error, size_t *failed)
{
    if (failed)
        *failed = SIZE_MAX;
    return error;
}

/* clang-format off */
DEFINE_12_WITH_PTSZ(cudaMemPrefetchAsync, cudaMemPrefetchAsync,
    (const void *pointer, size_t bytes, int device, cudaStream_t stream),
    newer(pointer, bytes, location_of(device), 0, stream))

DEFINE_12_WITH_PTSZ(cudaMemcpyBatchAsync, cudaMemcpyBatchAsync,
    (void **to, const void **from, size_t *sizes, size_t count,
     struct cudaMemcpyAttributes *attributes, size_t *starts, size_t attribute_count,
     size_t *failed, cudaStream_t stream),
    blame_none(newer(to, from, sizes, count, attributes, starts, attribute_count, stream), failed))

DEFINE_12_WITH_PTSZ(cudaMemcpy3DBatchAsync, cudaMemcpy3DBatchAsync,
    (size_t count, struct cudaMemcpy3DBatchOp *copies, size_t *failed, unsigned long long flags,
     cudaStream_t stream),
    blame_none(newer(count, copies, flags, stream), failed))

DEFINE_12_WITH_PTSZ(cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo,
    (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id),
    newer(stream, status, id, NULL, NULL, NULL, NULL))

DEFINE_12_WITH_PTSZ(cudaStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo,
    (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id,
     cudaGraph_t *graph, const cudaGraphNode_t **dependencies, size_t *count),
    newer(stream, status, id, graph, dependencies, NULL, count))

DEFINE_12_WITH_PTSZ(cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies,
    (cudaStream_t stream, cudaGraphNode_t *dependencies, size_t count, unsigned int flags),
    newer(stream, dependencies, NULL, count, flags))

DEFINE_12_WITH_PTSZ(cudaGetDriverEntryPoint, cudaGetDriverEntryPointByVersion,
    (const char *symbol, void **entry, unsigned long long flags,
     enum cudaDriverEntryPointQueryResult *result),
    newer(symbol, entry, RUNTIME_VERSION, flags, result))
/* clang-format on */

/* Every device has doubles, so there is nothing to convert. */
DEFINE_12(cudaSetDoubleForDevice, const double *value)
{
    (void)value;
    return cudaSuccess;
}

DEFINE_12(cudaSetDoubleForHost, const double *value)
{
    (void)value;
    return cudaSuccess;
}

DEFINE_12(cudaLaunchCooperativeKernelMultiDevice, void)
{
    static atomic_bool logged;
    if (!atomic_exchange(&logged, true))
        hd_log(HD_LOG_WARNING, "cudaLaunchCooperativeKernelMultiDevice is not supported");
    return cudaErrorNotSupported;
}
