/* Fatbins and linking. */
#include "image/elf.h"
#include "ptx/ptx.h"
#include "tests/harness/suite.h"
#include "tests/ptx/device.h"
#include "tests/ptx/fatbin_writer.h"
#include "util/alloc.h"

#include <string.h>

#define HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"
/* A kernel whose body leaves its answer in `r`. */
#define KERNEL(body)                                                                \
    ".visible .entry k(.param .u64 out) { .reg .b32 r, s; .reg .b64 a;\n" body "\n" \
    "ld.param.u64 a, [out]; st.global.b32 [a], r; }\n"

static const char answer[] = HEADER KERNEL("mov.b32 r, 42;");

static uint32_t run(const void *image)
{
    CUfunction kernel;
    MUST(cuModuleGetFunction(&kernel, load_module(image), "k"));
    uint32_t *result = allocate_managed(sizeof *result);
    MUST(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&result}, NULL));
    MUST(cuCtxSynchronize());
    return *result;
}

static void check_refusal(const void *image, size_t size, CUresult status, const char *message)
{
    hd_text ptx = {0}, log = {0};
    ck_assert_int_eq(hd_ptx_extract(image, size, 80, &ptx, &log), status);
    ck_assert_msg(strstr(hd_text_string(&log), message), "the log says: %s", hd_text_string(&log));
    hd_text_free(&ptx);
    hd_text_free(&log);
}

START_TEST(every_container_gives_the_same_result)
{
    open_device(_i);
    ck_assert_uint_eq(run(answer), 42);
    ck_assert_uint_eq(run(&(fatbin_wrapper){WRAPPER_MAGIC, 1, answer, NULL}), 42);
    for (packing how = RAW; how < PACKING_COUNT; how++) {
        hd_text fatbin = {0};
        add_entry(&fatbin, MACHINE_CODE_ENTRY, 80, RAW, "\177ELF");
        add_entry(&fatbin, PTX_ENTRY, 75, how, answer);
        ck_assert_uint_eq(run(fatbin.data), 42);
        ck_assert_uint_eq(run(&(fatbin_wrapper){WRAPPER_MAGIC, 1, fatbin.data, NULL}), 42);
        hd_text_free(&fatbin);
    }
}
END_TEST

START_TEST(a_cubin_survives_what_clients_do_to_it)
{
    open_device(0);
    hd_text cubin = {0}, ptx = {0};
    MUST(hd_ptx_write_cubin(answer, 0, &cubin, NULL));
    ck_assert_mem_eq(cubin.data, "\177ELF", 4);
    ck_assert_uint_eq(run(cubin.data), 42);

    const hd_bytes shortened = {(const uint8_t *)cubin.data, cubin.length - 1};
    const hd_bytes code = hd_elf_section(shortened, ".nv_fatbin");
    MUST(hd_ptx_extract(shortened.data, shortened.size, 80, &ptx, NULL));
    ck_assert_str_eq(ptx.data, answer);
    ck_assert_uint_eq(run(code.data), 42);
    for (size_t size = 16; size < (size_t)(code.data - shortened.data) + code.size; size++)
        check_refusal(cubin.data, size, CUDA_ERROR_INVALID_IMAGE, "cut short");
    hd_text_free(&cubin);
    hd_text_free(&ptx);

    MUST(hd_ptx_write_cubin(".version 8.0\n.target sm_90a\n", 0, &cubin, NULL));
    check_refusal(cubin.data, SIZE_MAX, CUDA_ERROR_NO_BINARY_FOR_GPU, "needs sm_90a");
    hd_text_free(&cubin);
    MUST(hd_ptx_write_cubin(".version 8.0\n.target sm_90a\n" HD_PTX_STAND_IN_MARK "80\n", 0, &cubin,
                            NULL));
    MUST(hd_ptx_extract(cubin.data, SIZE_MAX, 86, &ptx, NULL));
    hd_text_free(&cubin);
    hd_text_free(&ptx);
}
END_TEST

START_TEST(each_part_keeps_its_own_limit_on_registers)
{
    static const struct {
        const char *name, *options;
        uint32_t limit;
    } units[] = {{"a", "-O3 -maxrregcount=40  -maxrregcount=32 ", 32},
                 {"b", "-O3", 0},
                 {"c", "--maxrregcount 48", 48}};
    hd_text fatbins[HD_COUNT(units)] = {{0}}, ptx = {0};
    const void *parts[HD_COUNT(units) + 1] = {0};
    for (size_t i = 0; i < HD_COUNT(units); i++) {
        hd_text text = {0};
        hd_text_printf(&text, HEADER ".visible .entry %s() { ret; }\n", units[i].name);
        add_entry_with_options(&fatbins[i], text.data, units[i].options);
        parts[i] = fatbins[i].data;
        hd_text_free(&text);
    }
    hd_ptx_module *module;
    MUST(
        hd_ptx_extract(&(fatbin_wrapper){WRAPPER_MAGIC, 2, NULL, parts}, SIZE_MAX, 80, &ptx, NULL));
    MUST(hd_ptx_parse(ptx.data, ptx.length, &module, NULL));
    for (size_t i = 0; i < HD_COUNT(units); i++) {
        ck_assert_uint_eq(hd_ptx_find_kernel(module, units[i].name)->max_registers, units[i].limit);
        hd_text_free(&fatbins[i]);
    }
    hd_ptx_free(module);
    hd_text_free(&ptx);
}
END_TEST

