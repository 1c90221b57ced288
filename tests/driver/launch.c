/* Launches: every limit at its value and one past, arguments, attributes and occupancy. */
#include "tests/driver/support.h"

#include "util/text.h"

#include <unistd.h>

static CUresult launch_block(CUfunction function, unsigned int x, unsigned int y, unsigned int z)
{
    return cuLaunchKernel(function, 1, 1, 1, x, y, z, 0, NULL, NULL, NULL);
}

static CUresult launch_grid(CUfunction function, unsigned int x, unsigned int y, unsigned int z)
{
    return cuLaunchKernel(function, x, y, z, 1, 1, 1, 0, NULL, NULL, NULL);
}

static int attribute(CUfunction function, CUfunction_attribute which)
{
    int value;
    OK(cuFuncGetAttribute(&value, which, function));
    return value;
}

START_TEST(block_limits)
{
    session where = start("sm_80");
    CUfunction empty = kernel_of(where, "empty");
    OK(launch_block(empty, 1024, 1, 1));
    OK(launch_block(empty, 1, 1024, 1));
    OK(launch_block(empty, 4, 4, 64));
    FAILS(launch_block(empty, 1025, 1, 1), INVALID_VALUE);
    FAILS(launch_block(empty, 1, 1025, 1), INVALID_VALUE);
    FAILS(launch_block(empty, 1, 1, 65), INVALID_VALUE);
    FAILS(launch_block(empty, 25, 41, 1), INVALID_VALUE);
    FAILS(launch_block(empty, 1, 0, 1), INVALID_VALUE);
    OK(launch_block(kernel_of(where, "bounded"), 2, 64, 1));
    FAILS(launch_block(kernel_of(where, "bounded"), 129, 1, 1), INVALID_VALUE);
    FAILS(launch_block(kernel_of(where, "widest"), 1024, 2, 1), INVALID_VALUE);
    OK(launch_block(kernel_of(where, "exact"), 32, 2, 1));
    FAILS(launch_block(kernel_of(where, "exact"), 64, 1, 1), INVALID_VALUE);
    OK(cuCtxSynchronize());
}
END_TEST

START_TEST(grid_limits)
{
    session where = start("sm_80");
    CUfunction empty = kernel_of(where, "empty");
    OK(launch_grid(empty, 1, 65535, 1));
    OK(launch_grid(empty, 1, 1, 65535));
    FAILS(launch_grid(empty, 0x80000000u, 1, 1), INVALID_VALUE);
    FAILS(launch_grid(empty, 1, 65536, 1), INVALID_VALUE);
    FAILS(launch_grid(empty, 1, 1, 65536), INVALID_VALUE);
    FAILS(launch_grid(empty, 0, 1, 1), INVALID_VALUE);
    OK(cuCtxSynchronize());
    /* The largest grid starts, and its first trap ends it. */
    divert(STDERR_FILENO);
    OK(launch_grid(kernel_of(where, "fail"), 0x7FFFFFFF, 65535, 65535));
    FAILS(cuCtxSynchronize(), LAUNCH_FAILED);
}
END_TEST

static CUresult use_shared(CUfunction function, unsigned int bytes)
{
    _Atomic uint32_t *word = new_words(1);
    uint32_t offset = bytes / 4 * 4 - 4;
    CUresult status = cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, bytes, NULL,
                                     (void *[]){(void *)&word, &offset}, NULL);
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(*word, status ? 0 : offset);
    return status;
}

START_TEST(shared_memory_limits)
{
    const CUfunction_attribute limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    static const int opt_in_kb[] = {64, 163, 99, 99};
    start("sm_75,sm_80,sm_86,sm_89");
    for (CUdevice device = 0; device < 4; device++) {
        CUfunction function = kernel_of(open_device(device), "use_shared");
        int most = (opt_in_kb[device] - 1) * 1024;
        ck_assert_int_eq(attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES), 1024);
        OK(use_shared(function, 47 * 1024));
        FAILS(use_shared(function, 47 * 1024 + 1), INVALID_VALUE);
        FAILS(cuFuncSetAttribute(function, limit, most + 1), INVALID_VALUE);
        OK(cuFuncSetAttribute(function, limit, most));
        OK(use_shared(function, (unsigned int)most));
        FAILS(use_shared(function, (unsigned int)most + 1), INVALID_VALUE);
    }
}
END_TEST

