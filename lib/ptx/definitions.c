#include "ptx/definitions.h"

#include <elf.h>
#include <string.h>

static bool fits(uint64_t offset, uint64_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

static void add_name(hd_text *names, const char *name, size_t length)
{
    hd_text_append(names, name, length);
    hd_text_puts(names, "\n");
}

static bool read_section(const char *cubin, size_t size, const Elf64_Ehdr *header, size_t index,
                         Elf64_Shdr *section)
{
    if (index >= header->e_shnum)
        return false;
    memcpy(section, cubin + header->e_shoff + index * sizeof *section, sizeof *section);
    return fits(section->sh_offset, section->sh_size, size);
}

void hd_ptx_list_cubin_definitions(const char *cubin, size_t size, hd_text *names)
{
    Elf64_Ehdr header;
    Elf64_Shdr table, strings;
    if (size < sizeof header)
        return;
    memcpy(&header, cubin, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !fits(header.e_shoff, header.e_shnum * sizeof table, size))
        return;
    size_t index = 0;
    while (!read_section(cubin, size, &header, index, &table) || table.sh_type != SHT_SYMTAB)
        if (++index >= header.e_shnum)
            return;
    if (!read_section(cubin, size, &header, table.sh_link, &strings))
        return;
    Elf64_Sym symbol;
    /* Names can overlap, but those of a sound table add up to no more than its strings. */
    size_t limit = names->length + 2 * strings.sh_size;
    for (size_t at = 0; fits(at, sizeof symbol, table.sh_size) && names->length < limit;
         at += sizeof symbol) {
        memcpy(&symbol, cubin + table.sh_offset + at, sizeof symbol);
        if (ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_shndx == SHN_COMMON || symbol.st_name >= strings.sh_size)
            continue;
        const char *name = cubin + strings.sh_offset + symbol.st_name;
        add_name(names, name, strnlen(name, strings.sh_size - symbol.st_name));
    }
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
