#include "tools/heddle-cc/separate.h"

#include "config.h"
#include "tools/heddle-cc/image.h"
#include "util/map.h"

#include <string.h>

#define REGISTER_CALL "__cudaRegisterLinkedBinary__nv_"

static void mirror_symbols(hd_text *text, const char *ptx)
{
    hd_cc_list lines = hd_cc_lines(ptx);
    hd_map seen = {.arena = &hd_cc_arena}; /* a function may be declared, then defined */
    hd_text_puts(text, "\t.section .data.rel.ro.heddle_symbols,\"aw\",@progbits\n");
    for (uint32_t i = 0; i < lines.count; i++) {
        hd_cc_symbol symbol;
        if (!hd_cc_parse_declaration(lines.items[i], &symbol) || symbol.linkage == HD_CC_PRIVATE ||
            symbol.kind == HD_CC_SHARED || hd_cc_driver_supplies(symbol.name) ||
            hd_map_get_text(&seen, symbol.name, strlen(symbol.name)))
            continue;
        hd_map_put_text(&seen, symbol.name, strlen(symbol.name), &seen);
        const char *mirror = HD_CC_FORMAT("\"%s.device\"", symbol.name);
        hd_text_printf(text, "\t.%s %s\n\t.hidden %s\n",
                       symbol.linkage == HD_CC_WEAK ? "weak" : "globl", mirror, mirror);
        hd_text_printf(text, symbol.linkage == HD_CC_EXTERN ? "\t.quad %s\n" : "%s:\n", mirror);
    }
}

const char *hd_cc_make_linkable(const char *assembly, const char *ptx)
{
    if (!strstr(assembly, REGISTER_CALL) || !strstr(assembly, "\n__cuda_fatbin_wrapper:"))
        hd_cc_fail("%s did not register the device code, so no kernel would run", HD_CLANG);
    hd_cc_list lines = hd_cc_lines(assembly);
    hd_text text = {0};
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *call = strstr(line, REGISTER_CALL);
        if (call) {
            const char *rest = call + strlen(REGISTER_CALL);
            hd_text_printf(&text, "%s__heddle_register_linked%s\n", hd_cc_slice(line, call),
                           rest + strspn(rest, "0123456789abcdef"));
        } else if (!strstr(line, "__fatbinwrap__nv_")) { /* the same for files of the same name */
            hd_text_printf(&text, "%s\n", line);
        }
    }
    hd_text_printf(&text,
                   "\t.section heddle_linked,\"awR\",@progbits\n\t.p2align 3\n"
                   "\t.quad __cuda_fatbin_wrapper, %s\n",
                   strstr(assembly, "\n__cuda_register_globals:") ? "__cuda_register_globals"
                                                                  : "0");
    mirror_symbols(&text, ptx);
    return hd_cc_finish(&text);
}
