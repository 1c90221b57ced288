#include "tests/runtime/registering.h"

void generate_kernel(hd_text *ptx, uint32_t number, size_t bytes)
{
    size_t end = ptx->length + bytes;
    hd_text_printf(ptx,
                   "\t// .globl\tk%u\n.visible .entry k%u(\n\t.param .u64 out\n)\n{\n"
                   "\t.reg .pred \t%%p<2>;\n\t.reg .b32 \t%%r<200>;\n\t.reg .b64 \t%%rd<2>;\n"
                   "\tld.param.u64 \t%%rd1, [out];\n",
                   number, number);
    /* Varied, so that it compresses no better than real code. */
    for (uint32_t state = number, line = 1; ptx->length < end; line++) {
        state = state * 1664525 + 1013904223;
        uint32_t a = (state >> 8) % 200, b = (state >> 16) % 200;
        if (line % 32)
            hd_text_printf(ptx, "\tmad.lo.s32 \t%%r%u, %%r%u, %u, %%r%u;\n", line % 200, a,
                           state >> 26, b);
        else
            hd_text_printf(ptx, "\t@%%p1 ld.global.v2.u32 \t{%%r%u, %%r%u}, [%%rd1];\n", a, b);
    }
    hd_text_printf(ptx, "\tst.global.u32 \t[%%rd1], %u;\n\tret;\n}\n", number);
}
