/* A benchmark, not a test: what a large body of code that is never launched costs a program.
 *
 * Each row writes its fatbins to a file. Fresh processes then map that as a library is mapped,
 * register all of it or only one module, and launch one kernel. They take turns, and the best
 * time counts. */
#include "tests/runtime/registering.h"
#include "util/system.h"

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KERNELS = 20000, KERNEL_BYTES = 25000, CHOSEN = KERNELS / 2, ROUNDS = 11 };

/* What the compiler and the linker would have prepared. */
typedef struct library {
    fatbin_wrapper wrappers[KERNELS + 1];
    int variables[KERNELS];
    char names[KERNELS][8], stubs[KERNELS][16];
} library;

/* It holds the kernels from `first`, in `count` fatbins that have `each` and a variable. */
typedef struct part {
    const fatbin_wrapper *wrappers;
    uint32_t count, each, first;
} part;

typedef struct cost {
    double milliseconds, resident_mb, private_mb;
} cost;

static library program;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "measure_loading: cannot %s\n", what);
        exit(1);
    }
}

static double megabytes(const char *field)
{
    hd_text status = {0};
    require(hd_text_read_file(&status, "/proc/self/status"), "read the process's status");
    double amount = strtod(strstr(status.data, field) + strlen(field), NULL) * 1024 / 1e6;
    hd_text_free(&status);
    return amount;
}

static cost register_and_launch(part code)
{
    double resident = megabytes("VmRSS:"), anonymous = megabytes("RssAnon:");
    uint64_t start = hd_now_ns();
    for (uint32_t i = 0, kernel = code.first; i < code.count; i++) {
        void **handle = __cudaRegisterFatBinary((void *)&code.wrappers[i]);
        for (uint32_t j = 0; j < code.each; j++, kernel++)
            register_kernel(handle, program.stubs[kernel], program.names[kernel]);
        __cudaRegisterVar(handle, (char *)&program.variables[i], "v", "v", 0, sizeof(int), 0, 0);
        __cudaRegisterFatBinaryEnd(handle);
    }
    uint32_t *result;
    dim3 one = {1, 1, 1};
    require(!cudaMallocManaged((void **)&result, sizeof *result, cudaMemAttachGlobal) &&
                !cudaLaunchKernel(program.stubs[CHOSEN], one, one, (void *[]){&result}, 0, NULL) &&
                !cudaDeviceSynchronize() && *result == CHOSEN,
            "run the kernel");
    double milliseconds = (double)(hd_now_ns() - start) / 1e6;
    return (cost){milliseconds, megabytes("VmHWM:") - resident, megabytes("RssAnon:") - anonymous};
}

/* This process never starts the driver or reads the file, so a child starts with neither. */
static void in_child(void (*work)(const void *argument, void *result), const void *argument,
                     void *shared_result)
{
    int status = 1;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        work(argument, shared_result);
        _exit(0);
    }
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "finish a child");
}

static void measure(const void *code, void *result)
{
    *(cost *)result = register_and_launch(*(const part *)code);
}

typedef struct row {
    uint32_t fatbins;
    packing how;
    int file;
} row;

/* After the row's own fatbins comes one that has only the chosen kernel. */
static void write_fatbins(const void *argument, void *result)
{
    const row *r = argument;
    size_t *offsets = result;
    uint32_t each = KERNELS / r->fatbins;
    offsets[0] = 0;
    for (uint32_t i = 0; i <= r->fatbins; i++) {
        hd_text ptx = {0}, fatbin = {0};
        hd_text_puts(&ptx, GENERATED_HEADER ".global .u32 v;\n");
        for (uint32_t j = 0; j < (i < r->fatbins ? each : 1); j++)
            generate_kernel(&ptx, i < r->fatbins ? i * each + j : CHOSEN, KERNEL_BYTES);
        require(!ptx.failed, "hold the PTX");
        add_entry(&fatbin, PTX_ENTRY, 75, r->how, ptx.data);
        require(hd_write_all(r->file, fatbin.data, fatbin.length), "write the fatbins");
        offsets[i + 1] = offsets[i] + fatbin.length;
        hd_text_free(&ptx);
        hd_text_free(&fatbin);
    }
}

static int by_time(const void *left, const void *right)
{
    double a = ((const cost *)left)->milliseconds, b = ((const cost *)right)->milliseconds;
    return (a > b) - (a < b);
}

static void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "map memory");
    return memory;
}

static void measure_row(uint32_t fatbins, packing how, size_t *offsets, cost (*costs)[ROUNDS])
{
    FILE *file = tmpfile();
    require(file, "make a file");
    in_child(write_fatbins, &(row){fatbins, how, fileno(file)}, offsets);
    size_t size = offsets[fatbins + 1];
    char *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    require(mapped != MAP_FAILED, "map the fatbins");
    for (uint32_t i = 0; i <= fatbins; i++)
        program.wrappers[i] = (fatbin_wrapper){WRAPPER_MAGIC, 1, mapped + offsets[i], NULL};
    /* One module cannot be set against itself, so there the kernel alone is the measure. */
    uint32_t each = KERNELS / fatbins, home = CHOSEN / each;
    part parts[] = {{program.wrappers, fatbins, each, 0},
                    fatbins > 1 ? (part){&program.wrappers[home], 1, each, home * each}
                                : (part){&program.wrappers[fatbins], 1, 1, CHOSEN}};
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < HD_COUNT(parts); i++)
            in_child(measure, &parts[i], &costs[i][round]);
    for (size_t i = 0; i < HD_COUNT(parts); i++)
        qsort(costs[i], ROUNDS, sizeof(cost), by_time);
    cost all = costs[0][0], alone = costs[1][0];
    printf("%7u  %-7s %8.1f %9.1f %7.2f %9.1f %8.1f\n", fatbins, how == RAW ? "none" : "zstd",
           all.milliseconds, alone.milliseconds, all.milliseconds / alone.milliseconds,
           all.resident_mb - alone.resident_mb, all.private_mb - alone.private_mb);
    munmap(mapped, size);
    fclose(file);
}

int main(int argc, char **argv)
{
    static const char *const usual[] = {"20000", "400", "1"};
    const char *const *counts = argc > 1 ? (const char *const *)argv + 1 : usual;
    size_t *offsets = shared_memory((KERNELS + 2) * sizeof *offsets);
    cost(*costs)[ROUNDS] = shared_memory(2 * sizeof *costs);
    for (uint32_t i = 0; i < KERNELS; i++)
        snprintf(program.names[i], sizeof program.names[i], "k%u", i);
    printf("%d kernels, %d MB of PTX. Memory is in MB, above that with one module alone.\n"
           "fatbins  packing  all, ms alone, ms   ratio  resident  private\n",
           KERNELS, KERNELS * KERNEL_BYTES / 1000000);
    for (size_t i = 0; i < (argc > 1 ? (size_t)argc - 1 : HD_COUNT(usual)); i++) {
        unsigned long fatbins = strtoul(counts[i], NULL, 10);
        require(fatbins && KERNELS % fatbins == 0, "share the kernels among that many fatbins");
        measure_row((uint32_t)fatbins, RAW, offsets, costs);
        measure_row((uint32_t)fatbins, ZSTD, offsets, costs);
    }
    return 0;
}
