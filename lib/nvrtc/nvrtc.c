/* libnvrtc's entry points. */
#include "model/model.h"
#include "nvrtc/program.h"
#include "nvrtc/release.h"
#include "ptx/ptx.h"
#include "util/alloc.h"
#include "util/map.h"

#include <cuda.h>
#include <dlfcn.h>
#include <string.h>

#define REQUIRE(condition) \
    if (!(condition))      \
    return NVRTC_ERROR_INVALID_INPUT

#define REQUIRE_PROGRAM(program) \
    if (!is_live(program))       \
    return NVRTC_ERROR_INVALID_PROGRAM

static pthread_mutex_t programs_lock = PTHREAD_MUTEX_INITIALIZER;
static hd_map programs; /* by address; under programs_lock */

static bool is_live(const hd_rtc_program *program)
{
    pthread_mutex_lock(&programs_lock);
    bool live = hd_map_get(&programs, (uintptr_t)program);
    pthread_mutex_unlock(&programs_lock);
    return live;
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
#define NAME_CASE(name, value) \
    case name: return #name;
    switch (result) {
        HEDDLE_NVRTC_RESULTS(NAME_CASE)
    }
#undef NAME_CASE
    return "NVRTC_ERROR unknown";
}

static bool is_in_pytorch(const void *code)
{
    Dl_info object;
    return dladdr(code, &object) && strstr(object.dli_fname, "libtorch_cuda");
}

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    REQUIRE(major && minor);
    *major = hd_rtc_this_release.major;
    *minor = hd_rtc_this_release.minor;
    /* PyTorch caches kernels, in a folder that a script may choose, under names in which only this
     * can differ from a GPU's. */
    if (is_in_pytorch(__builtin_return_address(0)))
        *minor += 100;
    return NVRTC_SUCCESS;
}

/* The lowest architecture that is above `previous`, or 0. */
static int next_architecture(int previous)
{
    for (const int *older = hd_rtc_this_release.older_architectures; *older; older++)
        if (*older > previous)
            return *older;
    int next = 0;
    for (size_t i = 0; hd_model_at(i); i++) {
        int architecture = (int)hd_model_at(i)->architecture;
        if (architecture > previous && (!next || architecture < next))
            next = architecture;
    }
    return next;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    REQUIRE(count);
    *count = 0;
    for (int architecture = 0; (architecture = next_architecture(architecture));)
        ++*count;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *architectures)
{
    REQUIRE(architectures);
    for (int architecture = 0; (architecture = next_architecture(architecture));)
        *architectures++ = architecture;
    return NVRTC_SUCCESS;
}

static void free_program(hd_rtc_program *program)
{
    hd_arena_free(&program->arena);
    hd_text_free(&program->ptx);
    hd_text_free(&program->cubin);
    hd_text_free(&program->log);
    free(program);
}

static bool copy_headers(hd_rtc_program *program, uint32_t count, const char *const *texts,
                         const char *const *names)
{
    program->headers.items = HD_NEW_ARRAY(&program->arena, hd_rtc_header, count + 1);
    program->headers.count = program->headers.capacity = count;
    for (uint32_t i = 0; program->headers.items && i < count; i++) {
        hd_rtc_header *header = &program->headers.items[i];
        header->name = hd_arena_strdup(&program->arena, names[i]);
        header->text = hd_arena_strdup(&program->arena, texts[i]);
        if (!header->name || !header->text)
            return false;
    }
    return program->headers.items;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names)
{
    if (!program)
        return NVRTC_ERROR_INVALID_PROGRAM;
    REQUIRE(source && header_count >= 0 && (header_count == 0 || (headers && header_names)));
    for (int i = 0; i < header_count; i++)
        REQUIRE(headers[i] && header_names[i] && *header_names[i]);
    hd_rtc_program *made = hd_calloc(1, sizeof *made);
    if (!made)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    made->source = hd_arena_strdup(&made->arena, source);
    made->name = hd_arena_strdup(&made->arena, name && *name ? name : "default_program");
    bool complete = made->source && made->name &&
                    copy_headers(made, (uint32_t)header_count, headers, header_names);
    pthread_mutex_lock(&programs_lock);
    complete = complete && hd_map_put(&programs, (uintptr_t)made, made);
    pthread_mutex_unlock(&programs_lock);
    if (!complete) {
        free_program(made);
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    *program = made;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
    pthread_mutex_lock(&programs_lock);
    hd_rtc_program *found = program ? hd_map_remove(&programs, (uintptr_t)*program) : NULL;
    pthread_mutex_unlock(&programs_lock);
    if (!found)
        return NVRTC_ERROR_INVALID_PROGRAM;
    free_program(found);
    *program = NULL;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*cancel)(void *, void *), void *payload)
{
    REQUIRE_PROGRAM(program);
    REQUIRE(cancel);
    program->cancel = cancel;
    program->cancel_payload = payload;
    return NVRTC_SUCCESS;
}

