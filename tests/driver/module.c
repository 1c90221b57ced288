/* Modules, libraries and linking. */
#include "tests/driver/support.h"

#include <unistd.h>

static uint32_t use_variables(CUfunction function)
{
    _Atomic uint32_t *word = new_words(1);
    OK(run(function, NULL, ADDRESS(word), 0));
    OK(cuCtxSynchronize());
    return *word;
}

START_TEST(each_module_has_its_own_variables)
{
    session first = start("1");
    CUdeviceptr address;
    size_t size;
    CUfunction function;
    ck_assert_uint_eq(use_variables(kernel_of(first, "use_variables")), 205);
    OK(cuModuleGetGlobal(&address, &size, first.module, "table"));
    ck_assert_uint_eq(size, 12);
    OK(cuMemsetD32(address, 1000, 3));
    FAILS(cuMemsetD32(address, 1000, 4), INVALID_VALUE);
    FAILS(cuMemFree(address), INVALID_VALUE);
    ck_assert_uint_eq(use_variables(kernel_of(first, "use_variables")), 1006);
    FAILS(cuModuleGetGlobal(&address, &size, first.module, "mix"), NOT_FOUND);
    FAILS(cuModuleGetFunction(&function, first.module, "table"), NOT_FOUND);
    ck_assert_uint_eq(use_variables(kernel_of(open_device(0), "use_variables")), 205);
}
END_TEST

START_TEST(variables_start_at_zero_in_reused_memory)
{
    session where = start("1");
    for (int round = 0; round < 2; round++) {
        CUdeviceptr address;
        OK(cuModuleGetGlobal(&address, NULL, where.module, "zeroed"));
        ck_assert_uint_eq(address % 1024, 0);
        ck_assert_uint_eq(read_word(address + 2000000), 0);
        OK(cuMemsetD8(address, 0xFF, 3000000));
        OK(cuModuleUnload(where.module));
        OK(cuModuleLoad(&where.module, kernels_path()));
    }
}
END_TEST

