/* libnvJitLink. */
#include "ptx/ptx.h"
#include "tests/harness/suite.h"
#include "tests/ptx/device.h"
#include "tests/ptx/fatbin_writer.h"
#include "util/system.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <nvJitLink.h>
#include <stdio.h>
#include <string.h>

#define HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"
#define LINKS(call) ck_assert_int_eq(call, NVJITLINK_SUCCESS)

static const char caller[] =
    HEADER ".extern .func (.reg .f32 r) get();\n"
           ".visible .entry k(.param .u64 out) { .reg .f32 x; .reg .b64 a; call (x), get;\n"
           "ld.param.u64 a, [out]; st.global.f32 [a], x; }\n";
/* (1 + 2^-12)^2 - (1 + 2^-11), which is 2^-24 if it is fused, and otherwise 0. */
static const char callee[] =
    HEADER ".visible .func (.reg .f32 r) get() { .reg .f32 x, y; mov.f32 x, 0f3F800800;\n"
           "mul.f32 y, x, x; add.f32 r, y, 0fBF801000; }\n";
static const float fused = 0x1p-24F;

static nvJitLinkHandle start(const char *option)
{
    nvJitLinkHandle link;
    LINKS(nvJitLinkCreate(&link, 2, (const char *[]){"-arch=sm_80", option}));
    LINKS(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, caller, sizeof caller, "caller.ptx"));
    return link;
}

/* These two destroy the link. */
static CUfunction finish(nvJitLinkHandle link)
{
    size_t size;
    LINKS(nvJitLinkComplete(link));
    LINKS(nvJitLinkGetErrorLogSize(link, &size));
    ck_assert_uint_eq(size, 0);
    LINKS(nvJitLinkGetLinkedCubinSize(link, &size));
    char *cubin = malloc(size);
    LINKS(nvJitLinkGetLinkedCubin(link, cubin));
    LINKS(nvJitLinkDestroy(&link));
    ck_assert_mem_eq(cubin, ELFMAG, SELFMAG);
    CUfunction kernel;
    MUST(cuModuleGetFunction(&kernel, load_module(cubin), "k"));
    free(cubin);
    return kernel;
}

static void check_error_log(nvJitLinkHandle link, const char *message)
{
    size_t size;
    char log[1024];
    LINKS(nvJitLinkGetErrorLogSize(link, &size));
    ck_assert(size && size <= sizeof log);
    LINKS(nvJitLinkGetErrorLog(link, log));
    ck_assert_msg(strlen(log) == size - 1 && strstr(log, message), "the log says: %s", log);
    LINKS(nvJitLinkDestroy(&link));
}

static float run(CUfunction kernel)
{
    float *result = allocate_managed(sizeof *result);
    *result = -1;
    MUST(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&result}, NULL));
    MUST(cuCtxSynchronize());
    return *result;
}

static hd_text callee_as(nvJitLinkInputType type)
{
    static const Elf64_Ehdr object = {.e_ident = ELFMAG "\2\1\1", .e_machine = EM_S390};
    hd_text input = {0}, fatbin = {0};
    add_entry(&fatbin, PTX_ENTRY, 75, LZ4, callee);
    if (type == NVJITLINK_INPUT_LIBRARY)
        hd_text_puts(&input, "!<arch>\n");
    if (type == NVJITLINK_INPUT_OBJECT)
        hd_text_append(&input, &object, sizeof object);
    if (type == NVJITLINK_INPUT_PTX)
        hd_text_puts(&input, callee);
    else if (type == NVJITLINK_INPUT_CUBIN)
        MUST(hd_ptx_write_cubin(callee, 0, &input, NULL));
    else
        hd_text_append(&input, fatbin.data, fatbin.length);
    hd_text_free(&fatbin);
    return input;
}