static nvrtcResult make_cubin(hd_rtc_program *program)
{
    switch (hd_ptx_write_cubin(hd_text_string(&program->ptx), 0, &program->cubin, &program->log)) {
    case CUDA_SUCCESS: return NVRTC_SUCCESS;
    case CUDA_ERROR_OUT_OF_MEMORY: return NVRTC_ERROR_OUT_OF_MEMORY;
    default: return NVRTC_ERROR_COMPILATION;
    }
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options)
{
    REQUIRE_PROGRAM(program);
    REQUIRE(option_count == 0 || (option_count > 0 && options));
    for (int i = 0; i < option_count; i++)
        REQUIRE(options[i]);
    if (program->cancel && program->cancel(program->cancel_payload, NULL) == 1)
        return NVRTC_ERROR_CANCELLED;
    hd_text_free(&program->cubin);
    nvrtcResult result = hd_rtc_compile(program, option_count, options);
    if (result == NVRTC_SUCCESS)
        result = make_cubin(program);
    program->compiled = result == NVRTC_SUCCESS;
    return result;
}

#define DEFINE_TEXT(name, field)                                                  \
    nvrtcResult nvrtcGet##name##Size(nvrtcProgram program, size_t *size)          \
    {                                                                             \
        REQUIRE_PROGRAM(program);                                                 \
        REQUIRE(size);                                                            \
        *size = program->field.length + 1;                                        \
        return NVRTC_SUCCESS;                                                     \
    }                                                                             \
    nvrtcResult nvrtcGet##name(nvrtcProgram program, char *text)                  \
    {                                                                             \
        REQUIRE_PROGRAM(program);                                                 \
        REQUIRE(text);                                                            \
        memcpy(text, hd_text_string(&program->field), program->field.length + 1); \
        return NVRTC_SUCCESS;                                                     \
    }
DEFINE_TEXT(ProgramLog, log)
DEFINE_TEXT(PTX, ptx)

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size)
{
    REQUIRE_PROGRAM(program);
    REQUIRE(size);
    *size = program->compiled ? program->cubin.length : 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin)
{
    REQUIRE_PROGRAM(program);
    REQUIRE(cubin);
    if (program->compiled)
        memcpy(cubin, program->cubin.data, program->cubin.length);
    return NVRTC_SUCCESS;
}

typedef struct addition {
    hd_rtc_program *program;
    const char *expression;
} addition;

static void add_name(void *argument)
{
    const addition *a = argument;
    hd_rtc_name name = {.expression = hd_arena_strdup(&a->program->arena, a->expression)};
    HD_PUSH(&a->program->arena, a->program->names, name);
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression)
{
    REQUIRE_PROGRAM(program);
    REQUIRE(expression);
    if (program->compiled)
        return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    bool added = hd_arena_try(&program->arena, add_name, &(addition){program, expression});
    return added ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name)
{
    REQUIRE_PROGRAM(program);
    REQUIRE(expression && name);
    if (!program->compiled)
        return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    for (uint32_t i = 0; i < program->names.count; i++) {
        const hd_rtc_name *known = &program->names.items[i];
        if (known->lowered && strcmp(known->expression, expression) == 0) {
            *name = known->lowered;
            return NVRTC_SUCCESS;
        }
    }
    return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

static nvrtcResult size_of_nothing(nvrtcProgram program, size_t *size)
{
    REQUIRE_PROGRAM(program);
    REQUIRE(size);
    *size = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t *size)
{
    REQUIRE_PROGRAM(program);
    return program->for_lto ? nvrtcGetCUBINSize(program, size) : size_of_nothing(program, size);
}

nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram program, size_t *size)
{
    return size_of_nothing(program, size);
}

nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t *size)
{
    return size_of_nothing(program, size);
}

nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char *ir)
{
    REQUIRE_PROGRAM(program);
    return program->for_lto ? nvrtcGetCUBIN(program, ir) : NVRTC_ERROR_INVALID_PROGRAM;
}

/* The option that asks for this is refused, so no program has it. */
nvrtcResult nvrtcGetOptiXIR(nvrtcProgram program, char *ir)
{
    (void)program, (void)ir;
    return NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program)
{
    REQUIRE_PROGRAM(program);
    return NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED;
}

nvrtcResult nvrtcGetPCHHeapSize(size_t *size)
{
    REQUIRE(size);
    *size = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcSetPCHHeapSize(size_t size)
{
    return size == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_PCH_CREATE;
}
