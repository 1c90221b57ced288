#include "libraries/fft/caller.h"

#include "core/program/module.h"
#include "cuda/entry.h"
#include "util/log.h"

#include <stdio.h>
#include <string.h>

/* It joins the program's own names, so it must be unlike them. */
#define CALLER "heddle_cufft_callback"

enum { THREADS = 128 };

/* The caller's one parameter. */
typedef struct caller_arguments {
    void *data, *info, *function;
    CUdeviceptr packed;
    uint64_t count, has_gaps, has_shared;
    uint64_t lengths[HD_FFT_AXES], strides[HD_FFT_AXES];
} caller_arguments;

static void write_field(hd_text *ptx, const char *into, size_t offset)
{
    hd_text_printf(ptx, "ld.param.u64 %s, [heddle_fft_arguments+%zu];\n", into, offset);
}
#define WRITE_FIELD(into, field) write_field(ptx, into, offsetof(caller_arguments, field))

/* Leaves the thread's element's offset in the program's array in %offset, and its address in the
 * packed one in %element. */
static void write_addressing(hd_text *ptx, size_t size)
{
    WRITE_FIELD("%a", count);
    hd_text_printf(ptx,
                   "mov.u32 %%block, %%ctaid.x; mov.u32 %%thread, %%tid.x;\n"
                   "cvt.u64.u32 %%rest, %%thread; mad.wide.u32 %%rest, %%block, %d, %%rest;\n"
                   "setp.ge.u64 %%p, %%rest, %%a; @%%p ret;\n",
                   THREADS);
    WRITE_FIELD("%a", packed);
    hd_text_printf(ptx, "mad.lo.u64 %%element, %%rest, %zu, %%a;\n", size);
    WRITE_FIELD("%a", has_gaps);
    hd_text_printf(ptx, "mov.u64 %%offset, %%rest; setp.eq.u64 %%p, %%a, 0; @%%p bra FOUND;\n"
                        "mov.u64 %%offset, 0;\n");
    for (size_t axis = HD_FFT_AXES; axis--;) {
        write_field(ptx, "%a", offsetof(caller_arguments, lengths) + axis * sizeof(uint64_t));
        hd_text_printf(ptx, "rem.u64 %%b, %%rest, %%a; div.u64 %%rest, %%rest, %%a;\n");
        write_field(ptx, "%a", offsetof(caller_arguments, strides) + axis * sizeof(uint64_t));
        hd_text_printf(ptx, "mad.lo.u64 %%offset, %%b, %%a, %%offset;\n");
    }
    hd_text_printf(ptx, "FOUND:\n");
}

/* A kernel whose threads each call the function for one element. */
static void write_caller(hd_text *ptx, const char *name, int side, cudaDataType type)
{
    const size_t size = hd_element_bytes(type), part = hd_element_bytes(hd_real_type(type));
    hd_text_printf(ptx,
                   ".extern .shared .align 16 .b8 heddle_fft_shared[];\n"
                   ".entry " CALLER "(.param .align 8 .b8 heddle_fft_arguments[%zu]) {\n"
                   ".reg .pred %%p; .reg .b32 %%block, %%thread; .reg .b%zu %%part;\n"
                   ".reg .b64 %%a, %%b, %%rest, %%offset, %%element;\n"
                   ".param .b64 data, offset, info, shared; .param .align %zu .b8 value[%zu];\n",
                   sizeof(caller_arguments), 8 * part, size, size);
    write_addressing(ptx, size);
    WRITE_FIELD("%a", data);
    WRITE_FIELD("%b", info);
    hd_text_printf(ptx, "st.param.b64 [data], %%a; st.param.b64 [offset], %%offset;\n"
                        "st.param.b64 [info], %%b; cvta.shared.u64 %%b, heddle_fft_shared;\n");
    WRITE_FIELD("%a", has_shared);
    hd_text_printf(ptx, "mul.lo.u64 %%b, %%b, %%a; st.param.b64 [shared], %%b;\n");
    if (name) /* a pointer can lead only to a function whose address the module takes */
        hd_text_printf(ptx, "mov.u64 %%a, %s;\n", name);
    else
        WRITE_FIELD("%a", function);
    for (size_t at = 0; side == HD_FFT_STORE && at < size; at += part)
        hd_text_printf(
            ptx, "ld.global.b%zu %%part, [%%element+%zu]; st.param.b%zu [value+%zu], %%part;\n",
            8 * part, at, 8 * part, at);
#define POINTER ".param .b64 _"
#define VALUE ".param .align %zu .b8 _[%zu]"
    hd_text_printf(ptx,
                   side == HD_FFT_STORE
                       ? "FORM: .callprototype _ (" POINTER ", " POINTER ", " VALUE ", " POINTER
                         ", " POINTER ");\n"
                         "call %%a, (data, offset, value, info, shared), FORM;\n"
                       : "FORM: .callprototype (" VALUE ") _ (" POINTER ", " POINTER ", " POINTER
                         ", " POINTER ");\n"
                         "call (value), %%a, (data, offset, info, shared), FORM;\n",
                   size, size);
    for (size_t at = 0; side == HD_FFT_LOAD && at < size; at += part)
        hd_text_printf(
            ptx, "ld.param.b%zu %%part, [value+%zu]; st.global.b%zu [%%element+%zu], %%part;\n",
            8 * part, at, 8 * part, at);
    hd_text_printf(ptx, "ret;\n}\n");
}

