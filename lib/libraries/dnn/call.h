/* What every call does: find its handle and descriptors, check its arguments and queue a host
 * kernel. The macros speak for the call that the variable `name` names. */
#ifndef HD_LIBRARIES_DNN_CALL_H
#define HD_LIBRARIES_DNN_CALL_H

#include "libraries/common/handle.h"
#include "libraries/common/library.h"

#include <cudnn.h>

/* What a call takes from its handle. */
typedef struct hd_dnn_caller {
    const char *name;
    CUstream stream;
} hd_dnn_caller;

cudnnStatus_t hd_dnn_enter(hd_dnn_caller *caller, const char *name, cudnnHandle_t handle);

/* These log once, keep the text for cudnnGetLastErrorString, and return "bad parameter" and "not
 * supported". The first says what the call needs, and the second what it does not support. */
cudnnStatus_t hd_dnn_reject(const char *name, const char *need);
cudnnStatus_t hd_dnn_refuse(const char *name, const char *format, ...) HD_PRINTF(2, 3);

/* As HD_NEED. */
#define HD_DNN_NEED(condition)               \
    do {                                     \
        if (HD_UNLIKELY(!(condition))) {     \
            hd_dnn_reject(name, #condition); \
            return CUDNN_STATUS_BAD_PARAM;   \
        }                                    \
    } while (0)

#define HD_DNN_TRY(call)                           \
    do {                                           \
        const cudnnStatus_t tried_status = (call); \
        if (HD_UNLIKELY(tried_status))             \
            return tried_status;                   \
    } while (0)

/* Declares `name`, and `caller` from the handle. */
#define HD_DNN_ENTER(handle)     \
    const char *name = __func__; \
    hd_dnn_caller caller;        \
    HD_DNN_TRY(hd_dnn_enter(&caller, name, handle))

/* Sets `found` to the object of that hd_object_type which a descriptor names, or rejects it. */
#define HD_DNN_FIND(found, descriptor, type)                                \
    do {                                                                    \
        if (HD_UNLIKELY(!((found) = HD_FIND(descriptor, type)))) {          \
            hd_dnn_reject(name, "a " #descriptor " that has been created"); \
            return CUDNN_STATUS_BAD_PARAM;                                  \
        }                                                                   \
    } while (0)

/* Defines cudnnCreateKINDDescriptor and cudnnDestroyKINDDescriptor, for a zeroed `structure` that
 * begins with an hd_object of that type. Destroying a null descriptor does nothing. */
#define HD_DNN_DESCRIPTOR(Kind, structure, type)                                       \
    cudnnStatus_t cudnnCreate##Kind##Descriptor(cudnn##Kind##Descriptor_t *descriptor) \
    {                                                                                  \
        const char *name = __func__;                                                   \
        HD_DNN_NEED(descriptor);                                                       \
        const structure *made = hd_handle_create(&(type), sizeof(structure));          \
        if (!made)                                                                     \
            return CUDNN_STATUS_ALLOC_FAILED;                                          \
        *descriptor = HD_HANDLE(cudnn##Kind##Descriptor_t, made);                      \
        return CUDNN_STATUS_SUCCESS;                                                   \
    }                                                                                  \
    cudnnStatus_t cudnnDestroy##Kind##Descriptor(cudnn##Kind##Descriptor_t descriptor) \
    {                                                                                  \
        return !descriptor || hd_handle_destroy(descriptor, &(type))                   \
                   ? CUDNN_STATUS_SUCCESS                                              \
                   : hd_dnn_reject(__func__, "a descriptor that has been created");    \
    }

/* For a getter, any of whose results the program may decline with a null pointer. */
#define HD_DNN_GIVE(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)

/* Marks parameters that only a GPU needs. */
#define HD_DNN_UNUSED(...) ((void)sizeof(hd_dnn_unused(0, __VA_ARGS__)))
int hd_dnn_unused(int first, ...);

/* Queues a host kernel under the call's name, with a copy of `bytes` of arguments. */
cudnnStatus_t hd_dnn_launch(const hd_dnn_caller *caller, const hd_host_code *code, uint64_t parts,
                            const void *arguments, size_t bytes, double flops);

/* The status for a driver's. */
cudnnStatus_t hd_dnn_status_of(CUresult status);

#endif
