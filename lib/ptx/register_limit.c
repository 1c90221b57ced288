/* A limit on registers that comes as an option is written into the text, as .maxnreg. It then stays
 * with its own kernels through linking, and every back end sees it. */
#include "ptx/parse/outline.h"

#include <cuda.h>
#include <stdlib.h>

static bool takes_limit(const hd_ptx_span *span)
{
    if (span->kind != HD_PTX_SPAN_BODY || span->symbol->kind != HD_PTX_KERNEL)
        return false;
    const hd_ptx_kernel *kernel = &span->symbol->function->kernel;
    return !kernel->max_registers && !kernel->max_threads[0];
}

static int by_position(const void *left, const void *right)
{
    const hd_ptx_span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

heddle_status hd_ptx_limit_registers(hd_text *ptx, uint32_t limit, hd_text *log)
{
    if (!limit)
        return CUDA_SUCCESS;
    hd_ptx_module *module;
    hd_ptx_outline outline = {0};
    heddle_status status =
        hd_ptx_parse_for_linking(hd_text_string(ptx), ptx->length, &module, &outline, log);
    if (status)
        return status;
    const hd_ptx_contents *contents = &module->contents;
    qsort(outline.items, outline.count, sizeof *outline.items, by_position);
    hd_text limited = {0};
    uint32_t copied = 0;
    for (const hd_ptx_span *span = outline.items; span < outline.items + outline.count; span++) {
        if (!takes_limit(span))
            continue;
        hd_text_append(&limited, contents->text + copied, span->start - copied);
        hd_text_printf(&limited, " .maxnreg %u ", HD_MIN(limit, UINT16_MAX));
        copied = span->start;
    }
    hd_text_append(&limited, contents->text + copied, contents->length - copied);
    hd_ptx_free(module);
    hd_text_free(ptx);
    *ptx = limited;
    return limited.failed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}