START_TEST(bad_images_are_explained)
{
    start("1");
    int errors = divert(STDERR_FILENO);
    char log[256];
    CUmodule module;
    CUjit_option names[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    FAILS(
        cuModuleLoadDataEx(&module, PTX_HEADER ".entry k() {\nadd.u32 %r1, ;\n}", 2, names, values),
        INVALID_PTX);
    ck_assert_msg(strstr(log, "5"), "%s", log);
    ck_assert_uint_eq((uintptr_t)values[1], strlen(log));
    ck_assert_str_eq(diverted_text(errors), "");
    FAILS(cuModuleLoad(&module, "/nonexistent.ptx"), FILE_NOT_FOUND);
    FAILS(cuModuleLoad(&module, "/dev/zero"), INVALID_IMAGE);
    FAILS(cuModuleLoadData(&module, NULL), INVALID_VALUE);
    OK(cuModuleLoadData(&module, PTX_HEADER ".const .b8 all[65536];"));
    FAILS(cuModuleLoadData(&module, PTX_HEADER ".const .b8 all[65537];"), INVALID_PTX);
    ck_assert_ptr_nonnull(strstr(diverted_text(errors), "65536"));
}
END_TEST

START_TEST(a_kernel_that_cannot_run_fails_alone)
{
    session where = start("1");
    int errors = divert(STDERR_FILENO);
    OK(cuModuleLoadData(&where.module, PTX_HEADER ".extern .func missing();\n"
                                                  ".entry good() { ret; }\n"
                                                  ".entry bad() { call missing; ret; }\n"));
    ck_assert_int_ne(run(kernel_of(where, "bad"), NULL, 0, 0), CUDA_SUCCESS);
    ck_assert_ptr_nonnull(strstr(diverted_text(errors), "missing"));
    OK(run(kernel_of(where, "good"), NULL, 0, 0));
    OK(cuCtxSynchronize());
}
END_TEST

START_TEST(unloading_leaves_queued_work_intact)
{
    session where = start("1");
    CUfunction function = kernel_of(where, "use_variables");
    _Atomic uint32_t *word = new_words(1), *gate = hold(NULL);
    OK(run(function, NULL, ADDRESS(word), 0));
    OK(cuModuleUnload(where.module));
    FAILS(run(function, NULL, ADDRESS(word), 0), INVALID_HANDLE);
    FAILS(cuModuleUnload(where.module), INVALID_HANDLE);
    *gate = 1;
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(*word, 205);
}
END_TEST

START_TEST(a_library_serves_every_context)
{
    session first = start("sm_75,sm_80");
    CUlibrary library;
    CUkernel kernel;
    CUmodule module;
    CUdeviceptr common, counter;
    size_t offset, size;
    OK(cuLibraryLoadFromFile(&library, kernels_path(), NULL, NULL, 0, NULL, NULL, 0));
    OK(cuLibraryGetKernel(&kernel, library, "mix"));
    OK(cuKernelGetParamInfo(kernel, 1, &offset, &size));
    ck_assert(offset == 8 && size == 4);
    FAILS(cuKernelGetParamInfo(kernel, 2, &offset, &size), INVALID_VALUE);
    FAILS(cuLibraryGetKernel(&kernel, library, "absent"), NOT_FOUND);
    OK(cuLibraryGetKernel(&kernel, library, "use_variables"));
    ck_assert_uint_eq(use_variables((CUfunction)kernel), 205);
    session second = open_device(1);
    ck_assert_uint_eq(use_variables((CUfunction)kernel), 205);
    OK(cuCtxDestroy(second.context));
    OK(cuCtxSetCurrent(first.context));
    ck_assert_uint_eq(use_variables((CUfunction)kernel), 206);
    OK(cuLibraryGetGlobal(&counter, NULL, library, "counter"));
    ck_assert_uint_eq(read_word(counter), 7);
    OK(cuLibraryGetManaged(&common, NULL, library, "common"));
    ck_assert_uint_eq(*(uint32_t *)(uintptr_t)common, 10);
    FAILS(cuLibraryGetManaged(&common, NULL, library, "counter"), NOT_FOUND);
    OK(cuLibraryGetModule(&module, library));
    FAILS(cuModuleUnload(module), NOT_PERMITTED);
    OK(cuLibraryUnload(library));
    FAILS(run((CUfunction)kernel, NULL, 0, 0), INVALID_HANDLE);
    FAILS(cuMemsetD8(common, 0, 1), INVALID_VALUE);
}
END_TEST

START_TEST(a_managed_variable_can_live_in_the_host)
{
    static uint32_t shadow;
    start("1");
    CUjit_option names[] = {CU_JIT_GLOBAL_SYMBOL_NAMES, CU_JIT_GLOBAL_SYMBOL_ADDRESSES,
                            CU_JIT_GLOBAL_SYMBOL_COUNT};
    void *values[] = {(void *)(const char *[]){"common"}, (void *[]){&shadow}, (void *)1};
    CUlibrary library;
    CUkernel kernel;
    OK(cuLibraryLoadFromFile(&library, kernels_path(), names, values, 3, NULL, NULL, 0));
    ck_assert_uint_eq(shadow, 7);
    OK(cuLibraryGetKernel(&kernel, library, "use_variables"));
    use_variables((CUfunction)kernel);
    ck_assert_uint_eq(shadow, 8);
}
END_TEST

START_TEST(inputs_are_linked)
{
    static char caller[] =
        PTX_HEADER ".extern .func (.param .b32 r) answer();\n"
                   ".visible .global .u32 value = 42;\n"
                   ".visible .entry ask(.param .u64 word) {\n"
                   ".reg .b32 %r; .reg .b64 %a; .param .b32 r;\n"
                   "call (r), answer; ld.param.b32 %r, [r]; ld.param.u64 %a, [word];\n"
                   "st.global.u32 [%a], %r; ret; }\n";
    static char callee[] = PTX_HEADER ".extern .global .u32 value;\n.global .u64 pointer = value;\n"
                                      ".visible .func (.param .b32 r) answer() {\n"
                                      ".reg .b32 %r; .reg .b64 %a; ld.global.u64 %a, [pointer];\n"
                                      "ld.global.u32 %r, [%a]; st.param.b32 [r], %r; ret; }\n";
    static char broken[] = PTX_HEADER ".entry (";
    session where = start("1");
    int errors = divert(STDERR_FILENO), registers;
    CUlinkState linker;
    void *image, *values[] = {(void *)5};
    OK(cuLinkCreate(1, (CUjit_option[]){CU_JIT_MAX_REGISTERS}, values, &linker));
    OK(cuLinkAddData(linker, CU_JIT_INPUT_PTX, caller, sizeof caller, "caller", 0, NULL, NULL));
    OK(cuLinkAddData(linker, CU_JIT_INPUT_PTX, callee, strlen(callee), "callee", 0, NULL, NULL));
    FAILS(
        cuLinkAddData(linker, CU_JIT_INPUT_PTX, broken, sizeof broken, "broken.ptx", 0, NULL, NULL),
        INVALID_PTX);
    ck_assert_ptr_nonnull(strstr(diverted_text(errors), "broken.ptx"));
    FAILS(cuLinkAddFile(linker, CU_JIT_INPUT_PTX, "/nonexistent.ptx", 0, NULL, NULL),
          FILE_NOT_FOUND);
    OK(cuLinkAddFile(linker, CU_JIT_INPUT_LIBRARY, "/nonexistent/libcudadevrt.a", 0, NULL, NULL));
    OK(cuLinkComplete(linker, &image, NULL));
    OK(cuModuleLoadData(&where.module, image));
    OK(cuLinkDestroy(linker));
    FAILS(cuLinkDestroy(linker), INVALID_HANDLE);
    ck_assert_uint_eq(use_variables(kernel_of(where, "ask")), 42);
    OK(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel_of(where, "ask")));
    ck_assert_int_eq(registers, 5);
}
END_TEST

