#include "ptx/definitions.h"

#include "image/elf.h"

#include <string.h>

static void add_name(hd_text *names, const char *name, size_t length)
{
    hd_text_append(names, name, length);
    hd_text_puts(names, "\n");
}

void hd_ptx_list_cubin_definitions(hd_bytes cubin, hd_text *names)
{
    hd_elf_symbols table = hd_elf_symbol_table(cubin, HD_ELF_LINKER_SYMBOLS);
    hd_elf_symbol symbol;
    /* Names can overlap, but those of a sound table add up to no more than its strings. */
    size_t limit = names->length + 2 * table.names.size;
    for (size_t i = 0; names->length < limit && hd_elf_symbol_at(table, i, &symbol); i++)
        if (symbol.is_global && symbol.is_defined && !symbol.is_common)
            add_name(names, symbol.name, strlen(symbol.name));
}

/* In `.visible .func (.param .b32 r) name(` and `.visible .global .align 4 .u32 name`, the name is
 * the first word outside parentheses that is neither a directive nor a number. */
void hd_ptx_list_text_definitions(const char *text, hd_text *names)
{
    static const char separators[] = " \t\r\n()[]{},;=";
    while ((text = strstr(text, ".visible"))) {
        for (int depth = 0; *text;) {
            size_t length = strcspn(text, separators);
            if (length && !depth && !strchr(".0123456789", *text)) {
                add_name(names, text, length);
                break;
            }
            depth += (*text == '(') - (*text == ')');
            text += length ? length : 1;
        }
    }
}