static CUresult extend_owner(hd_fft_callback *callback, const char *caller)
{
    HD_ENTER_CONTEXT(context);
    hd_module *owner = hd_module_of_function(context, hd_address(callback->function)), *extension;
    HD_REQUIRE_OR(owner, CUDA_ERROR_NOT_FOUND);
    HD_TRY(hd_module_extend(owner, caller, &extension));
    callback->module = HD_HANDLE(CUmodule, extension);
    return CUDA_SUCCESS;
}

/* Takes the program over. */
static CUresult find_function(hd_fft_callback *callback, hd_program *program, const char *name)
{
    HD_ENTER();
    hd_context *context;
    hd_module *module;
    CUresult status = hd_context_current(&context);
    if (!status)
        status = hd_module_load(context, program, NULL, &module);
    hd_object_release(&program->object);
    HD_TRY(status);
    callback->image = HD_HANDLE(CUmodule, module);
    const hd_ptx_contents *contents = module->program->contents;
    char mangled[512];
    const size_t length = (size_t)snprintf(mangled, sizeof mangled, "_Z%zu%s", strlen(name), name);
    for (uint32_t i = 0; i < contents->function_count; i++) {
        const char *symbol = contents->functions[i];
        if (strcmp(symbol, name) == 0 || strncmp(symbol, mangled, length) == 0) {
            callback->name = symbol;
            callback->function = hd_pointer(hd_module_symbol(module, symbol)->address);
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult hd_fft_caller_find(hd_fft_callback *callback, hd_bytes image, const char *name)
{
    HD_TRY(hd_library_start());
    hd_text log = {0};
    hd_program *program;
    const CUresult status = hd_program_from_image(
        image.data, image.size, &(hd_ptx_load_options){.architecture = HD_SM_ANY_DEVICE}, &program,
        &log);
    if (log.length && status)
        hd_log(HD_LOG_WARNING, "cannot load a callback: %s", hd_text_string(&log));
    hd_text_free(&log);
    return status ? status : find_function(callback, program, name);
}

CUresult hd_fft_caller_load(hd_fft_callback *callback, int side, cudaDataType type)
{
    HD_TRY(hd_library_start());
    callback->type = type;
    hd_text ptx = {0};
    write_caller(&ptx, callback->name, side, type);
    const CUresult status =
        ptx.failed ? CUDA_ERROR_OUT_OF_MEMORY : extend_owner(callback, hd_text_string(&ptx));
    hd_text_free(&ptx);
    return status ? status : cuModuleGetFunction(&callback->caller, callback->module, CALLER);
}

void hd_fft_caller_unload(const hd_fft_callback *callback)
{
    if (callback->module)
        cuModuleUnload(callback->module);
    if (callback->image)
        cuModuleUnload(callback->image);
}

CUresult hd_fft_caller_launch(const hd_fft_callback *callback, const hd_fft_array *array,
                              void *data, CUdeviceptr packed, CUstream stream)
{
    caller_arguments arguments = {
        data,   callback->info,         callback->function,
        packed, hd_fft_elements(array), .has_shared = callback->shared_bytes > 0};
    hd_fft_array without_gaps = *array;
    hd_fft_pack(&without_gaps);
    arguments.has_gaps = !hd_fft_same_strides(array, &without_gaps);
    memcpy(arguments.lengths, array->lengths, sizeof arguments.lengths);
    memcpy(arguments.strides, array->strides, sizeof arguments.strides);
    const uint64_t blocks = hd_parts_for(arguments.count, THREADS);
    HD_REQUIRE(blocks <= INT32_MAX);
    return cuLaunchKernel(callback->caller, (unsigned)blocks, 1, 1, THREADS, 1, 1,
                          callback->shared_bytes, stream, (void *[]){&arguments}, NULL);
}
