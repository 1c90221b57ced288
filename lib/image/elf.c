#include "image/elf.h"

#include <elf.h>

bool hd_elf_has_magic(hd_bytes file)
{
    return file.size >= SELFMAG && !strncmp((const char *)file.data, ELFMAG, SELFMAG);
}

static bool read_header(hd_bytes file, Elf64_Ehdr *header)
{
    return hd_elf_has_magic(file) && hd_bytes_read(file, 0, header, sizeof *header) &&
           header->e_ident[EI_CLASS] == ELFCLASS64;
}

bool hd_elf_is_host_library(hd_bytes file)
{
    /* These two fields lie alike in 32-bit files, which the loader then refuses by name. */
    Elf64_Ehdr header;
    return hd_elf_has_magic(file) && hd_bytes_read(file, 0, &header, sizeof header) &&
           header.e_type == ET_DYN && header.e_machine != EM_CUDA;
}

bool hd_elf_is_cubin(hd_bytes file)
{
    Elf64_Ehdr header;
    return read_header(file, &header) &&
           (header.e_machine == EM_CUDA || header.e_machine == EM_NONE);
}

hd_bytes hd_elf_program_headers(hd_bytes file)
{
    Elf64_Ehdr header;
    return read_header(file, &header)
               ? hd_bytes_slice(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr))
               : (hd_bytes){0};
}

hd_elf_segment hd_elf_find_segment(hd_bytes file, uint32_t type)
{
    const hd_bytes table = hd_elf_program_headers(file);
    Elf64_Phdr entry;
    for (size_t at = 0; hd_bytes_read(table, at, &entry, sizeof entry); at += sizeof entry)
        if (entry.p_type == type)
            return (hd_elf_segment){entry.p_vaddr, entry.p_memsz, entry.p_align};
    return (hd_elf_segment){0};
}

typedef struct sections {
    hd_bytes file, headers;
    uint32_t names_index;
} sections;

/* With 65,280 sections or more, the first one's header holds what the file's has no room for. */
static sections sections_of(hd_bytes file)
{
    Elf64_Ehdr header;
    Elf64_Shdr first;
    if (!read_header(file, &header) || !header.e_shoff ||
        !hd_bytes_read(file, header.e_shoff, &first, sizeof first))
        return (sections){0};
    uint64_t count = header.e_shnum ? header.e_shnum : HD_MIN(first.sh_size, UINT32_MAX);
    return (sections){file, hd_bytes_slice(file, header.e_shoff, count * sizeof first),
                      header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx};
}

static bool read_section(const sections *all, size_t index, Elf64_Shdr *section)
{
    return hd_bytes_read(all->headers, index * sizeof *section, section, sizeof *section);
}

static hd_bytes contents_of(const sections *all, const Elf64_Shdr *section)
{
    return hd_bytes_slice(all->file, section->sh_offset,
                          section->sh_type == SHT_NOBITS ? 0 : section->sh_size);
}

/* Cut after its last terminator, so that every string in it has one. */
static hd_bytes string_table(const sections *all, size_t index)
{
    Elf64_Shdr section;
    hd_bytes table =
        read_section(all, index, &section) ? contents_of(all, &section) : (hd_bytes){0};
    while (table.size && table.data[table.size - 1])
        table.size--;
    return table;
}

static const char *string_at(hd_bytes table, uint64_t offset)
{
    return offset < table.size ? (const char *)table.data + offset : "";
}

hd_bytes hd_elf_section(hd_bytes file, const char *name)
{
    sections all = sections_of(file);
    hd_bytes names = string_table(&all, all.names_index);
    Elf64_Shdr section;
    for (size_t i = 0; read_section(&all, i, &section); i++)
        if (section.sh_type != SHT_NOBITS && !strcmp(string_at(names, section.sh_name), name))
            return contents_of(&all, &section);
    return (hd_bytes){0};
}

/* The first section of a type, and the strings that its entries refer to. */
static hd_bytes table_of_type(hd_bytes file, uint32_t type, hd_bytes *strings)
{
    sections all = sections_of(file);
    Elf64_Shdr section;
    for (size_t i = 0; read_section(&all, i, &section); i++) {
        if (section.sh_type == type) {
            *strings = string_table(&all, section.sh_link);
            return contents_of(&all, &section);
        }
    }
    return *strings = (hd_bytes){0};
}

hd_elf_symbols hd_elf_symbol_table(hd_bytes file, hd_elf_table which)
{
    hd_elf_symbols table;
    table.entries = table_of_type(file, which == HD_ELF_DYNAMIC_SYMBOLS ? SHT_DYNSYM : SHT_SYMTAB,
                                  &table.names);
    return table;
}

