#include "tools/heddle-cc/image.h"
#include "tools/heddle-cc/steps.h"

void hd_cc_report_usage(const char *ptx)
{
    hd_cc_list lines = hd_cc_lines(ptx);
    for (uint32_t i = 0; i < lines.count; i++) {
        hd_cc_symbol symbol;
        if (hd_cc_parse_declaration(lines.items[i], &symbol) && symbol.kind == HD_CC_KERNEL)
            hd_cc_note("compiled kernel '%s'", symbol.name);
    }
}