/* A kernel that keeps 400 values live at once. */
static hd_text hog_text(const char *directive)
{
    hd_text ptx = {0};
    hd_text_printf(&ptx, PTX_HEADER ".global .u32 v;\n.entry hog() %s {\n.reg .b32 %%r<400>;\n",
                   directive);
    for (int i = 0; i < 400; i++)
        hd_text_printf(&ptx, "ld.volatile.global.u32 %%r%d, [v];\n", i);
    for (int i = 0; i < 400; i++)
        hd_text_printf(&ptx, "st.volatile.global.u32 [v], %%r%d;\n", i);
    hd_text_puts(&ptx, "ret;\n}\n");
    return ptx;
}

static CUfunction register_hog(const char *directive)
{
    hd_text ptx = hog_text(directive);
    session where = {0};
    OK(cuModuleLoadData(&where.module, ptx.data));
    hd_text_free(&ptx);
    return kernel_of(where, "hog");
}

START_TEST(estimated_registers_refuse_no_launch)
{
    start("sm_80:sms=2");
    CUfunction hog = register_hog("");
    int blocks;
    OK(launch_block(hog, 1024, 1, 1));
    ck_assert_int_eq(attribute(hog, CU_FUNC_ATTRIBUTE_NUM_REGS), 64);
    ck_assert_int_eq(attribute(hog, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), 1024);
    OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, hog, 1024, 0));
    ck_assert_int_eq(blocks, 1);
    /* Two such blocks fit an SM unless the estimate is right; three never do. */
    OK(cuLaunchCooperativeKernel(hog, 4, 1, 1, 1024, 1, 1, 0, NULL, NULL));
    FAILS(cuLaunchCooperativeKernel(hog, 5, 1, 1, 1024, 1, 1, 0, NULL, NULL),
          COOPERATIVE_LAUNCH_TOO_LARGE);
    OK(launch_block(register_hog(".maxnreg 200"), 1024, 1, 1));
    OK(cuCtxSynchronize());
}
END_TEST

static int registers_of(CUmodule module)
{
    return attribute(kernel_of((session){.module = module}, "hog"), CU_FUNC_ATTRIBUTE_NUM_REGS);
}

START_TEST(limits_on_registers_give_way_to_a_kernels_own)
{
    start("sm_80");
    static const struct {
        const char *directive;
        int registers;
    } cases[] = {{"", 24}, {".maxnreg 40", 40}, {".maxntid 1024", 64}, {".maxntid 256", 255}};
    CUjit_option option = CU_JIT_MAX_REGISTERS;
    void *limit = (void *)24, *image;
    for (size_t i = 0; i < HD_COUNT(cases); i++) {
        hd_text ptx = hog_text(cases[i].directive);
        CUmodule module;
        CUlinkState linker;
        OK(cuModuleLoadDataEx(&module, ptx.data, 1, &option, &limit));
        ck_assert_int_eq(registers_of(module), cases[i].registers);
        OK(cuLinkCreate(0, NULL, NULL, &linker));
        OK(cuLinkAddData(linker, CU_JIT_INPUT_PTX, ptx.data, ptx.length, "", 1, &option, &limit));
        OK(cuLinkComplete(linker, &image, NULL));
        OK(cuModuleLoadData(&module, image));
        ck_assert_int_eq(registers_of(module), cases[i].registers);
        OK(cuLinkDestroy(linker));
        hd_text_free(&ptx);
    }
}
END_TEST

START_TEST(ascend_limits)
{
    session where = start("ascend");
    CUfunction empty = kernel_of(where, "empty"), widest = kernel_of(where, "widest");
    OK(launch_block(empty, 1024, 1, 1));
    FAILS(launch_block(empty, 1025, 1, 1), INVALID_VALUE);
    OK(launch_block(widest, 2048, 1, 1));
    FAILS(launch_block(widest, 683, 3, 1), INVALID_VALUE);
    OK(launch_grid(empty, 257, 255, 1));
    FAILS(launch_grid(empty, 256, 256, 1), INVALID_VALUE);
    OK(use_shared(kernel_of(where, "use_shared"), 215 * 1024));
    FAILS(use_shared(kernel_of(where, "use_shared"), 215 * 1024 + 1), INVALID_VALUE);
    ck_assert_int_eq(attribute(register_hog(".maxntid 256"), CU_FUNC_ATTRIBUTE_NUM_REGS), 127);
    ck_assert_int_eq(attribute(register_hog(".maxntid 257"), CU_FUNC_ATTRIBUTE_NUM_REGS), 64);
    ck_assert_int_eq(attribute(empty, CU_FUNC_ATTRIBUTE_NUM_REGS), 32);
    ck_assert_int_eq(attribute(widest, CU_FUNC_ATTRIBUTE_NUM_REGS), 16);
}
END_TEST

