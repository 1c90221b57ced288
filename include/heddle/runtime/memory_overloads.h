/* C++ overloads that take typed pointers, and device variables by name. Include cuda_runtime.h. */
#ifndef HEDDLE_RUNTIME_MEMORY_OVERLOADS_H
#define HEDDLE_RUNTIME_MEMORY_OVERLOADS_H

template <class T> static inline cudaError_t cudaMalloc(T **pointer, size_t bytes)
{
    return ::cudaMalloc((void **)(void *)pointer, bytes);
}

template <class T>
static inline cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)
{
    return ::cudaMallocPitch((void **)(void *)pointer, pitch, width, height);
}

template <class T>
static inline cudaError_t cudaMallocManaged(T **pointer, size_t bytes,
                                            unsigned int flags = cudaMemAttachGlobal)
{
    return ::cudaMallocManaged((void **)(void *)pointer, bytes, flags);
}

static inline cudaError_t cudaMallocHost(void **pointer, size_t bytes, unsigned int flags)
{
    return ::cudaHostAlloc(pointer, bytes, flags);
}

template <class T>
static inline cudaError_t cudaMallocHost(T **pointer, size_t bytes, unsigned int flags = 0)
{
    return ::cudaHostAlloc((void **)(void *)pointer, bytes, flags);
}

template <class T>
static inline cudaError_t cudaHostAlloc(T **pointer, size_t bytes, unsigned int flags)
{
    return ::cudaHostAlloc((void **)(void *)pointer, bytes, flags);
}

template <class T>
static inline cudaError_t cudaHostGetDevicePointer(T **pointer, void *host, unsigned int flags)
{
    return ::cudaHostGetDevicePointer((void **)(void *)pointer, host, flags);
}

template <class T>
static inline cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaStream_t stream)
{
    return ::cudaMallocAsync((void **)(void *)pointer, bytes, stream);
}

static inline cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaMemPool_t pool,
                                          cudaStream_t stream)
{
    return ::cudaMallocFromPoolAsync(pointer, bytes, pool, stream);
}

template <class T>
static inline cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaMemPool_t pool,
                                          cudaStream_t stream)
{
    return ::cudaMallocFromPoolAsync((void **)(void *)pointer, bytes, pool, stream);
}

template <class T>
static inline cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t bytes, cudaMemPool_t pool,
                                                  cudaStream_t stream)
{
    return ::cudaMallocFromPoolAsync((void **)(void *)pointer, bytes, pool, stream);
}

template <class T>
static inline cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, T *pointer,
                                                   size_t bytes = 0,
                                                   unsigned int flags = cudaMemAttachSingle)
{
    return ::cudaStreamAttachMemAsync(stream, (void *)pointer, bytes, flags);
}

/* Batches. The shorter form of each gives all its members the same attributes or location. */
template <class T, class U>
static inline cudaError_t
cudaMemcpyBatchAsync(T *const *to, U *const *from, const size_t *sizes, size_t count,
                     struct cudaMemcpyAttributes *attributes, size_t *starts,
                     size_t attribute_count, cudaStream_t stream)
{
    return ::cudaMemcpyBatchAsync((void *const *)to, (const void *const *)from, sizes, count,
                                  attributes, starts, attribute_count, stream);
}

template <class T, class U>
static inline cudaError_t cudaMemcpyBatchAsync(T *const *to, U *const *from, const size_t *sizes,
                                               size_t count, struct cudaMemcpyAttributes attributes,
                                               cudaStream_t stream)
{
    size_t start = 0;
    return ::cudaMemcpyBatchAsync((void *const *)to, (const void *const *)from, sizes, count,
                                  &attributes, &start, 1, stream);
}

template <class T>
static inline cudaError_t cudaMemPrefetchBatchAsync(T **pointers, size_t *sizes, size_t count,
                                                    struct cudaMemLocation *locations,
                                                    size_t *starts, size_t location_count,
                                                    unsigned long long flags, cudaStream_t stream)
{
    return ::cudaMemPrefetchBatchAsync((void **)pointers, sizes, count, locations, starts,
                                       location_count, flags, stream);
}

template <class T>
static inline cudaError_t cudaMemPrefetchBatchAsync(T **pointers, size_t *sizes, size_t count,
                                                    struct cudaMemLocation location,
                                                    unsigned long long flags, cudaStream_t stream)
{
    size_t start = 0;
    return ::cudaMemPrefetchBatchAsync((void **)pointers, sizes, count, &location, &start, 1, flags,
                                       stream);
}

template <class T>
static inline cudaError_t cudaMemDiscardAndPrefetchBatchAsync(
    T **pointers, size_t *sizes, size_t count, struct cudaMemLocation *locations, size_t *starts,
    size_t location_count, unsigned long long flags, cudaStream_t stream)
{
    return ::cudaMemDiscardAndPrefetchBatchAsync((void **)pointers, sizes, count, locations, starts,
                                                 location_count, flags, stream);
}

