#include "ptx/ptx.h"
#include "tools/heddle-cc/steps.h"

#include <inttypes.h>
#include <string.h>

static void report_kernel(const hd_ptx_module *module, const hd_ptx_kernel *kernel)
{
    hd_text log = {0};
    uint32_t registers;
    if (hd_ptx_estimate_registers(module, kernel, &registers, &log) != 0) {
        hd_cc_note("%s: no figures for this file alone: %s", kernel->name, hd_cc_finish(&log));
        return;
    }
    hd_text_free(&log);
    hd_cc_note("%s: about %" PRIu32 " registers, %" PRIu64 " bytes smem, %" PRIu64 " bytes lmem",
               kernel->name,
               kernel->max_registers ? HD_MIN(registers, kernel->max_registers) : registers,
               (uint64_t)kernel->shared_bytes, (uint64_t)kernel->local_bytes);
}

void hd_cc_report_usage(const char *ptx)
{
    hd_text log = {0};
    hd_ptx_module *module;
    if (hd_ptx_parse(ptx, strlen(ptx), &module, &log) != 0) {
        hd_cc_note("no resource usage: %s", hd_cc_finish(&log));
        return;
    }
    const hd_ptx_contents *contents = hd_ptx_describe(module);
    for (uint32_t i = 0; i < contents->kernel_count; i++)
        report_kernel(module, &contents->kernels[i]);
    hd_ptx_free(module);
    hd_text_free(&log);
}