START_TEST(damaged_images_are_refused)
{
    hd_text fatbin = {0};
    add_entry(&fatbin, PTX_ENTRY, 75, (packing)_i, answer);
    for (size_t size = 4; size < fatbin.length; size++)
        check_refusal(fatbin.data, size, CUDA_ERROR_INVALID_IMAGE, "cut short");
    fatbin.data[FIRST_FULL_SIZE_AT]--;
    check_refusal(fatbin.data, fatbin.length, CUDA_ERROR_INVALID_IMAGE, "does not decompress");
    fatbin.data[FIRST_FULL_SIZE_AT + 4] = 1;
    check_refusal(fatbin.data, fatbin.length, CUDA_ERROR_INVALID_PTX, "limit of 536870912 bytes");
    check_refusal("\1\2\3\4\5", SIZE_MAX, CUDA_ERROR_INVALID_IMAGE, "neither PTX nor a fatbin");
    check_refusal(&(fatbin_wrapper){WRAPPER_MAGIC, 1, answer, NULL}, sizeof(fatbin_wrapper),
                  CUDA_ERROR_INVALID_IMAGE, "cannot come from a file");
    hd_text_free(&fatbin);
}
END_TEST

#define FUNCTION(linkage, name, body) linkage " .func (.reg .b32 r) " name " { " body " }\n"

static const struct {
    const char *first, *second;
    uint32_t result;
} links[] = {
    {HEADER ".extern .func (.reg .b32 r) f;\n.extern .global .u32 v;\n" KERNEL(
         "call (r), f; ld.global.u32 s, [v]; add.u32 r, r, s;"),
     HEADER ".visible .global .u32 v = 30;\n" FUNCTION(".visible", "f", "mov.b32 r, 4;"), 34},
    /* Private names stay apart, even one that is spelled as an opcode. */
    {HEADER ".global .u32 ret = 1;\n.extern .func (.reg .b32 r) f;\n" FUNCTION(
         "", "g", "ld.global.u32 r, [ret]; ret;")
         KERNEL("call (r), f; call (s), g; add.u32 r, r, s;"),
     HEADER ".global .u32 ret = 20;\n" FUNCTION("", "g", "ld.global.u32 r, [ret]; ret;")
         FUNCTION(".visible", "f", "call (r), g;"),
     21},
    /* A private name yields to a public one that comes later. */
    {HEADER ".global .u32 v = 1;\n" KERNEL("ld.global.u32 r, [v];"),
     HEADER ".visible .global .u32 v = 2;\n", 1},
    {HEADER ".weak .global .u32 v = 1;\n" FUNCTION(".weak", "f", "ld.global.u32 r, [v];")
         KERNEL("call (r), f;"),
     HEADER ".visible .global .u32 v = 5;\n" FUNCTION(".visible", "f",
                                                      "ld.global.u32 r, [v]; shl.b32 r, r, 1;"),
     10},
    {HEADER ".weak .global .u32 v = 7;\n" KERNEL("ld.global.u32 r, [v];"),
     HEADER ".weak .global .u32 v = 8;\n", 7},
    {HEADER ".common .global .u32 v[1];\n" KERNEL("ld.global.u32 r, [v+4];"),
     HEADER ".common .global .u32 v[2] = {0, 6};\n", 6},
    {HEADER ".extern .global .u32 v;\n.global .u64 p = v;\n.file 1 \"a.cu\"\n" KERNEL(
         ".loc 1 2 3\nld.global.u64 a, [p]; ld.global.u32 r, [a];"),
     "\xEF\xBB\xBF" HEADER ".file 1 \"b.cu\"\n.visible .global .u32 v = 9; // no newline", 9},
};

