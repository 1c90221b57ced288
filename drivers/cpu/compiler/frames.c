/* The section .stack_sizes has an entry for each function, in the module's order: an address, then
 * the size of the frame as a ULEB128 number. */
#include "drivers/cpu/compiler/frames.h"

#include "image/elf.h"

#include <llvm-c/Core.h>

/* What a frame's size leaves out: the return address, and the gap that aligns it for vectors. */
enum { FRAME_OVERHEAD = 128 };

static bool read_entry(hd_bytes section, uint64_t *at, uint64_t *size)
{
    *at += sizeof(void *);
    *size = 0;
    uint8_t byte;
    for (unsigned shift = 0; shift < 64 && hd_bytes_read(section, (*at)++, &byte, 1); shift += 7) {
        *size |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* The others are the stubs of preserving calls, whose frames fit in the helpers' share of the
 * stack. They are cold, so LLVM puts them in another section of code, with a .stack_sizes of its
 * own. */
static bool is_the_kernels(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && LLVMGetVisibility(function) != LLVMHiddenVisibility;
}

bool hd_jit_read_frames(hd_bytes object, LLVMModuleRef module, hd_jit_reply *reply)
{
    const hd_bytes section = hd_elf_section(object, ".stack_sizes");
    uint64_t at = 0, size;
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        if (!is_the_kernels(f))
            continue;
        if (!read_entry(section, &at, &size))
            return false;
        if (reply->frame_bytes) /* the kernel comes first, and nothing calls it */
            reply->call_bytes = HD_MAX(reply->call_bytes, size + FRAME_OVERHEAD);
        reply->frame_bytes += size + FRAME_OVERHEAD;
    }
    return at == section.size;
}