START_TEST(every_type_of_input_links)
{
    static const nvJitLinkInputType types[] = {NVJITLINK_INPUT_PTX, NVJITLINK_INPUT_CUBIN,
                                               NVJITLINK_INPUT_FATBIN, NVJITLINK_INPUT_OBJECT,
                                               NVJITLINK_INPUT_LIBRARY};
    open_device(0);
    for (size_t i = 0; i < HD_COUNT(types); i++) {
        hd_text input = callee_as(types[i]);
        nvJitLinkHandle named = start("-O3"), guessed = start("-lto"), wrong = start("-g");
        LINKS(nvJitLinkAddData(named, types[i], input.data, input.length, NULL));
        LINKS(nvJitLinkAddData(guessed, NVJITLINK_INPUT_ANY, input.data, input.length, NULL));
        ck_assert_int_eq(nvJitLinkAddData(wrong, types[(i + 1) % HD_COUNT(types)], input.data,
                                          input.length, "mistaken"),
                         NVJITLINK_ERROR_INCORRECT_INPUT_TYPE);
        hd_text_free(&input);
        ck_assert(run(finish(named)) == fused);
        ck_assert(run(finish(guessed)) == fused);
        check_error_log(wrong, "in mistaken");
    }
}
END_TEST

START_TEST(options_reach_the_kernels)
{
    open_device(0);
    nvJitLinkHandle link = start("-Xptxas=--fmad=false");
    LINKS(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, callee, sizeof callee, NULL));
    ck_assert(run(finish(link)) == 0);

    char ptx[2048];
    size_t size;
    LINKS(nvJitLinkCreate(
        &link, 4, (const char *[]){"-arch=compute_90", "-lto", "-ptx", "-maxrregcount=40"}));
    LINKS(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, caller, sizeof caller, NULL));
    LINKS(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, callee, sizeof callee, NULL));
    ck_assert_int_eq(nvJitLinkGetLinkedPtxSize(link, &size), NVJITLINK_ERROR_INVALID_INPUT);
    LINKS(nvJitLinkComplete(link));
    LINKS(nvJitLinkGetLinkedPtxSize(link, &size));
    ck_assert_uint_le(size, sizeof ptx);
    LINKS(nvJitLinkGetLinkedPtx(link, ptx));
    ck_assert(strlen(ptx) == size - 1 && strstr(ptx, ".maxnreg 40"));
    LINKS(nvJitLinkDestroy(&link));
}
END_TEST

START_TEST(bad_options_are_named)
{
    static const struct {
        const char *options[2];
        nvJitLinkResult result;
        const char *message;
    } cases[] = {
        {{"-g", "-lto"}, NVJITLINK_ERROR_MISSING_ARCH, "-arch=sm_NN"},
        {{"-arch=sm_80", "-novel"}, NVJITLINK_ERROR_UNRECOGNIZED_OPTION, "-novel"},
        {{"-arch=gfx90a", "-g"}, NVJITLINK_ERROR_UNRECOGNIZED_OPTION, "gfx90a"},
        {{"-arch=sm_80", "-maxrregcount=few"}, NVJITLINK_ERROR_UNRECOGNIZED_OPTION, "'few'"},
        {{"-arch=sm_80", "-ptx"}, NVJITLINK_ERROR_INCOMPATIBLE_OPTIONS, "-lto"},
        {{"-arch=compute_80", "-g"}, NVJITLINK_ERROR_INCOMPATIBLE_OPTIONS, "-ptx"}};
    for (size_t i = 0; i < HD_COUNT(cases); i++) {
        nvJitLinkHandle link;
        ck_assert_int_eq(nvJitLinkCreate(&link, 2, (const char **)cases[i].options),
                         cases[i].result);
        ck_assert_int_eq(nvJitLinkComplete(link), NVJITLINK_ERROR_INVALID_INPUT);
        check_error_log(link, cases[i].message);
    }
    ck_assert_int_eq(nvJitLinkCreate(NULL, 0, NULL), NVJITLINK_ERROR_NULL_INPUT);
}
END_TEST

static void check_refusal(nvJitLinkInputType type, const char *data, size_t size,
                          nvJitLinkResult result, const char *message)
{
    nvJitLinkHandle link = start("-lto");
    ck_assert_int_eq(nvJitLinkAddData(link, type, data, size, NULL), result);
    check_error_log(link, message);
}

