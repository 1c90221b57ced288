/* The runtime's calls for graphics and external resources. Include cuda_runtime_api.h. */
#ifndef HEDDLE_RUNTIME_INTEROP_API_H
#define HEDDLE_RUNTIME_INTEROP_API_H

/* Graphics and external resources: all unsupported. */
cudaError_t cudaDeviceGetNvSciSyncAttributes(void *nv_sci_sync_attr_list, int device, int flags);
cudaError_t cudaImportExternalMemory(cudaExternalMemory_t *ext_mem,
                                     const struct cudaExternalMemoryHandleDesc *mem_handle_desc);
cudaError_t
cudaExternalMemoryGetMappedBuffer(void **pointer, cudaExternalMemory_t ext_mem,
                                  const struct cudaExternalMemoryBufferDesc *buffer_desc);
cudaError_t cudaExternalMemoryGetMappedMipmappedArray(
    cudaMipmappedArray_t *mipmap, cudaExternalMemory_t ext_mem,
    const struct cudaExternalMemoryMipmappedArrayDesc *mipmap_desc);
cudaError_t cudaDestroyExternalMemory(cudaExternalMemory_t ext_mem);
cudaError_t
cudaImportExternalSemaphore(cudaExternalSemaphore_t *ext_sem,
                            const struct cudaExternalSemaphoreHandleDesc *sem_handle_desc);
cudaError_t
cudaSignalExternalSemaphoresAsync(const cudaExternalSemaphore_t *ext_sem_array,
                                  const struct cudaExternalSemaphoreSignalParams *params_array,
                                  unsigned int num_ext_sems, cudaStream_t stream HEDDLE_DEFAULT(0))
    HEDDLE_BIND_PTSZ(cudaSignalExternalSemaphoresAsync);
cudaError_t
cudaWaitExternalSemaphoresAsync(const cudaExternalSemaphore_t *ext_sem_array,
                                const struct cudaExternalSemaphoreWaitParams *params_array,
                                unsigned int num_ext_sems, cudaStream_t stream HEDDLE_DEFAULT(0))
    HEDDLE_BIND_PTSZ(cudaWaitExternalSemaphoresAsync);
cudaError_t cudaDestroyExternalSemaphore(cudaExternalSemaphore_t ext_sem);
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource);
cudaError_t cudaGraphicsResourceSetMapFlags(cudaGraphicsResource_t resource, unsigned int flags);
cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t *resources,
                                     cudaStream_t stream HEDDLE_DEFAULT(0));
cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t *resources,
                                       cudaStream_t stream HEDDLE_DEFAULT(0));
cudaError_t cudaGraphicsResourceGetMappedPointer(void **pointer, size_t *size,
                                                 cudaGraphicsResource_t resource);
cudaError_t cudaGraphicsSubResourceGetMappedArray(cudaArray_t *array,
                                                  cudaGraphicsResource_t resource,
                                                  unsigned int array_index, unsigned int mip_level);
cudaError_t cudaGraphicsResourceGetMappedMipmappedArray(cudaMipmappedArray_t *mipmapped_array,
                                                        cudaGraphicsResource_t resource);
cudaError_t cudaGraphAddExternalSemaphoresSignalNode(
    cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count,
    const struct cudaExternalSemaphoreSignalNodeParams *params);
cudaError_t cudaGraphExternalSemaphoresSignalNodeGetParams(
    cudaGraphNode_t node, struct cudaExternalSemaphoreSignalNodeParams *params);
cudaError_t cudaGraphExternalSemaphoresSignalNodeSetParams(
    cudaGraphNode_t node, const struct cudaExternalSemaphoreSignalNodeParams *params);
cudaError_t
cudaGraphAddExternalSemaphoresWaitNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *dependencies, size_t count,
                                       const struct cudaExternalSemaphoreWaitNodeParams *params);
cudaError_t
cudaGraphExternalSemaphoresWaitNodeGetParams(cudaGraphNode_t node,
                                             struct cudaExternalSemaphoreWaitNodeParams *params);
cudaError_t cudaGraphExternalSemaphoresWaitNodeSetParams(
    cudaGraphNode_t node, const struct cudaExternalSemaphoreWaitNodeParams *params);
cudaError_t cudaGraphExecExternalSemaphoresSignalNodeSetParams(
    cudaGraphExec_t exec, cudaGraphNode_t node,
    const struct cudaExternalSemaphoreSignalNodeParams *params);
cudaError_t cudaGraphExecExternalSemaphoresWaitNodeSetParams(
    cudaGraphExec_t exec, cudaGraphNode_t node,
    const struct cudaExternalSemaphoreWaitNodeParams *params);
cudaError_t cudaGetExportTable(const void **export_table, const cudaUUID_t *export_table_id);

/* Sparse, deferred and planar arrays: all unsupported. */
cudaError_t cudaArrayGetPlane(cudaArray_t *plane, cudaArray_t array, unsigned int index);
cudaError_t cudaArrayGetMemoryRequirements(struct cudaArrayMemoryRequirements *needs,
                                           cudaArray_t array, int device);
cudaError_t cudaMipmappedArrayGetMemoryRequirements(struct cudaArrayMemoryRequirements *needs,
                                                    cudaMipmappedArray_t mipmap, int device);
cudaError_t cudaArrayGetSparseProperties(struct cudaArraySparseProperties *properties,
                                         cudaArray_t array);
cudaError_t cudaMipmappedArrayGetSparseProperties(struct cudaArraySparseProperties *properties,
                                                  cudaMipmappedArray_t mipmap);

#endif
