/* NVML agrees with the driver, sees other processes, and refuses what it does not know. */
#include "tests/harness/suite.h"

#include <cuda.h>
#include <dlfcn.h>
#include <nvml.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define OK(call) ck_assert_int_eq(call, 0)

enum { MIB = 1 << 20, NOBODY = 65534 };

/* A size that no other process's device has, so that none of them is counted. */
static unsigned long long capacity;

static nvmlDevice_t start(unsigned index)
{
    nvmlDevice_t device;
    char devices[96];
    capacity = (1024ULL + (unsigned)getpid()) * MIB;
    snprintf(devices, sizeof devices, "sm_75:memory=%llu,sm_89:memory=%llu", capacity, capacity);
    setenv("HEDDLE_DEVICES", devices, 1);
    setenv("CUDA_VISIBLE_DEVICES", "1", 1);
    OK(nvmlInit());
    OK(nvmlDeviceGetHandleByIndex(index, &device));
    return device;
}

START_TEST(agrees_with_the_driver)
{
    nvmlDevice_t device = start(1), found;
    char ours[96], theirs[96];
    unsigned count;
    int major, minor;
    OK(cuInit(0));
    OK(nvmlDeviceGetCount(&count));
    ck_assert_uint_eq(count, 2);
    OK(nvmlDeviceGetName(device, ours, sizeof ours));
    OK(cuDeviceGetName(theirs, sizeof theirs, 0));
    ck_assert_str_eq(ours, theirs);
    OK(nvmlDeviceGetCudaComputeCapability(device, &major, &minor));
    ck_assert_int_eq(major * 10 + minor, 89);
    OK(cuDeviceGetPCIBusId(theirs, sizeof theirs, 0));
    OK(nvmlDeviceGetHandleByPciBusId(theirs, &found));
    ck_assert_ptr_eq(found, device);
    OK(nvmlDeviceGetUUID(device, ours, sizeof ours));
    found = NULL;
    OK(nvmlDeviceGetHandleByUUID(ours, &found));
    ck_assert_ptr_eq(found, device);
}
END_TEST

START_TEST(names_each_generation)
{
    static const nvmlDeviceArchitecture_t generations[] = {
        NVML_DEVICE_ARCH_TURING, NVML_DEVICE_ARCH_AMPERE, NVML_DEVICE_ARCH_ADA,
        NVML_DEVICE_ARCH_HOPPER, NVML_DEVICE_ARCH_BLACKWELL};
    setenv("HEDDLE_DEVICES", "sm_75,sm_86,sm_89,sm_90,sm_120", 1);
    OK(nvmlInit());
    for (unsigned i = 0; i < sizeof generations / sizeof *generations; i++) {
        nvmlDevice_t device;
        nvmlDeviceArchitecture_t generation;
        OK(nvmlDeviceGetHandleByIndex(i, &device));
        OK(nvmlDeviceGetArchitecture(device, &generation));
        ck_assert_uint_eq(generation, generations[i]);
    }
}
END_TEST

START_TEST(reports_memory_in_use)
{
    nvmlDevice_t device = start(1);
    nvmlMemory_t memory;
    CUcontext context;
    CUdeviceptr pointer;
    size_t available, total;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    OK(cuMemAlloc(&pointer, 64 << 20));
    OK(cuMemGetInfo(&available, &total));
    OK(nvmlDeviceGetMemoryInfo(device, &memory));
    ck_assert_uint_eq(memory.total, capacity);
    ck_assert_uint_eq(memory.free, available);
    ck_assert_uint_ge(memory.used, 64 << 20);
}
END_TEST

