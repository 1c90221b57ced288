/* The symbol behind each name whose signature or default stream has changed.
 * Programs get this part through <cuda.h>. */
#ifndef HEDDLE_CUDA_SYMBOLS_H
#define HEDDLE_CUDA_SYMBOLS_H

/* With per-thread default streams, a call that takes a stream ends in _ptsz, and one that uses the
 * default stream without naming it ends in _ptds. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define HEDDLE_PTDS(symbol) symbol##_ptds
#define HEDDLE_PTSZ(symbol) symbol##_ptsz
#else
#define HEDDLE_PTDS(symbol) symbol
#define HEDDLE_PTSZ(symbol) symbol
#endif

#define cuArray3DCreate cuArray3DCreate_v2
#define cuArray3DGetDescriptor cuArray3DGetDescriptor_v2
#define cuArrayCreate cuArrayCreate_v2
#define cuArrayGetDescriptor cuArrayGetDescriptor_v2
#define cuCtxCreate cuCtxCreate_v4
#define cuCtxDestroy cuCtxDestroy_v2
#define cuCtxPopCurrent cuCtxPopCurrent_v2
#define cuCtxPushCurrent cuCtxPushCurrent_v2
#define cuDeviceGetUuid cuDeviceGetUuid_v2
#define cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2
#define cuDevicePrimaryCtxReset cuDevicePrimaryCtxReset_v2
#define cuDevicePrimaryCtxSetFlags cuDevicePrimaryCtxSetFlags_v2
#define cuDeviceTotalMem cuDeviceTotalMem_v2
#define cuEventDestroy cuEventDestroy_v2
#define cuEventElapsedTime cuEventElapsedTime_v2
#define cuGetProcAddress cuGetProcAddress_v2
#define cuGraphAddDependencies cuGraphAddDependencies_v2
#define cuGraphAddKernelNode cuGraphAddKernelNode_v2
#define cuGraphAddNode cuGraphAddNode_v2
#define cuGraphExecKernelNodeSetParams cuGraphExecKernelNodeSetParams_v2
#define cuGraphExecUpdate cuGraphExecUpdate_v2
#define cuGraphGetEdges cuGraphGetEdges_v2
#define cuGraphInstantiate cuGraphInstantiateWithFlags
#define cuGraphKernelNodeGetParams cuGraphKernelNodeGetParams_v2
#define cuGraphKernelNodeSetParams cuGraphKernelNodeSetParams_v2
#define cuGraphNodeGetDependencies cuGraphNodeGetDependencies_v2
#define cuGraphNodeGetDependentNodes cuGraphNodeGetDependentNodes_v2
#define cuGraphRemoveDependencies cuGraphRemoveDependencies_v2
#define cuGraphicsResourceGetMappedPointer cuGraphicsResourceGetMappedPointer_v2
#define cuGraphicsResourceSetMapFlags cuGraphicsResourceSetMapFlags_v2
#define cuIpcOpenMemHandle cuIpcOpenMemHandle_v2
#define cuLinkAddData cuLinkAddData_v2
#define cuLinkAddFile cuLinkAddFile_v2
#define cuLinkCreate cuLinkCreate_v2
#define cuMemAdvise cuMemAdvise_v2
#define cuMemAlloc cuMemAlloc_v2
#define cuMemAllocHost cuMemAllocHost_v2
#define cuMemAllocPitch cuMemAllocPitch_v2
#define cuMemFree cuMemFree_v2
#define cuMemGetAddressRange cuMemGetAddressRange_v2
#define cuMemGetInfo cuMemGetInfo_v2
#define cuMemHostGetDevicePointer cuMemHostGetDevicePointer_v2
#define cuMemHostRegister cuMemHostRegister_v2
#define cuMemPrefetchAsync HEDDLE_PTSZ(cuMemPrefetchAsync_v2)
#define cuMemcpy2D HEDDLE_PTDS(cuMemcpy2D_v2)
#define cuMemcpy2DAsync HEDDLE_PTSZ(cuMemcpy2DAsync_v2)
#define cuMemcpy2DUnaligned HEDDLE_PTDS(cuMemcpy2DUnaligned_v2)
#define cuMemcpy3D HEDDLE_PTDS(cuMemcpy3D_v2)
#define cuMemcpy3DAsync HEDDLE_PTSZ(cuMemcpy3DAsync_v2)
#define cuMemcpy3DBatchAsync HEDDLE_PTSZ(cuMemcpy3DBatchAsync_v2)
#define cuMemcpyAtoA HEDDLE_PTDS(cuMemcpyAtoA_v2)
#define cuMemcpyAtoD HEDDLE_PTDS(cuMemcpyAtoD_v2)
#define cuMemcpyAtoH HEDDLE_PTDS(cuMemcpyAtoH_v2)
#define cuMemcpyAtoHAsync HEDDLE_PTSZ(cuMemcpyAtoHAsync_v2)
#define cuMemcpyBatchAsync HEDDLE_PTSZ(cuMemcpyBatchAsync_v2)
#define cuMemcpyDtoA HEDDLE_PTDS(cuMemcpyDtoA_v2)
#define cuMemcpyDtoD HEDDLE_PTDS(cuMemcpyDtoD_v2)
#define cuMemcpyDtoDAsync HEDDLE_PTSZ(cuMemcpyDtoDAsync_v2)
#define cuMemcpyDtoH HEDDLE_PTDS(cuMemcpyDtoH_v2)
#define cuMemcpyDtoHAsync HEDDLE_PTSZ(cuMemcpyDtoHAsync_v2)
#define cuMemcpyHtoA HEDDLE_PTDS(cuMemcpyHtoA_v2)
#define cuMemcpyHtoAAsync HEDDLE_PTSZ(cuMemcpyHtoAAsync_v2)
#define cuMemcpyHtoD HEDDLE_PTDS(cuMemcpyHtoD_v2)
#define cuMemcpyHtoDAsync HEDDLE_PTSZ(cuMemcpyHtoDAsync_v2)
#define cuMemsetD16 HEDDLE_PTDS(cuMemsetD16_v2)
#define cuMemsetD2D16 HEDDLE_PTDS(cuMemsetD2D16_v2)
#define cuMemsetD2D32 HEDDLE_PTDS(cuMemsetD2D32_v2)
#define cuMemsetD2D8 HEDDLE_PTDS(cuMemsetD2D8_v2)
#define cuMemsetD32 HEDDLE_PTDS(cuMemsetD32_v2)
#define cuMemsetD8 HEDDLE_PTDS(cuMemsetD8_v2)
#define cuModuleGetGlobal cuModuleGetGlobal_v2
#define cuStreamBatchMemOp HEDDLE_PTSZ(cuStreamBatchMemOp_v2)
#define cuStreamBeginCapture HEDDLE_PTSZ(cuStreamBeginCapture_v2)
#define cuStreamDestroy cuStreamDestroy_v2
#define cuStreamGetCaptureInfo HEDDLE_PTSZ(cuStreamGetCaptureInfo_v3)
#define cuStreamUpdateCaptureDependencies HEDDLE_PTSZ(cuStreamUpdateCaptureDependencies_v2)
#define cuStreamWaitValue32 HEDDLE_PTSZ(cuStreamWaitValue32_v2)
#define cuStreamWaitValue64 HEDDLE_PTSZ(cuStreamWaitValue64_v2)
#define cuStreamWriteValue32 HEDDLE_PTSZ(cuStreamWriteValue32_v2)
#define cuStreamWriteValue64 HEDDLE_PTSZ(cuStreamWriteValue64_v2)
#define cuTexRefGetAddress cuTexRefGetAddress_v2
#define cuTexRefSetAddress cuTexRefSetAddress_v2
#define cuTexRefSetAddress2D cuTexRefSetAddress2D_v3

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define cuEventRecord HEDDLE_PTSZ(cuEventRecord)
#define cuEventRecordWithFlags HEDDLE_PTSZ(cuEventRecordWithFlags)
#define cuGraphInstantiateWithParams HEDDLE_PTSZ(cuGraphInstantiateWithParams)
#define cuGraphLaunch HEDDLE_PTSZ(cuGraphLaunch)
#define cuGraphUpload HEDDLE_PTSZ(cuGraphUpload)
#define cuGraphicsMapResources HEDDLE_PTSZ(cuGraphicsMapResources)
#define cuGraphicsUnmapResources HEDDLE_PTSZ(cuGraphicsUnmapResources)
#define cuLaunchCooperativeKernel HEDDLE_PTSZ(cuLaunchCooperativeKernel)
#define cuLaunchHostFunc HEDDLE_PTSZ(cuLaunchHostFunc)
#define cuLaunchKernel HEDDLE_PTSZ(cuLaunchKernel)
#define cuLaunchKernelEx HEDDLE_PTSZ(cuLaunchKernelEx)
#define cuMemAllocAsync HEDDLE_PTSZ(cuMemAllocAsync)
#define cuMemAllocFromPoolAsync HEDDLE_PTSZ(cuMemAllocFromPoolAsync)
#define cuMemBatchDecompressAsync HEDDLE_PTSZ(cuMemBatchDecompressAsync)
#define cuMemDiscardAndPrefetchBatchAsync HEDDLE_PTSZ(cuMemDiscardAndPrefetchBatchAsync)
#define cuMemDiscardBatchAsync HEDDLE_PTSZ(cuMemDiscardBatchAsync)
#define cuMemFreeAsync HEDDLE_PTSZ(cuMemFreeAsync)
#define cuMemMapArrayAsync HEDDLE_PTSZ(cuMemMapArrayAsync)
#define cuMemPrefetchBatchAsync HEDDLE_PTSZ(cuMemPrefetchBatchAsync)
#define cuMemcpy HEDDLE_PTDS(cuMemcpy)
#define cuMemcpy3DPeer HEDDLE_PTDS(cuMemcpy3DPeer)
#define cuMemcpy3DPeerAsync HEDDLE_PTSZ(cuMemcpy3DPeerAsync)
#define cuMemcpyAsync HEDDLE_PTSZ(cuMemcpyAsync)
#define cuMemcpyPeer HEDDLE_PTDS(cuMemcpyPeer)
#define cuMemcpyPeerAsync HEDDLE_PTSZ(cuMemcpyPeerAsync)
#define cuMemsetD16Async HEDDLE_PTSZ(cuMemsetD16Async)
#define cuMemsetD2D16Async HEDDLE_PTSZ(cuMemsetD2D16Async)
#define cuMemsetD2D32Async HEDDLE_PTSZ(cuMemsetD2D32Async)
#define cuMemsetD2D8Async HEDDLE_PTSZ(cuMemsetD2D8Async)
#define cuMemsetD32Async HEDDLE_PTSZ(cuMemsetD32Async)
#define cuMemsetD8Async HEDDLE_PTSZ(cuMemsetD8Async)
#define cuSignalExternalSemaphoresAsync HEDDLE_PTSZ(cuSignalExternalSemaphoresAsync)
#define cuStreamAddCallback HEDDLE_PTSZ(cuStreamAddCallback)
#define cuStreamAttachMemAsync HEDDLE_PTSZ(cuStreamAttachMemAsync)
#define cuStreamBeginCaptureToGraph HEDDLE_PTSZ(cuStreamBeginCaptureToGraph)
#define cuStreamCopyAttributes HEDDLE_PTSZ(cuStreamCopyAttributes)
#define cuStreamEndCapture HEDDLE_PTSZ(cuStreamEndCapture)
#define cuStreamGetAttribute HEDDLE_PTSZ(cuStreamGetAttribute)
#define cuStreamGetCtx HEDDLE_PTSZ(cuStreamGetCtx)
#define cuStreamGetCtx_v2 HEDDLE_PTSZ(cuStreamGetCtx_v2)
#define cuStreamGetDevice HEDDLE_PTSZ(cuStreamGetDevice)
#define cuStreamGetFlags HEDDLE_PTSZ(cuStreamGetFlags)
#define cuStreamGetId HEDDLE_PTSZ(cuStreamGetId)
#define cuStreamGetPriority HEDDLE_PTSZ(cuStreamGetPriority)
#define cuStreamIsCapturing HEDDLE_PTSZ(cuStreamIsCapturing)
#define cuStreamQuery HEDDLE_PTSZ(cuStreamQuery)
#define cuStreamSetAttribute HEDDLE_PTSZ(cuStreamSetAttribute)
#define cuStreamSynchronize HEDDLE_PTSZ(cuStreamSynchronize)
#define cuStreamWaitEvent HEDDLE_PTSZ(cuStreamWaitEvent)
#define cuWaitExternalSemaphoresAsync HEDDLE_PTSZ(cuWaitExternalSemaphoresAsync)
#endif

#endif