START_TEST(bad_inputs_are_named)
{
    static const char lto_ir[] = "\xED\x43\x4E\x7F", bad[] = HEADER "nonsense",
                      newer[] = ".version 8.0\n.target sm_90\n";
    check_refusal(NVJITLINK_INPUT_LTOIR, "BC", 2, NVJITLINK_ERROR_INVALID_INPUT, "LTO IR");
    check_refusal(NVJITLINK_INPUT_ANY, lto_ir, 4, NVJITLINK_ERROR_INVALID_INPUT, "LTO IR");
    check_refusal(NVJITLINK_INPUT_ANY, "\1\2", 2, NVJITLINK_ERROR_UNRECOGNIZED_INPUT, "not PTX");
    check_refusal(NVJITLINK_INPUT_PTX, bad, sizeof bad, NVJITLINK_ERROR_PTX_COMPILE, "line 4");
    check_refusal(NVJITLINK_INPUT_PTX, newer, sizeof newer, NVJITLINK_ERROR_PTX_COMPILE, "sm_90");
    hd_text fatbin = {0};
    add_entry(&fatbin, MACHINE_CODE_ENTRY, 80, RAW, ELFMAG);
    check_refusal(NVJITLINK_INPUT_FATBIN, fatbin.data, fatbin.length, NVJITLINK_ERROR_INVALID_INPUT,
                  "machine code");
    add_entry(&fatbin, LTO_IR_ENTRY, 80, RAW, lto_ir);
    check_refusal(NVJITLINK_INPUT_FATBIN, fatbin.data, fatbin.length, NVJITLINK_ERROR_INVALID_INPUT,
                  "LTO IR");
    hd_text_free(&fatbin);

    size_t size;
    nvJitLinkHandle link = start("-g");
    ck_assert_int_eq(nvJitLinkComplete(link), NVJITLINK_ERROR_INTERNAL);
    ck_assert_int_eq(nvJitLinkGetLinkedCubinSize(link, &size), NVJITLINK_ERROR_INVALID_INPUT);
    check_error_log(link, "get is not defined");
    link = start("-g");
    ck_assert_int_eq(nvJitLinkAddFile(link, NVJITLINK_INPUT_ANY, "/"),
                     NVJITLINK_ERROR_INVALID_INPUT);
    check_error_log(link, "cannot read /");
}
END_TEST

/* NVIDIA's cuSPARSE, for one, cannot be loaded without these. */
START_TEST(each_release_has_its_versioned_names)
{
    const unsigned int major = (unsigned int)_i;
    char soname[32], path[PATH_MAX], name[64];
    snprintf(soname, sizeof soname, "libnvJitLink.so.%u", major);
    snprintf(path, sizeof path, "%s/lib/heddle/%s", hd_install_prefix(), soname);
    void *library = dlopen(path, RTLD_NOW);
    ck_assert_ptr_nonnull(library);
    for (int minor = 0; minor <= 9; minor++) {
        snprintf(name, sizeof name, "__nvJitLinkGetLinkedCubinSize_%u_%d", major, minor);
        ck_assert_ptr_nonnull(dlvsym(library, name, soname));
        ck_assert_ptr_eq(dlsym(library, name), dlsym(library, "nvJitLinkGetLinkedCubinSize"));
    }
    nvJitLinkResult (*get_version)(unsigned int *, unsigned int *);
    *(void **)&get_version = dlvsym(library, "nvJitLinkVersion", soname);
    unsigned int reported[2];
    LINKS(get_version(&reported[0], &reported[1]));
    ck_assert_uint_eq(reported[0], major);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("jit_link");
    TCase *links = hd_test_case(suite, "links");
    tcase_add_test(links, every_type_of_input_links);
    tcase_add_test(links, options_reach_the_kernels);
    tcase_add_test(links, bad_options_are_named);
    tcase_add_test(links, bad_inputs_are_named);
    tcase_add_loop_test(links, each_release_has_its_versioned_names, 12, 14);
    return suite;
}