START_TEST(clocks_are_the_drivers)
{
    nvmlDevice_t device = start(1);
    unsigned ours, count = 0;
    int theirs;
    OK(cuInit(0));
    OK(cuDeviceGetAttribute(&theirs, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 0));
    OK(nvmlDeviceGetClockInfo(device, NVML_CLOCK_SM, &ours));
    ck_assert_int_eq(ours * 1000LL, theirs);
    OK(cuDeviceGetAttribute(&theirs, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 0));
    OK(nvmlDeviceGetClock(device, NVML_CLOCK_MEM, NVML_CLOCK_ID_CUSTOMER_BOOST_MAX, &ours));
    ck_assert_int_eq(ours * 1000LL, theirs);
    ck_assert_int_eq(nvmlDeviceGetSupportedMemoryClocks(device, &count, NULL),
                     NVML_ERROR_INSUFFICIENT_SIZE);
    ck_assert_uint_eq(count, 1);
    ck_assert_int_eq(nvmlDeviceGetSupportedGraphicsClocks(device, ours + 1, &count, &ours),
                     NVML_ERROR_NOT_FOUND);
    ck_assert_int_eq(nvmlDeviceGetClockInfo(device, NVML_CLOCK_VIDEO, &ours),
                     NVML_ERROR_NOT_SUPPORTED);
    OK(cuDeviceGetAttribute(&theirs, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 0));
    OK(nvmlDeviceGetMemoryBusWidth(device, &ours));
    ck_assert_int_eq(ours, theirs);
}
END_TEST

START_TEST(has_peers_but_no_links_or_fabric)
{
    nvmlDevice_t device = start(0), other, nearest;
    nvmlGpuP2PStatus_t status;
    nvmlIntNvLinkDeviceType_t type;
    unsigned count = 0;
    OK(nvmlDeviceGetHandleByIndex(1, &other));
    OK(nvmlDeviceGetP2PStatus(device, other, NVML_P2P_CAPS_INDEX_WRITE, &status));
    ck_assert_int_eq(status, NVML_P2P_STATUS_OK);
    OK(nvmlDeviceGetP2PStatus(device, other, NVML_P2P_CAPS_INDEX_NVLINK, &status));
    ck_assert_int_eq(status, NVML_P2P_STATUS_NOT_SUPPORTED);
    OK(nvmlDeviceGetTopologyNearestGpus(device, NVML_TOPOLOGY_SYSTEM, &count, NULL));
    ck_assert_uint_eq(count, 1);
    OK(nvmlDeviceGetTopologyNearestGpus(device, NVML_TOPOLOGY_SYSTEM, &count, &nearest));
    ck_assert_ptr_eq(nearest, other);
    ck_assert_int_eq(nvmlDeviceGetNvLinkRemoteDeviceType(device, 0, &type),
                     NVML_ERROR_NOT_SUPPORTED);

    nvmlFieldValue_t fields[] = {{.fieldId = NVML_FI_DEV_NVLINK_LINK_COUNT, .value.uiVal = 7},
                                 {.fieldId = NVML_FI_DEV_POWER_INSTANT}};
    OK(nvmlDeviceGetFieldValues(device, 2, fields));
    OK(fields[0].nvmlReturn);
    ck_assert_uint_eq(fields[0].value.uiVal, 0);
    ck_assert_int_eq(fields[1].nvmlReturn, NVML_ERROR_NOT_SUPPORTED);

    /* PyTorch passes the shorter version, and needs success. */
    nvmlGpuFabricInfoV_t fabric = {.version = nvmlGpuFabricInfo_v2,
                                   .state = NVML_GPU_FABRIC_STATE_COMPLETED,
                                   .healthSummary = 7};
    OK(nvmlDeviceGetGpuFabricInfoV(device, &fabric));
    ck_assert_int_eq(fabric.state, NVML_GPU_FABRIC_STATE_NOT_SUPPORTED);
    ck_assert_uint_eq(fabric.version, nvmlGpuFabricInfo_v2);
    ck_assert_int_eq(fabric.healthSummary, 7);

    cpu_set_t ours, theirs;
    OK(nvmlDeviceGetCpuAffinity(device, sizeof ours / sizeof(long), (unsigned long *)&ours));
    OK(sched_getaffinity(0, sizeof theirs, &theirs));
    ck_assert(CPU_EQUAL(&ours, &theirs));
}
END_TEST

static bool hold(size_t bytes)
{
    CUcontext context;
    CUdeviceptr pointer;
    return !cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context) &&
           !cuMemAlloc(&pointer, bytes);
}

/* Starts a process that holds memory, as does none of its children. All end with the caller. */
static pid_t start_holder(size_t bytes)
{
    int ready[2], leash[2];
    char byte = 0;
    OK(pipe(ready));
    OK(pipe(leash));
    pid_t holder = fork();
    ck_assert_int_ge(holder, 0);
    if (holder == 0) {
        close(leash[1]);
        if (!hold(bytes) || (fork() == 0 && write(ready[1], &byte, 1) != 1))
            _exit(1);
        close(ready[1]);
        _exit((int)read(leash[0], &byte, 1));
    }
    close(ready[1]);
    ck_assert_int_eq(read(ready[0], &byte, 1), 1);
    return holder;
}

