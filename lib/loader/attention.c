/* PyTorch takes any cuDNN 9 to have attention, which needs the graph API, and does not fall back if
 * that fails. Nothing that cuDNN can say, and no variable, tells it otherwise. But it asks a public
 * function of its own first, so that is made to answer as in a build with no cuDNN. */
#include "image/elf.h"
#include "loader/loader.h"

#include <sys/syscall.h>
#include <unistd.h>

/* bool sdp::can_use_cudnn_attention(const sdp_params &, bool debug) */
#define QUESTION "_ZN3sdp23can_use_cudnn_attentionERKNS_10sdp_paramsEb"

/* It asks for the reason when it has found no other kernel. */
static bool decline(const void *parameters, bool wants_reason)
{
    static const char reason[] = "heddle: warning: Heddle's cuDNN has no attention; allow another "
                                 "back end beside SDPBackend.CUDNN_ATTENTION\n";
    (void)parameters;
    if (wants_reason)
        HD_SYSTEM_CALL(write, STDERR_FILENO, (long)reason, sizeof reason - 1);
    return false;
}

void hd_loader_decline_attention(const struct link_map *object, hd_bytes file)
{
    hd_elf_symbol symbol;
    if (!strstr(object->l_name, "libtorch_cuda") ||
        !hd_elf_find_definition(hd_elf_symbol_table(file, HD_ELF_DYNAMIC_SYMBOLS), QUESTION,
                                &symbol) ||
        symbol.size < HD_JUMP_WITH_WORD_BYTES)
        return;
    uint8_t jump[HD_JUMP_WITH_WORD_BYTES];
    hd_write_jump_with_word(jump, (uintptr_t)decline, 0);
    hd_loader_write_code((uint8_t *)(object->l_addr + symbol.value), jump);
}
