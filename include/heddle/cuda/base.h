/* Handles, and the types that several families share.
 * Programs get this part through <cuda.h>. */
#ifndef HEDDLE_CUDA_BASE_H
#define HEDDLE_CUDA_BASE_H

#define CU_IPC_HANDLE_SIZE 64

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr_v2, CUdeviceptr;
typedef int CUdevice_v1, CUdevice;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUlib_st *CUlibrary;
typedef struct CUkern_st *CUkernel;
typedef struct CUarray_st *CUarray;
typedef struct CUmipmappedArray_st *CUmipmappedArray;
typedef struct CUtexref_st *CUtexref;
typedef struct CUsurfref_st *CUsurfref;
typedef struct CUevent_st *CUevent;
typedef struct CUstream_st *CUstream;
typedef struct CUgraphicsResource_st *CUgraphicsResource;
typedef unsigned long long CUtexObject_v1, CUtexObject;
typedef unsigned long long CUsurfObject_v1, CUsurfObject;
typedef struct CUextMemory_st *CUexternalMemory;
typedef struct CUextSemaphore_st *CUexternalSemaphore;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUuserObject_st *CUuserObject;
typedef cuuint64_t CUgraphConditionalHandle;
typedef struct CUgraphDeviceUpdatableNode_st *CUgraphDeviceNode;
typedef struct CUasyncCallbackEntry_st *CUasyncCallbackHandle;
typedef struct CUgreenCtx_st *CUgreenCtx;

/* The runtime's headers define this too. */
#ifndef CU_UUID_HAS_BEEN_DEFINED
#define CU_UUID_HAS_BEEN_DEFINED
typedef struct CUuuid_st {
    char bytes[16];
} CUuuid;
#endif

typedef enum CUarray_format_enum {
    CU_AD_FORMAT_UNSIGNED_INT8 = 1,
    CU_AD_FORMAT_UNSIGNED_INT16 = 2,
    CU_AD_FORMAT_UNSIGNED_INT32 = 3,
    CU_AD_FORMAT_SIGNED_INT8 = 8,
    CU_AD_FORMAT_SIGNED_INT16 = 9,
    CU_AD_FORMAT_SIGNED_INT32 = 0xA,
    CU_AD_FORMAT_HALF = 0x10,
    CU_AD_FORMAT_FLOAT = 0x20,
    CU_AD_FORMAT_UNORM_INT_101010_2 = 0x50,
    CU_AD_FORMAT_BC1_UNORM = 0x91,
    CU_AD_FORMAT_BC1_UNORM_SRGB = 0x92,
    CU_AD_FORMAT_BC2_UNORM = 0x93,
    CU_AD_FORMAT_BC2_UNORM_SRGB = 0x94,
    CU_AD_FORMAT_BC3_UNORM = 0x95,
    CU_AD_FORMAT_BC3_UNORM_SRGB = 0x96,
    CU_AD_FORMAT_BC4_UNORM = 0x97,
    CU_AD_FORMAT_BC4_SNORM = 0x98,
    CU_AD_FORMAT_BC5_UNORM = 0x99,
    CU_AD_FORMAT_BC5_SNORM = 0x9A,
    CU_AD_FORMAT_BC6H_UF16 = 0x9B,
    CU_AD_FORMAT_BC6H_SF16 = 0x9C,
    CU_AD_FORMAT_BC7_UNORM = 0x9D,
    CU_AD_FORMAT_BC7_UNORM_SRGB = 0x9E,
    CU_AD_FORMAT_P010 = 0x9F,
    CU_AD_FORMAT_P016 = 0xA1,
    CU_AD_FORMAT_NV16 = 0xA2,
    CU_AD_FORMAT_P210 = 0xA3,
    CU_AD_FORMAT_P216 = 0xA4,
    CU_AD_FORMAT_YUY2 = 0xA5,
    CU_AD_FORMAT_Y210 = 0xA6,
    CU_AD_FORMAT_Y216 = 0xA7,
    CU_AD_FORMAT_AYUV = 0xA8,
    CU_AD_FORMAT_Y410 = 0xA9,
    CU_AD_FORMAT_NV12 = 0xB0,
    CU_AD_FORMAT_Y416 = 0xB1,
    CU_AD_FORMAT_Y444_PLANAR8 = 0xB2,
    CU_AD_FORMAT_Y444_PLANAR10 = 0xB3,
    CU_AD_FORMAT_YUV444_8bit_SemiPlanar = 0xB4,
    CU_AD_FORMAT_YUV444_16bit_SemiPlanar = 0xB5,
    CU_AD_FORMAT_UNORM_INT8X1 = 0xC0,
    CU_AD_FORMAT_UNORM_INT8X2 = 0xC1,
    CU_AD_FORMAT_UNORM_INT8X4 = 0xC2,
    CU_AD_FORMAT_UNORM_INT16X1 = 0xC3,
    CU_AD_FORMAT_UNORM_INT16X2 = 0xC4,
    CU_AD_FORMAT_UNORM_INT16X4 = 0xC5,
    CU_AD_FORMAT_SNORM_INT8X1 = 0xC6,
    CU_AD_FORMAT_SNORM_INT8X2 = 0xC7,
    CU_AD_FORMAT_SNORM_INT8X4 = 0xC8,
    CU_AD_FORMAT_SNORM_INT16X1 = 0xC9,
    CU_AD_FORMAT_SNORM_INT16X2 = 0xCA,
    CU_AD_FORMAT_SNORM_INT16X4 = 0xCB,
    CU_AD_FORMAT_MAX = 0x7FFFFFFF
} CUarray_format;

