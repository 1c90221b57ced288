#include "ptx/hollow.h"

#include "image/elf.h"
#include "ptx/isa.h"
#include "ptx/words.h"

#include <cuda.h>
#include <string.h>

/* Enough to call printf or to fail an assertion. */
enum { MOST_INSTRUCTIONS = 32 };
/* Far more machine code than those take: its padding, and 8 instructions for each of the PTX's. */
enum { PADDING_BYTES = 512, BYTES_PER_INSTRUCTION = 128 };

static bool only_passes_arguments(const hd_ptx_mnemonic *mnemonic)
{
    const char *opcode = mnemonic->opcode->text;
    if (!hd_ptx_has_word("ld st", opcode, strlen(opcode)))
        return hd_ptx_has_word("mov cvta add call ret exit trap brkpt", opcode, strlen(opcode));
    const char *space = mnemonic->modifier_count ? mnemonic->modifiers[0] : "";
    return hd_ptx_has_word("param local", space, strlen(space));
}

/* One without parameters is meant to be so, like the one by which CUB finds a module's target. */
static bool is_hollow(const hd_ptx_function *kernel)
{
    if (!kernel->parameters.count || kernel->instruction_count > MOST_INSTRUCTIONS)
        return false;
    for (uint32_t i = 0; i < kernel->instruction_count; i++)
        if (!only_passes_arguments(kernel->instructions[i].mnemonic))
            return false;
    for (uint32_t i = 0; i < kernel->references.count; i++) {
        const hd_ptx_symbol *callee = kernel->references.items[i];
        if (callee->kind != HD_PTX_FUNCTION || callee->defined)
            return false;
    }
    return true;
}

/* PyTorch compiles its elementwise kernels for vectors of 8 only for sm_90 and sm_100. Those for
 * vectors of 4 take the same arguments and grid, and ask for less alignment. */
const hd_ptx_kernel *hd_ptx_find_replacement(const hd_ptx_module *module,
                                             const hd_ptx_function *kernel)
{
    static const char start[] = "_ZN2at6native29vectorized_elementwise_kernelILi", width[] = "8E";
    const char *name = kernel->symbol->name;
    const size_t at = strlen(start);
    if (strncmp(name, start, at) != 0 || strncmp(name + at, width, strlen(width)) != 0 ||
        !is_hollow(kernel))
        return NULL;
    for (uint32_t i = 0; i < module->contents.kernel_count; i++) {
        const char *other = module->contents.kernels[i].name;
        if (!strncmp(other, start, at) && other[at] == '4' &&
            !strcmp(other + at + 1, name + at + 1))
            return &module->contents.kernels[i];
    }
    return NULL;
}

heddle_status hd_ptx_lacks_body(const hd_ptx_function *kernel, hd_ptx_machine_code *code,
                                bool *lacks, hd_text *log)
{
    *lacks = false;
    if (!code->entry.kind || !is_hollow(kernel))
        return CUDA_SUCCESS;
    const heddle_status status =
        code->cubin.data ? CUDA_SUCCESS
                         : hd_fatbin_unpack(&code->entry, &code->storage, &code->cubin, log);
    hd_elf_symbol symbol;
    *lacks = !status &&
             hd_elf_find_definition(hd_elf_symbol_table(code->cubin, HD_ELF_LINKER_SYMBOLS),
                                    kernel->symbol->name, &symbol) &&
             symbol.size > PADDING_BYTES + BYTES_PER_INSTRUCTION * kernel->instruction_count;
    return status;
}

void hd_ptx_explain_missing_body(const hd_ptx_module *module, uint32_t device, hd_text *log)
{
    const hd_sm target = {module->contents.target, module->contents.target_reach};
    hd_text_printf(log,
                   "its PTX, which is for %s, leaves out the body that its machine code for sm_%u "
                   "has. It needs a build with PTX for sm_%u",
                   hd_sm_name_of(target).text, device, device);
    for (size_t i = 0; hd_sm_modelled(i); i++)
        if (hd_sm_modelled(i) == target.architecture && target.architecture != device)
            hd_text_printf(log, "; under --devices sm_%u the program may choose another kernel",
                           target.architecture);
}