/* What the device's list says of that process, or 0. The device's total must agree with the list.
 */
static unsigned long long listed_bytes(nvmlDevice_t device, pid_t process, unsigned expected_count)
{
    nvmlProcessInfo_t listed[4];
    nvmlMemory_t memory;
    unsigned count = 4;
    unsigned long long sum = 0, bytes = 0;
    OK(nvmlDeviceGetComputeRunningProcesses(device, &count, listed));
    ck_assert_uint_eq(count, expected_count);
    for (unsigned i = 0; i < count; i++) {
        sum += listed[i].usedGpuMemory;
        bytes += listed[i].pid == (unsigned)process ? listed[i].usedGpuMemory : 0;
    }
    OK(nvmlDeviceGetMemoryInfo(device, &memory));
    ck_assert_uint_eq(memory.used, sum);
    ck_assert_uint_eq(memory.free, capacity - sum);
    return bytes;
}

START_TEST(lists_processes_while_they_live)
{
    nvmlDevice_t device = start(1), unused;
    OK(nvmlDeviceGetHandleByIndex(0, &unused));
    ck_assert_uint_eq(listed_bytes(device, getpid(), 0), 0);
    pid_t holder = start_holder((size_t)32 * MIB);
    ck_assert(hold((size_t)8 * MIB));
    ck_assert_uint_eq(listed_bytes(device, holder, 2), 32ULL * MIB);
    ck_assert_uint_eq(listed_bytes(device, getpid(), 2), 8ULL * MIB);
    ck_assert_uint_eq(listed_bytes(unused, holder, 0), 0);

    nvmlProcessInfo_t listed[2] = {0};
    unsigned count = 1;
    ck_assert_int_eq(nvmlDeviceGetComputeRunningProcesses(device, &count, listed),
                     NVML_ERROR_INSUFFICIENT_SIZE);
    ck_assert_uint_eq(count, 2);
    ck_assert_uint_eq(listed[1].pid, 0);

    /* It goes before it is reaped, and though its child lives on. */
    OK(kill(holder, SIGKILL));
    OK(waitid(P_PID, (id_t)holder, &(siginfo_t){0}, WEXITED | WNOWAIT));
    ck_assert_uint_eq(listed_bytes(device, holder, 1), 0);
    OK(cuDevicePrimaryCtxRelease(0));
    ck_assert_uint_eq(listed_bytes(device, getpid(), 0), 0);
}
END_TEST

START_TEST(hides_other_users_processes)
{
    nvmlDevice_t device = start(1);
    pid_t holder = start_holder(MIB);
    ck_assert_uint_eq(listed_bytes(device, holder, 1), MIB);
    if (seteuid(NOBODY) != 0)
        return; /* only root can become another user */
    ck_assert_uint_eq(listed_bytes(device, holder, 0), 0);
    OK(seteuid(0));
}
END_TEST

static void await_utilization(nvmlDevice_t device, unsigned percent)
{
    for (nvmlUtilization_t rates;; usleep(10000)) {
        OK(nvmlDeviceGetUtilizationRates(device, &rates));
        if (rates.gpu == percent && rates.memory == percent)
            return;
    }
}

START_TEST(measures_utilization)
{
    static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                              ".entry wait(.param .u64 flag) {\n"
                              "  .reg .u64 %a; .reg .u32 %v; .reg .pred %p;\n"
                              "  ld.param.u64 %a, [flag];\n"
                              "again: nanosleep.u32 1000000;\n"
                              "  ld.volatile.u32 %v, [%a]; setp.eq.u32 %p, %v, 0; @%p bra again;\n"
                              "}\n";
    nvmlDevice_t device = start(1), unused;
    CUmodule module;
    CUfunction kernel;
    unsigned *flag, count = 1;
    nvmlUtilization_t rates;
    nvmlProcessUtilizationSample_t sample;
    OK(nvmlDeviceGetHandleByIndex(0, &unused));
    ck_assert(hold(MIB));
    OK(cuMemAllocHost((void **)&flag, sizeof *flag));
    *flag = 0;
    OK(cuModuleLoadData(&module, ptx));
    OK(cuModuleGetFunction(&kernel, module, "wait"));
    OK(nvmlDeviceGetUtilizationRates(device, &rates));
    ck_assert_uint_eq(rates.gpu, 0);

    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){(void *)&flag}, NULL));
    await_utilization(device, 100);
    OK(nvmlDeviceGetProcessUtilization(device, &sample, &count, 0));
    ck_assert_int_eq(sample.pid, getpid());
    ck_assert_uint_eq(sample.smUtil, 100);
    OK(nvmlDeviceGetUtilizationRates(unused, &rates));
    ck_assert_uint_eq(rates.gpu, 0);
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    OK(cuCtxSynchronize());
    await_utilization(device, 0);
}
END_TEST