bool hd_elf_symbol_at(hd_elf_symbols table, size_t index, hd_elf_symbol *symbol)
{
    Elf64_Sym entry;
    if (!hd_bytes_read(table.entries, index * sizeof entry, &entry, sizeof entry))
        return false;
    *symbol = (hd_elf_symbol){.name = string_at(table.names, entry.st_name),
                              .value = entry.st_value,
                              .size = entry.st_size,
                              .section = entry.st_shndx,
                              .is_defined = entry.st_shndx != SHN_UNDEF,
                              .is_common = entry.st_shndx == SHN_COMMON,
                              .is_data = ELF64_ST_TYPE(entry.st_info) == STT_OBJECT,
                              .is_function = ELF64_ST_TYPE(entry.st_info) == STT_FUNC,
                              .is_thread_local = ELF64_ST_TYPE(entry.st_info) == STT_TLS,
                              .is_global = ELF64_ST_BIND(entry.st_info) == STB_GLOBAL};
    return true;
}

static bool find_symbol(hd_elf_symbols table, const char *name, bool defined, hd_elf_symbol *symbol)
{
    for (size_t i = 0; hd_elf_symbol_at(table, i, symbol); i++)
        if (symbol->is_defined == defined && !strcmp(symbol->name, name))
            return true;
    return false;
}

bool hd_elf_find_definition(hd_elf_symbols table, const char *name, hd_elf_symbol *symbol)
{
    return find_symbol(table, name, true, symbol);
}

bool hd_elf_imports(hd_bytes file, const char *name)
{
    hd_elf_symbol symbol;
    return find_symbol(hd_elf_symbol_table(file, HD_ELF_DYNAMIC_SYMBOLS), name, false, &symbol);
}

static bool find_dynamic(hd_bytes file, int64_t tag, size_t index, Elf64_Dyn *entry,
                         hd_bytes *strings)
{
    hd_bytes table = table_of_type(file, SHT_DYNAMIC, strings);
    for (size_t at = 0; hd_bytes_read(table, at, entry, sizeof *entry); at += sizeof *entry)
        if (entry->d_tag == tag && index-- == 0)
            return true;
    return false;
}

static const char *dynamic_string(hd_bytes file, int64_t tag, size_t index)
{
    Elf64_Dyn entry;
    hd_bytes strings;
    return find_dynamic(file, tag, index, &entry, &strings) ? string_at(strings, entry.d_un.d_val)
                                                            : NULL;
}

const char *hd_elf_needed_library(hd_bytes file, size_t index)
{
    return dynamic_string(file, DT_NEEDED, index);
}

const char *hd_elf_soname(hd_bytes file)
{
    return dynamic_string(file, DT_SONAME, 0);
}

bool hd_elf_has_initializer(hd_bytes file)
{
    Elf64_Dyn entry;
    hd_bytes strings;
    return find_dynamic(file, DT_INIT, 0, &entry, &strings);
}

bool hd_elf_needs_static_tls(hd_bytes file)
{
    Elf64_Dyn flags;
    hd_bytes strings;
    return find_dynamic(file, DT_FLAGS, 0, &flags, &strings) && flags.d_un.d_val & DF_STATIC_TLS;
}

bool hd_elf_may_need_static_tls(hd_bytes file)
{
    if (hd_elf_needs_static_tls(file))
        return true;
    const hd_elf_symbols exports = hd_elf_symbol_table(file, HD_ELF_DYNAMIC_SYMBOLS);
    hd_elf_symbol symbol;
    for (size_t i = 0; hd_elf_symbol_at(exports, i, &symbol); i++)
        if (symbol.is_defined && symbol.is_thread_local)
            return true;
    return false;
}

/* `list` holds the relocations that fill an array of constructors, in order. */
static bool move_to_front(uint8_t *list, size_t size, hd_elf_symbols symbols,
                          const hd_elf_symbol *wanted)
{
    hd_bytes view = {list, size};
    Elf64_Rela entry;
    hd_elf_symbol base;
    for (size_t at = sizeof entry; hd_bytes_read(view, at, &entry, sizeof entry);
         at += sizeof entry) {
        if (!hd_elf_symbol_at(symbols, ELF64_R_SYM(entry.r_info), &base) ||
            base.section != wanted->section ||
            base.value + (uint64_t)entry.r_addend != wanted->value)
            continue;
        for (size_t moved = 0; moved <= at; moved += sizeof entry) {
            memcpy(&entry, list + moved, sizeof entry);
            entry.r_offset = moved < at ? entry.r_offset + sizeof(Elf64_Addr) : 0;
            memcpy(list + moved, &entry, sizeof entry);
        }
        return true;
    }
    return false;
}

bool hd_elf_run_constructor_first(void *object, size_t size, const char *name)
{
    hd_bytes file = {object, size};
    hd_elf_symbols symbols = hd_elf_symbol_table(file, HD_ELF_LINKER_SYMBOLS);
    hd_elf_symbol wanted;
    if (!find_symbol(symbols, name, true, &wanted))
        return false;
    sections all = sections_of(file);
    Elf64_Shdr list, filled;
    bool changed = false;
    for (size_t i = 0; read_section(&all, i, &list); i++) {
        hd_bytes entries = contents_of(&all, &list);
        if (list.sh_type == SHT_RELA && read_section(&all, list.sh_info, &filled) &&
            filled.sh_type == SHT_INIT_ARRAY)
            changed |= move_to_front((uint8_t *)entries.data, entries.size, symbols, &wanted);
    }
    return changed;
}