typedef enum CUfunc_cache_enum {
    CU_FUNC_CACHE_PREFER_NONE = 0,
    CU_FUNC_CACHE_PREFER_SHARED = 1,
    CU_FUNC_CACHE_PREFER_L1 = 2,
    CU_FUNC_CACHE_PREFER_EQUAL = 3
} CUfunc_cache;

typedef enum CUsharedconfig_enum {
    CU_SHARED_MEM_CONFIG_DEFAULT_BANK_SIZE = 0,
    CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE = 1,
    CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE = 2
} CUsharedconfig;

typedef enum CUmemorytype_enum {
    CU_MEMORYTYPE_HOST = 1,
    CU_MEMORYTYPE_DEVICE = 2,
    CU_MEMORYTYPE_ARRAY = 3,
    CU_MEMORYTYPE_UNIFIED = 4
} CUmemorytype;

typedef struct CUlinkState_st *CUlinkState;
typedef void (*CUhostFn)(void *user_data);

typedef enum CUdriverProcAddress_flags_enum {
    CU_GET_PROC_ADDRESS_DEFAULT = 0,
    CU_GET_PROC_ADDRESS_LEGACY_STREAM = 1,
    CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM = 2
} CUdriverProcAddress_flags;

typedef enum CUdriverProcAddressQueryResult_enum {
    CU_GET_PROC_ADDRESS_SUCCESS = 0,
    CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND = 1,
    CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT = 2
} CUdriverProcAddressQueryResult;

typedef enum CUmemLocationType_enum {
    CU_MEM_LOCATION_TYPE_INVALID = 0,
    CU_MEM_LOCATION_TYPE_NONE = 0,
    CU_MEM_LOCATION_TYPE_DEVICE = 1,
    CU_MEM_LOCATION_TYPE_HOST = 2,
    CU_MEM_LOCATION_TYPE_HOST_NUMA = 3,
    CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT = 4,
    CU_MEM_LOCATION_TYPE_MAX = 0x7FFFFFFF
} CUmemLocationType;

typedef struct CUmemLocation_st {
    CUmemLocationType type;
    int id;
} CUmemLocation_v1, CUmemLocation;

typedef struct CUdevResourceDesc_st *CUdevResourceDesc;

typedef enum CUlogLevel_enum { CU_LOG_LEVEL_ERROR = 0, CU_LOG_LEVEL_WARNING = 1 } CUlogLevel;

typedef struct CUlogsCallbackEntry_st *CUlogsCallbackHandle;
typedef void (*CUlogsCallback)(void *, CUlogLevel, char *, size_t);
typedef unsigned int CUlogIterator;

CUresult cuGetErrorString(CUresult status, const char **text);
CUresult cuGetErrorName(CUresult status, const char **text);
CUresult cuInit(unsigned int flags);
CUresult cuDriverGetVersion(int *driver_version);
CUresult cuGetProcAddress(const char *symbol, void **entry, int cuda_version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *symbol_status);
CUresult cuGetExportTable(const void **table, const CUuuid *export_table_id);
CUresult cuLogsRegisterCallback(CUlogsCallback callback_func, void *user_data,
                                CUlogsCallbackHandle *callback);
CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle callback);
CUresult cuLogsCurrent(CUlogIterator *iterator, unsigned int flags);
CUresult cuLogsDumpToFile(CUlogIterator *iterator, const char *path_to_file, unsigned int flags);
CUresult cuLogsDumpToMemory(CUlogIterator *iterator, char *buffer, size_t *size,
                            unsigned int flags);

#endif