START_TEST(arguments_come_in_every_form)
{
    CUfunction mix = kernel_of(start("1"), "mix");
    _Atomic uint32_t *word = new_words(1);
    struct {
        CUdeviceptr word;
        uint32_t value;
    } packed = {ADDRESS(word), 1};
    size_t size = 12;
    void *arguments[] = {&packed.word, &packed.value};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    _Atomic uint32_t *gate = hold(NULL);
    OK(cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
    packed.value = 2;
    OK(cuLaunchKernelEx(&(CUlaunchConfig){1, 1, 1, 1, 1, 1, 0, NULL, NULL, 0}, mix, arguments,
                        NULL));
    OK(cuFuncSetBlockShape(mix, 1, 1, 1));
    OK(cuParamSetv(mix, 0, &packed.word, sizeof packed.word));
    OK(cuParamSeti(mix, 8, 3));
    OK(cuParamSetSize(mix, 12));
    OK(cuLaunch(mix));
    FAILS(cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, extra), INVALID_VALUE);
    FAILS(cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), INVALID_VALUE);
    FAILS(cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&packed, NULL}, NULL),
          INVALID_VALUE);
    size = 11;
    FAILS(cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra), INVALID_VALUE);
    FAILS(run(NULL, NULL, 0, 0), INVALID_HANDLE);
    *gate = 1;
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(*word, (31 + 2) * 31 + 3);
}
END_TEST

START_TEST(the_largest_parameter_block_arrives)
{
    static struct {
        CUdeviceptr word;
        uint32_t rest[8189];
    } block;
    session where = start("1");
    OK(cuModuleLoadData(&where.module,
                        PTX_HEADER ".entry last(.param .align 8 .b8 block[32764]) {\n"
                                   ".reg .b32 %r; .reg .b64 %a;\n"
                                   "ld.param.u64 %a, [block]; ld.param.u32 %r, [block+32760];\n"
                                   "st.global.u32 [%a], %r; ret; }\n"));
    block.word = ADDRESS(new_words(1));
    block.rest[8188] = 77;
    OK(cuLaunchKernel(kernel_of(where, "last"), 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&block},
                      NULL));
    ck_assert_uint_eq(read_word(block.word), 77);
}
END_TEST

static size_t kilobyte_a_warp(int block_size)
{
    return (size_t)block_size * 32;
}

START_TEST(occupancy_bounds_a_cooperative_launch)
{
    session where = start("sm_80:sms=3");
    CUfunction count = kernel_of(where, "count_threads");
    _Atomic uint32_t *word = new_words(1);
    int blocks, grid, block;
    size_t bytes;
    OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 32, 40 * 1024));
    ck_assert_int_eq(blocks, 4);
    OK(cuOccupancyAvailableDynamicSMemPerBlock(&bytes, count, 4, 32));
    ck_assert_uint_eq(bytes, 40 * 1024);
    OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, count, NULL, 0, 0));
    ck_assert(grid == 6 && block == 1024);
    OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, count, kilobyte_a_warp, 0, 700));
    ck_assert(grid == 12 && block == 512);
    OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 256, 0));
    ck_assert_int_eq(blocks, 8);
    void *arguments[] = {(void *)&word};
    OK(cuLaunchCooperativeKernel(count, 24, 1, 1, 256, 1, 1, 0, NULL, arguments));
    FAILS(cuLaunchCooperativeKernel(count, 25, 1, 1, 256, 1, 1, 0, NULL, arguments),
          COOPERATIVE_LAUNCH_TOO_LARGE);
    ck_assert_uint_eq(read_word(ADDRESS(word)), 24 * 256);
}
END_TEST

START_TEST(blocking_launches_report_their_own_fault)
{
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    divert(STDERR_FILENO);
    FAILS(run(kernel_of(start("1"), "fail"), NULL, 0, 0), LAUNCH_FAILED);
}
END_TEST

void add_launch_tests(Suite *suite)
{
    ADD_TESTS(suite, "launch", block_limits, grid_limits, shared_memory_limits,
              estimated_registers_refuse_no_launch, limits_on_registers_give_way_to_a_kernels_own,
              ascend_limits, arguments_come_in_every_form, the_largest_parameter_block_arrives,
              occupancy_bounds_a_cooperative_launch, blocking_launches_report_their_own_fault);
}