START_TEST(a_weak_name_does_not_stand_in_for_a_part_without_ptx)
{
    static const char *const users[] = {
        HEADER FUNCTION(".weak", "f", "mov.b32 r, 1;") KERNEL("call (r), f;"),
        HEADER ".weak .global .u32 v = 1;\n" KERNEL("ld.global.u32 r, [v];"),
        HEADER ".common .global .u32 v;\n" KERNEL("ld.global.u32 r, [v];")};
    open_device(INTERPRETER);
    hd_text later = {0}, user = {0}, bystander = {0};
    add_entry(&later, PTX_ENTRY, 121, ZSTD,
              HEADER FUNCTION(".visible", "f", "novelty;")
                  FUNCTION(".weak", "g", "") ".visible .global .align 4 .u32 v = 2;");
    add_entry(&user, PTX_ENTRY, 75, RAW, users[_i]);
    const void *parts[] = {user.data, later.data, NULL};
    fatbin_wrapper wrapper = {WRAPPER_MAGIC, 2, later.data, parts};
    CUfunction kernel;
    MUST(cuModuleGetFunction(&kernel, load_module(&wrapper), "k"));
    ck_assert_int_eq(cuFuncLoad(kernel), CUDA_ERROR_INVALID_PTX);

    CUlinkState linker;
    void *image;
    MUST(cuLinkCreate(0, NULL, NULL, &linker));
    MUST(
        cuLinkAddData(linker, CU_JIT_INPUT_FATBINARY, user.data, user.length, NULL, 0, NULL, NULL));
    MUST(
        cuLinkAddData(linker, CU_JIT_INPUT_LIBRARY, later.data, later.length, NULL, 0, NULL, NULL));
    MUST(cuLinkComplete(linker, &image, NULL));
    MUST(cuModuleGetFunction(&kernel, load_module(image), "k"));
    ck_assert_int_eq(cuFuncLoad(kernel), CUDA_ERROR_INVALID_PTX);
    MUST(cuLinkDestroy(linker));

    add_entry(&bystander, PTX_ENTRY, 75, RAW,
              HEADER FUNCTION(".weak", "g", "mov.b32 r, 3;") KERNEL("call (r), g;"));
    parts[0] = bystander.data;
    ck_assert_uint_eq(run(&wrapper), 3);
    hd_text_free(&later);
    hd_text_free(&user);
    hd_text_free(&bystander);
}
END_TEST

START_TEST(linking_resolves_names)
{
    open_device(INTERPRETER);
    hd_text first = {0}, second = {0}, later = {0};
    add_entry(&first, PTX_ENTRY, 75, ZSTD, links[_i].first);
    add_entry(&second, PTX_ENTRY, 75, RAW, links[_i].second);
    add_entry(&later, PTX_ENTRY, 121, RAW, "as NVIDIA's device runtime has");
    const void *parts[] = {first.data, later.data, second.data, NULL};
    ck_assert_uint_eq(run(&(fatbin_wrapper){WRAPPER_MAGIC, 2, later.data, parts}),
                      links[_i].result);
    hd_text_free(&first);
    hd_text_free(&second);
    hd_text_free(&later);
}
END_TEST

START_TEST(linking_names_the_input_at_fault)
{
    static const char *const cases[][3] = {
        {answer, answer, "input 2, line 4: error: k is already defined"},
        {answer, HEADER ".visible .global .u32 k;", "input 2, line 4: error: k is something else"},
        {answer, ".version 1.4 .target sm_10, map_f64_to_f32 .global .f64 x;",
         "input 2, line 1: error: Heddle does not support map_f64_to_f32"},
        {HEADER "nonsense", answer, "input 1, line 4: error: expected"},
    };
    for (size_t i = 0; i < HD_COUNT(cases); i++) {
        hd_text ptx = {0}, log = {0};
        ck_assert_int_eq(hd_ptx_link(cases[i], 2, &ptx, &log), CUDA_ERROR_INVALID_PTX);
        ck_assert_msg(strstr(log.data, cases[i][2]), "the log says: %s", log.data);
        hd_text_free(&ptx);
        hd_text_free(&log);
    }
}
END_TEST

START_TEST(a_compressed_index_survives_each_failed_allocation)
{
    hd_text fatbin = {0};
    add_entry(&fatbin, PTX_ENTRY, 75, LZ4, answer);
    const hd_ptx_load_options options = {.architecture = 80, .lazily = true};
    bool failed = true;
    for (int64_t count = 0; failed; count++) {
        hd_ptx_module *module = NULL;
        hd_text text = {0};
        uint32_t registers;
        hd_inject_failure(count, true);
        heddle_status status = hd_ptx_load(fatbin.data, fatbin.length, &options, &module, NULL);
        if (!status) {
            hd_ptx_copy_text(module);
            status = hd_ptx_estimate_registers(module, hd_ptx_find_kernel(module, "k"), &registers,
                                               NULL);
        }
        if (!status)
            status = hd_ptx_append_text(module, &text, NULL);
        failed = hd_injected_failure_happened();
        hd_inject_failure(-1, false);
        ck_assert_int_eq(status, failed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS);
        ck_assert(failed || (hd_ptx_is_index(module) && !strcmp(text.data, answer)));
        hd_text_free(&text);
        hd_ptx_free(module);
    }
    hd_text_free(&fatbin);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("images");
    TCase *fatbins = hd_test_case(suite, "fatbins"), *linking = hd_test_case(suite, "linking");
    tcase_add_loop_test(fatbins, every_container_gives_the_same_result, 0, ENGINE_COUNT);
    tcase_add_test(fatbins, a_cubin_survives_what_clients_do_to_it);
    tcase_add_test(fatbins, each_part_keeps_its_own_limit_on_registers);
    tcase_add_test(fatbins, a_compressed_index_survives_each_failed_allocation);
    tcase_add_loop_test(fatbins, damaged_images_are_refused, LZ4, PACKING_COUNT);
    tcase_add_loop_test(linking, linking_resolves_names, 0, HD_COUNT(links));
    tcase_add_loop_test(linking, a_weak_name_does_not_stand_in_for_a_part_without_ptx, 0, 3);
    tcase_add_test(linking, linking_names_the_input_at_fault);
    return suite;
}
