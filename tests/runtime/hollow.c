/* Kernels whose PTX lacks the body that the device's machine code has. */
#include "tests/runtime/registering.h"
#include "tests/runtime/support.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define ELEMENTWISE(width) "_ZN2at6native29vectorized_elementwise_kernelILi" #width "E1FEEviT0_"
#define ENTRY(name) ".visible .entry " name "(.param .u64 out) "
#define STORES(value)                                                                              \
    "{ .reg .b64 a; .shared .b8 s[24]; st.shared.b8 [s], 0; ld.param.u64 a, [out]; st.global.u32 " \
    "[a], " #value "; }\n"

enum { WORKS, EMPTY, PRINTS, ALWAYS_EMPTY, WIDE, KERNEL_COUNT };
static const char wide[] = ELEMENTWISE(8);
static const char *const names[KERNEL_COUNT] = {"works", "empty", "prints", "always_empty", wide};

/* clang-format off */
static const char kernels[] =
    ".extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 values);\n"
    ".global .b8 message[2] = {10, 0};\n"
    ENTRY("works") STORES(1)
    ENTRY("empty") "{ ret; }\n"
    ENTRY("prints") "{ .reg .b64 a; .param .b32 r; .param .b64 p, q; cvta.global.u64 a, message;\n"
        "st.param.b64 [p], a; st.param.b64 [q], 0; call.uni (r), vprintf, (p, q); ret; }\n"
    ENTRY("always_empty") "{ ret; }\n"
    ENTRY(ELEMENTWISE(8)) "{ ret; }\n"
    ENTRY(ELEMENTWISE(2)) STORES(2)
    ENTRY(ELEMENTWISE(4)) STORES(4);
/* clang-format on */

/* A cubin with nothing but its symbols. */
static void add_machine_code(hd_text *fatbin, uint32_t architecture, packing how)
{
    struct cubin {
        Elf64_Ehdr header;
        Elf64_Shdr sections[3];
        Elf64_Sym symbols[1 + KERNEL_COUNT];
        char names[1 + KERNEL_COUNT][80];
    } cubin = {.header = {.e_ident = ELFMAG "\2\1\1",
                          .e_machine = EM_CUDA,
                          .e_shoff = offsetof(struct cubin, sections),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = 3,
                          .e_shstrndx = 2},
               .sections = {[1] = {.sh_type = SHT_SYMTAB,
                                   .sh_offset = offsetof(struct cubin, symbols),
                                   .sh_size = sizeof cubin.symbols,
                                   .sh_link = 2,
                                   .sh_entsize = sizeof(Elf64_Sym)},
                            [2] = {.sh_type = SHT_STRTAB,
                                   .sh_offset = offsetof(struct cubin, names),
                                   .sh_size = sizeof cubin.names}}};
    for (size_t i = 0; i < KERNEL_COUNT; i++) {
        memcpy(cubin.names[1 + i], names[i], strlen(names[i]) + 1);
        cubin.symbols[1 + i] = (Elf64_Sym){.st_name = (uint32_t)((1 + i) * sizeof *cubin.names),
                                           .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                           .st_shndx = 1,
                                           .st_size = i == ALWAYS_EMPTY ? 384 : 4096};
    }
    add_binary_entry(fatbin, MACHINE_CODE_ENTRY, architecture, how, &cubin, sizeof cubin);
}

typedef struct way {
    uint32_t ptx_target; /* the device is sm_90 */
    packing how;
    size_t padding; /* which makes a large module */
    const char *driver;
} way;

static const way ways[] = {{120, RAW, 0, "cpu"},       {120, LZ4, 0, "cpu"}, {80, ZSTD, 0, "cpu"},
                           {120, LZ4, 1 << 20, "cpu"}, {120, LZ4, 0, "sim"}, {90, LZ4, 0, "cpu"}};

static hd_text fatbin;
static char stubs[KERNEL_COUNT];

static void register_kernels(const way *chosen)
{
    OK(setenv("HEDDLE_DEVICES", "sm_90", 1));
    OK(setenv("HEDDLE_DRIVER", chosen->driver, 1));
    hd_text ptx = {0};
    hd_text_printf(&ptx, ".version 8.8\n.target sm_%u\n.address_size 64\n%s%*s", chosen->ptx_target,
                   kernels, (int)chosen->padding, "");
    add_entry(&fatbin, PTX_ENTRY, chosen->ptx_target, chosen->how, ptx.data);
    hd_text_free(&ptx);
    add_machine_code(&fatbin, 90, chosen->how);
    static fatbin_wrapper wrapper;
    wrapper = (fatbin_wrapper){WRAPPER_MAGIC, 1, fatbin.data, NULL};
    void **handle = __cudaRegisterFatBinary(&wrapper);
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        register_kernel(handle, &stubs[i], names[i]);
    __cudaRegisterFatBinaryEnd(handle);
}

static cudaError_t launch(int kernel, int *result)
{
    const dim3 one = {1, 1, 1};
    const cudaError_t status =
        cudaLaunchKernel(&stubs[kernel], one, one, (void *[]){&result}, 0, NULL);
    return status ? status : cudaDeviceSynchronize();
}

START_TEST(a_kernel_without_its_body_is_refused)
{
    register_kernels(&ways[_i]);
    int *result = hd_new_ints(1);
    const cudaError_t refusal =
        ways[_i].ptx_target == 90 ? cudaSuccess : cudaErrorNoKernelImageForDevice;
    OK(launch(ALWAYS_EMPTY, result));
    FAILS(launch(EMPTY, result), refusal);
    FAILS(launch(PRINTS, result), refusal);
    cudaGetErrorString(refusal); /* until that, it gets no results */
    OK(launch(WORKS, result));
    ck_assert_int_eq(*result, 1);
}
END_TEST

START_TEST(a_narrower_twin_does_the_work)
{
    register_kernels(&ways[_i]);
    int *result = hd_new_ints(1);
    OK(launch(WIDE, result));
    ck_assert_int_eq(*result, 4);
    struct cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, &stubs[WIDE]));
    ck_assert_uint_eq(attributes.sharedSizeBytes, 24);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("hollow");
    TCase *launches = hd_test_case(suite, "launches");
    tcase_add_loop_test(launches, a_kernel_without_its_body_is_refused, 0, HD_COUNT(ways));
    tcase_add_loop_test(launches, a_narrower_twin_does_the_work, 0, HD_COUNT(ways));
    return suite;
}
