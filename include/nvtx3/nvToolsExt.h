/* NVTX: marks and ranges that a profiler shows. It needs no library. Without a profiler, which
 * names itself in NVTX_INJECTION64_PATH, each call does nothing. */
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_API
#define NVTX_INLINE_STATIC static __inline__ __attribute__((unused))
#define NVTX_SUCCESS 0
#define NVTX_FAIL 1
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_RESOURCE_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxResourceAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;
typedef struct nvtxResourceHandle *nvtxResourceHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
    NVTX_MESSAGE_UNKNOWN,
    NVTX_MESSAGE_TYPE_ASCII,
    NVTX_MESSAGE_TYPE_UNICODE,
    NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef union nvtxMessageValue_t {
    const char *ascii;
    const wchar_t *unicode;
    nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef enum nvtxPayloadType_t {
    NVTX_PAYLOAD_UNKNOWN,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
    NVTX_PAYLOAD_TYPE_INT64,
    NVTX_PAYLOAD_TYPE_DOUBLE,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
    NVTX_PAYLOAD_TYPE_INT32,
    NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef struct nvtxEventAttributes_v2 {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union payload_t {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxEventAttributes_v2, nvtxEventAttributes_t;

typedef enum nvtxResourceGenericType_t {
    NVTX_RESOURCE_TYPE_UNKNOWN = 0,
    NVTX_RESOURCE_TYPE_GENERIC_POINTER = 0x10001,
    NVTX_RESOURCE_TYPE_GENERIC_HANDLE,
    NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE,
    NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX
} nvtxResourceGenericType_t;

typedef struct nvtxResourceAttributes_v0 {
    uint16_t version, size;
    int32_t identifierType;
    union identifier_t {
        const void *pValue;
        uint64_t ullValue;
    } identifier;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxResourceAttributes_v0, nvtxResourceAttributes_t;

#include <heddle/nvtx_injection.h>

/* HEDDLE_NVTX_CALL(module, slot, name, parameters, arguments...); a QUERY has a result, and its
 * value where no profiler listens. */
HEDDLE_NVTX_CALL(CORE, 1, nvtxMarkEx, (const nvtxEventAttributes_t *event), event)
HEDDLE_NVTX_CALL(CORE, 2, nvtxMarkA, (const char *message), message)
HEDDLE_NVTX_CALL(CORE, 3, nvtxMarkW, (const wchar_t *message), message)
HEDDLE_NVTX_QUERY(nvtxRangeId_t, 0, CORE, 4, nvtxRangeStartEx, (const nvtxEventAttributes_t *event),
                  event)
HEDDLE_NVTX_QUERY(nvtxRangeId_t, 0, CORE, 5, nvtxRangeStartA, (const char *message), message)
HEDDLE_NVTX_QUERY(nvtxRangeId_t, 0, CORE, 6, nvtxRangeStartW, (const wchar_t *message), message)
HEDDLE_NVTX_CALL(CORE, 7, nvtxRangeEnd, (nvtxRangeId_t range), range)
HEDDLE_NVTX_QUERY(int, NVTX_NO_PUSH_POP_TRACKING, CORE, 8, nvtxRangePushEx,
                  (const nvtxEventAttributes_t *event), event)
HEDDLE_NVTX_QUERY(int, NVTX_NO_PUSH_POP_TRACKING, CORE, 9, nvtxRangePushA, (const char *message),
                  message)
HEDDLE_NVTX_QUERY(int, NVTX_NO_PUSH_POP_TRACKING, CORE, 10, nvtxRangePushW,
                  (const wchar_t *message), message)
HEDDLE_NVTX_QUERY(int, NVTX_NO_PUSH_POP_TRACKING, CORE, 11, nvtxRangePop, (void), )
HEDDLE_NVTX_NAMING(CORE, 12, nvtxNameCategory, uint32_t)
HEDDLE_NVTX_NAMING(CORE, 14, nvtxNameOsThread, uint32_t)

HEDDLE_NVTX_CALL(DOMAINS, 1, nvtxDomainMarkEx,
                 (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event), domain, event)
HEDDLE_NVTX_QUERY(nvtxRangeId_t, 0, DOMAINS, 2, nvtxDomainRangeStartEx,
                  (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event), domain, event)
HEDDLE_NVTX_CALL(DOMAINS, 3, nvtxDomainRangeEnd, (nvtxDomainHandle_t domain, nvtxRangeId_t range),
                 domain, range)
HEDDLE_NVTX_QUERY(int, NVTX_NO_PUSH_POP_TRACKING, DOMAINS, 4, nvtxDomainRangePushEx,
                  (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event), domain, event)
HEDDLE_NVTX_QUERY(int, NVTX_NO_PUSH_POP_TRACKING, DOMAINS, 5, nvtxDomainRangePop,
                  (nvtxDomainHandle_t domain), domain)
HEDDLE_NVTX_QUERY(nvtxResourceHandle_t, NULL, DOMAINS, 6, nvtxDomainResourceCreate,
                  (nvtxDomainHandle_t domain, nvtxResourceAttributes_t *attributes), domain,
                  attributes)
HEDDLE_NVTX_CALL(DOMAINS, 7, nvtxDomainResourceDestroy, (nvtxResourceHandle_t resource), resource)
HEDDLE_NVTX_CALL(DOMAINS, 8, nvtxDomainNameCategoryA,
                 (nvtxDomainHandle_t domain, uint32_t category, const char *name), domain, category,
                 name)
HEDDLE_NVTX_CALL(DOMAINS, 9, nvtxDomainNameCategoryW,
                 (nvtxDomainHandle_t domain, uint32_t category, const wchar_t *name), domain,
                 category, name)
HEDDLE_NVTX_QUERY(nvtxStringHandle_t, NULL, DOMAINS, 10, nvtxDomainRegisterStringA,
                  (nvtxDomainHandle_t domain, const char *text), domain, text)
HEDDLE_NVTX_QUERY(nvtxStringHandle_t, NULL, DOMAINS, 11, nvtxDomainRegisterStringW,
                  (nvtxDomainHandle_t domain, const wchar_t *text), domain, text)
HEDDLE_NVTX_QUERY(nvtxDomainHandle_t, NULL, DOMAINS, 12, nvtxDomainCreateA, (const char *name),
                  name)
HEDDLE_NVTX_QUERY(nvtxDomainHandle_t, NULL, DOMAINS, 13, nvtxDomainCreateW, (const wchar_t *name),
                  name)
HEDDLE_NVTX_CALL(DOMAINS, 14, nvtxDomainDestroy, (nvtxDomainHandle_t domain), domain)
HEDDLE_NVTX_CALL(DOMAINS, 15, nvtxInitialize, (const void *reserved), reserved)

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA

#endif