#define LACKING(body)                                                                        \
    PTX_HEADER ".extern .func absent();\n.extern .entry absent_kernel();\n"                  \
               ".extern .global .u32 absent_word;\n.extern .func __cxa_pure_virtual();\n"    \
               ".extern .func (.param .b64 r) malloc(.param .b64 size);\n"                   \
               ".visible .global .u64 sound[2] = {malloc, __cxa_pure_virtual};\n"            \
               ".visible .entry good() { .reg .b64 a; ld.global.u64 a, [sound]; mov.u64 a, " \
               "malloc; }\n" body

#define BAD(body) ".visible .entry bad() { .reg .b64 a; .reg .b32 r;\n" body " }\n"

static const struct {
    const char *text, *variable;
} unresolved[] = {
    {LACKING(BAD("call absent;")), NULL},
    {LACKING(BAD("mov.u64 a, absent;")), NULL},
    {LACKING(BAD("mov.u64 a, absent_kernel;")), NULL},
    {LACKING(BAD("ld.global.u32 r, [absent_word];")), NULL},
    {LACKING(BAD("cvta.global.u64 a, absent_word;")), NULL},
    {LACKING(".func f() { .reg .b64 a; mov.u64 a, absent; }\n" BAD("call f;")), NULL},
    {LACKING(".const .u64 p = absent;\n" BAD("ld.const.u64 a, [p];")), "p"},
    {LACKING(".global .u64 p = absent_kernel;\n" BAD("ld.global.u64 a, [p];")), "p"},
    {LACKING(".global .u64 p = absent;\n.global .u64 q = p;\n" BAD("mov.u64 a, q;")), "q"},
};

static CUresult link_alone(const char *text, char *log, size_t log_size)
{
    CUlinkState linker;
    void *image, *values[] = {log, (void *)log_size};
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    OK(cuLinkCreate(HD_COUNT(options), options, values, &linker));
    OK(cuLinkAddData(linker, CU_JIT_INPUT_PTX, (void *)text, strlen(text), NULL, 0, NULL, NULL));
    CUresult status = cuLinkComplete(linker, &image, NULL);
    OK(cuLinkDestroy(linker));
    return status;
}

START_TEST(an_unresolved_name_is_an_error_wherever_it_is_used)
{
    session where = start("1");
    char log[256];
    CUdeviceptr address;
    for (size_t i = 0; i < HD_COUNT(unresolved); i++) {
        int errors = divert(STDERR_FILENO);
        OK(cuModuleLoadData(&where.module, unresolved[i].text));
        FAILS(run(kernel_of(where, "bad"), NULL, 0, 0), INVALID_PTX);
        ck_assert_ptr_nonnull(strstr(diverted_text(errors), "absent"));
        if (unresolved[i].variable)
            FAILS(cuModuleGetGlobal(&address, NULL, where.module, unresolved[i].variable),
                  INVALID_PTX);
        FAILS(cuModuleGetGlobal(&address, NULL, where.module, "absent_word"), NOT_FOUND);
        FAILS(cuModuleGetFunction(&(CUfunction){0}, where.module, "absent_kernel"), NOT_FOUND);
        OK(cuModuleGetGlobal(&address, NULL, where.module, "sound"));
        OK(run(kernel_of(where, "good"), NULL, 0, 0));
        OK(cuCtxSynchronize());
        FAILS(link_alone(unresolved[i].text, log, sizeof log), INVALID_PTX);
        ck_assert_ptr_nonnull(strstr(log, "absent"));
    }
    FAILS(cuModuleLoadData(&where.module, LACKING(".global .attribute(.managed) .u64 p = absent;")),
          INVALID_PTX);
    /* A name that only dead code uses, or a gap in Heddle's device runtime, stops no other kernel.
     */
    OK(link_alone(LACKING(".visible .func f() { call absent; }"), log, sizeof log));
    OK(link_alone(LACKING(".extern .func cudaNovelty();\n" BAD("call cudaNovelty;")), log,
                  sizeof log));
}
END_TEST

void add_module_tests(Suite *suite)
{
    ADD_TESTS(suite, "module", each_module_has_its_own_variables,
              variables_start_at_zero_in_reused_memory, bad_images_are_explained,
              a_kernel_that_cannot_run_fails_alone, unloading_leaves_queued_work_intact,
              a_library_serves_every_context, a_managed_variable_can_live_in_the_host,
              inputs_are_linked, an_unresolved_name_is_an_error_wherever_it_is_used);
}