template <class T>
static inline cudaError_t
cudaMemDiscardAndPrefetchBatchAsync(T **pointers, size_t *sizes, size_t count,
                                    struct cudaMemLocation location, unsigned long long flags,
                                    cudaStream_t stream)
{
    size_t start = 0;
    return ::cudaMemDiscardAndPrefetchBatchAsync((void **)pointers, sizes, count, &location, &start,
                                                 1, flags, stream);
}

/* A device variable is known by the address of its stand-in on the host. */
#define HEDDLE_SYMBOL(variable) ((const void *)__builtin_addressof(variable))

template <class T> static inline cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol)
{
    return ::cudaGetSymbolAddress(pointer, HEDDLE_SYMBOL(symbol));
}

template <class T> static inline cudaError_t cudaGetSymbolSize(size_t *bytes, const T &symbol)
{
    return ::cudaGetSymbolSize(bytes, HEDDLE_SYMBOL(symbol));
}

template <class T>
static inline cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes,
                                             size_t offset = 0,
                                             enum cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return ::cudaMemcpyToSymbol(HEDDLE_SYMBOL(symbol), from, bytes, offset, kind);
}

template <class T>
static inline cudaError_t
cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                        enum cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0)
{
    return ::cudaMemcpyToSymbolAsync(HEDDLE_SYMBOL(symbol), from, bytes, offset, kind, stream);
}

template <class T>
static inline cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                         const cudaGraphNode_t *dependencies,
                                                         size_t count, const T &symbol,
                                                         const void *from, size_t bytes,
                                                         size_t offset, enum cudaMemcpyKind kind)
{
    return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, dependencies, count, HEDDLE_SYMBOL(symbol),
                                            from, bytes, offset, kind);
}

template <class T>
static inline cudaError_t
cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T &symbol, const void *from,
                                     size_t bytes, size_t offset, enum cudaMemcpyKind kind)
{
    return ::cudaGraphMemcpyNodeSetParamsToSymbol(node, HEDDLE_SYMBOL(symbol), from, bytes, offset,
                                                  kind);
}

template <class T>
static inline cudaError_t
cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t exec, cudaGraphNode_t node,
                                         const T &symbol, const void *from, size_t bytes,
                                         size_t offset, enum cudaMemcpyKind kind)
{
    return ::cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, node, HEDDLE_SYMBOL(symbol), from,
                                                      bytes, offset, kind);
}

template <class T>
static inline cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes,
                                               size_t offset = 0,
                                               enum cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return ::cudaMemcpyFromSymbol(to, HEDDLE_SYMBOL(symbol), bytes, offset, kind);
}

template <class T>
static inline cudaError_t
cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                          enum cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                          cudaStream_t stream = 0)
{
    return ::cudaMemcpyFromSymbolAsync(to, HEDDLE_SYMBOL(symbol), bytes, offset, kind, stream);
}

template <class T>
static inline cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                           const cudaGraphNode_t *dependencies,
                                                           size_t count, void *to, const T &symbol,
                                                           size_t bytes, size_t offset,
                                                           enum cudaMemcpyKind kind)
{
    return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, dependencies, count, to,
                                              HEDDLE_SYMBOL(symbol), bytes, offset, kind);
}

template <class T>
static inline cudaError_t
cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *to, const T &symbol,
                                       size_t bytes, size_t offset, enum cudaMemcpyKind kind)
{
    return ::cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, HEDDLE_SYMBOL(symbol), bytes, offset,
                                                    kind);
}

template <class T>
static inline cudaError_t
cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t exec, cudaGraphNode_t node, void *to,
                                           const T &symbol, size_t bytes, size_t offset,
                                           enum cudaMemcpyKind kind)
{
    return ::cudaGraphExecMemcpyNodeSetParamsFromSymbol(exec, node, to, HEDDLE_SYMBOL(symbol),
                                                        bytes, offset, kind);
}

#undef HEDDLE_SYMBOL

template <class T>
static inline cudaError_t cudaLibraryGetGlobal(T **pointer, size_t *bytes, cudaLibrary_t library,
                                               const char *name)
{
    return ::cudaLibraryGetGlobal((void **)(void *)pointer, bytes, library, name);
}

template <class T>
static inline cudaError_t cudaLibraryGetManaged(T **pointer, size_t *bytes, cudaLibrary_t library,
                                                const char *name)
{
    return ::cudaLibraryGetManaged((void **)(void *)pointer, bytes, library, name);
}

template <class T>
static inline cudaError_t cudaLibraryGetUnifiedFunction(T **pointer, cudaLibrary_t library,
                                                        const char *name)
{
    return ::cudaLibraryGetUnifiedFunction((void **)(void *)pointer, library, name);
}

template <class T> static void heddle_delete_object(void *object)
{
    delete static_cast<T *>(object);
}

/* The user object takes over `owned`, which came from new. */
template <class T>
static inline cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, T *owned,
                                               unsigned int references, unsigned int flags)
{
    return ::cudaUserObjectCreate(object, owned, heddle_delete_object<T>, references, flags);
}

#endif