/* Programs that use dlsym ask for these, and pass the structures of their day. */
START_TEST(older_forms_write_less)
{
    nvmlDevice_t device = start(1);
    nvmlReturn_t (*get_pci)(nvmlDevice_t, nvmlPciInfo_t *);
    nvmlReturn_t (*list)(nvmlDevice_t, unsigned *, nvmlProcessInfo_v1_t *);
    *(void **)&get_pci = dlsym(RTLD_DEFAULT, "nvmlDeviceGetPciInfo");
    *(void **)&list = dlsym(RTLD_DEFAULT, "nvmlDeviceGetComputeRunningProcesses");
    ck_assert(get_pci && list && hold(MIB));
    nvmlPciInfo_t pci = {.busId = "kept"};
    OK(get_pci(device, &pci));
    ck_assert_str_eq(pci.busIdLegacy, "0000:02:00.0");
    ck_assert_str_eq(pci.busId, "kept");
    nvmlProcessInfo_v1_t listed[2] = {0};
    OK(list(device, &(unsigned){1}, listed));
    ck_assert_uint_eq(listed[0].usedGpuMemory, MIB);
    ck_assert_uint_eq(listed[1].pid, 0);
}
END_TEST

START_TEST(refuses_misuse)
{
    unsigned number;
    char text[4];
    ck_assert_int_eq(nvmlDeviceGetCount(&number), NVML_ERROR_UNINITIALIZED);
    nvmlDevice_t device = start(0), other;
    ck_assert_int_eq(nvmlDeviceGetHandleByIndex(2, &other), NVML_ERROR_INVALID_ARGUMENT);
    ck_assert_int_eq(nvmlDeviceGetHandleByUUID("GPU-0", &other), NVML_ERROR_NOT_FOUND);
    ck_assert_int_eq(nvmlDeviceGetIndex((nvmlDevice_t)text, &number), NVML_ERROR_INVALID_ARGUMENT);
    ck_assert_int_eq(nvmlDeviceGetIndex(device, NULL), NVML_ERROR_INVALID_ARGUMENT);
    ck_assert_int_eq(nvmlDeviceGetName(device, text, sizeof text), NVML_ERROR_INSUFFICIENT_SIZE);
    ck_assert_int_eq(nvmlDeviceGetPowerUsage(device, &number), NVML_ERROR_NOT_SUPPORTED);
    ck_assert_int_eq(nvmlDeviceGetPowerUsage(NULL, &number), NVML_ERROR_INVALID_ARGUMENT);
    ck_assert_int_eq(nvmlDeviceGetMemoryInfo_v2(device, &(nvmlMemory_v2_t){0}),
                     NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
    OK(nvmlShutdown());
    ck_assert_int_eq(nvmlShutdown(), NVML_ERROR_UNINITIALIZED);
    ck_assert_int_eq(nvmlDeviceGetIndex(device, &number), NVML_ERROR_UNINITIALIZED);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("nvml");
    TCase *test_case = hd_test_case(suite, "discovery");
    tcase_add_test(test_case, agrees_with_the_driver);
    tcase_add_test(test_case, names_each_generation);
    tcase_add_test(test_case, reports_memory_in_use);
    tcase_add_test(test_case, clocks_are_the_drivers);
    tcase_add_test(test_case, has_peers_but_no_links_or_fabric);
    tcase_add_test(test_case, lists_processes_while_they_live);
    tcase_add_test(test_case, hides_other_users_processes);
    tcase_add_test(test_case, measures_utilization);
    tcase_add_test(test_case, older_forms_write_less);
    tcase_add_test(test_case, refuses_misuse);
    return suite;
}
