/* Compiles CUDA C++ to PTX at run time. Link with -lnvrtc. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

/* Applies X to the name and value of each result. */
#define HEDDLE_NVRTC_RESULTS(X)                             \
    X(NVRTC_SUCCESS, 0)                                     \
    X(NVRTC_ERROR_OUT_OF_MEMORY, 1)                         \
    X(NVRTC_ERROR_PROGRAM_CREATION_FAILURE, 2)              \
    X(NVRTC_ERROR_INVALID_INPUT, 3)                         \
    X(NVRTC_ERROR_INVALID_PROGRAM, 4)                       \
    X(NVRTC_ERROR_INVALID_OPTION, 5)                        \
    X(NVRTC_ERROR_COMPILATION, 6)                           \
    X(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE, 7)             \
    X(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION, 8) \
    X(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, 9)   \
    X(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID, 10)            \
    X(NVRTC_ERROR_INTERNAL_ERROR, 11)                       \
    X(NVRTC_ERROR_TIME_FILE_WRITE_FAILED, 12)               \
    X(NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED, 13)              \
    X(NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED, 14)            \
    X(NVRTC_ERROR_PCH_CREATE, 15)                           \
    X(NVRTC_ERROR_CANCELLED, 16)                            \
    X(NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED, 17)

#ifdef __cplusplus
extern "C" {
#endif

#define HEDDLE_NVRTC_ENUMERATOR(name, value) name = value,
typedef enum { HEDDLE_NVRTC_RESULTS(HEDDLE_NVRTC_ENUMERATOR) } nvrtcResult;
#undef HEDDLE_NVRTC_ENUMERATOR

/* One thread at a time may use a program. */
typedef struct _nvrtcProgram *nvrtcProgram;

const char *nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int *major, int *minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *count);
nvrtcResult nvrtcGetSupportedArchs(int *architectures);

/* The source includes each of `headers` by its entry in `header_names`. All are copied. */
nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options);

/* Compiling is cancelled if `cancel` returns 1 just before it starts. */
nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*cancel)(void *, void *),
                                 void *payload);

/* Sizes count the final NUL. */
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *text);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *text);

/* The cubin is an ELF file that holds the PTX, and is only for Heddle. */
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin);

/* An expression such as "kernel<int>" or "&variable", added before compiling, is instantiated, and
 * gives the name that the module knows it by. */
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression);
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name);

/* Heddle makes neither kind of IR, nor precompiled headers: their sizes are 0. */
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char *ir);
nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetOptiXIR(nvrtcProgram program, char *ir);
nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program);
nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetPCHHeapSize(size_t *size);
nvrtcResult nvrtcSetPCHHeapSize(size_t size);

#ifdef __cplusplus
}

#if NVRTC_GET_TYPE_NAME
#include <cxxabi.h>
#include <string>
#include <typeinfo>

/* A host type's name as source text, for use in a name expression. */
inline nvrtcResult nvrtcGetTypeName(const std::type_info &type, std::string *result)
{
    char *name = abi::__cxa_demangle(type.name(), NULL, NULL, NULL);
    if (!name)
        return NVRTC_ERROR_INTERNAL_ERROR;
    *result = name;
    free(name);
    return NVRTC_SUCCESS;
}

/* As a template's argument, a type keeps the qualifiers that typeid would drop. */
template <class T> struct heddle_type_name {
};

template <class T> nvrtcResult nvrtcGetTypeName(std::string *result)
{
    nvrtcResult status = nvrtcGetTypeName(typeid(heddle_type_name<T>), result);
    if (status == NVRTC_SUCCESS) {
        size_t first = result->find('<') + 1;
        *result = result->substr(first, result->size() - first - 1);
    }
    return status;
}
#endif
#endif

#endif
