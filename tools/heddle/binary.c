#include "tools/heddle/binary.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool hd_map_file(const char *path, hd_bytes *file)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat status;
    int error = fstat(fd, &status) ? errno : 0;
    if (!error && !S_ISREG(status.st_mode))
        error = S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
    *file = (hd_bytes){(const uint8_t *)"", 0};
    if (!error && status.st_size) {
        void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (data == MAP_FAILED)
            error = errno;
        else
            *file = (hd_bytes){data, (size_t)status.st_size};
    }
    close(fd);
    errno = error;
    return !error;
}

void hd_unmap_file(hd_bytes file)
{
    if (file.size)
        munmap((void *)file.data, file.size);
}

static hd_bytes slice(hd_bytes whole, uint64_t offset, uint64_t size)
{
    if (!size || offset > whole.size || size > whole.size - offset)
        return (hd_bytes){0};
    return (hd_bytes){whole.data + offset, size};
}

static bool read_item(hd_bytes table, size_t index, void *item, size_t size)
{
    hd_bytes bytes = slice(table, index * size, size);
    if (bytes.data)
        memcpy(item, bytes.data, size);
    return bytes.data;
}

static const char *string_at(hd_bytes table, uint64_t offset)
{
    if (offset >= table.size || !memchr(table.data + offset, 0, table.size - offset))
        return "";
    return (const char *)table.data + offset;
}

hd_bytes hd_elf_section(hd_bytes file, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!read_item(file, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return (hd_bytes){0};
    hd_bytes table = slice(file, header.e_shoff, header.e_shnum * sizeof section);
    if (!read_item(table, header.e_shstrndx, &section, sizeof section))
        return (hd_bytes){0};
    hd_bytes names = slice(file, section.sh_offset, section.sh_size);
    for (size_t i = 0; read_item(table, i, &section, sizeof section); i++)
        if (section.sh_type != SHT_NOBITS && !strcmp(string_at(names, section.sh_name), name))
            return slice(file, section.sh_offset, section.sh_size);
    return (hd_bytes){0};
}

bool hd_elf_imports(hd_bytes file, const char *symbol)
{
    hd_bytes table = hd_elf_section(file, ".dynsym"), names = hd_elf_section(file, ".dynstr");
    Elf64_Sym entry;
    for (size_t i = 0; read_item(table, i, &entry, sizeof entry); i++)
        if (entry.st_shndx == SHN_UNDEF && !strcmp(string_at(names, entry.st_name), symbol))
            return true;
    return false;
}

const char *hd_elf_dynamic_string(hd_bytes file, int64_t tag, size_t index)
{
    hd_bytes table = hd_elf_section(file, ".dynamic"), names = hd_elf_section(file, ".dynstr");
    Elf64_Dyn entry;
    for (size_t i = 0; read_item(table, i, &entry, sizeof entry); i++)
        if (entry.d_tag == tag && index-- == 0)
            return string_at(names, entry.d_un.d_val);
    return NULL;
}

bool hd_next_fatbin(hd_bytes *rest, hd_bytes *fatbin)
{
    /* The magic number, version 1 and a header of 16 bytes; the size of the entries follows. */
    static const uint8_t signature[8] = {0x50, 0xED, 0x55, 0xBA, 1, 0, 16, 0};
    for (const uint8_t *start;
         rest->size && (start = memmem(rest->data, rest->size, signature, sizeof signature));) {
        *rest = (hd_bytes){start, rest->size - (size_t)(start - rest->data)};
        uint64_t entries;
        bool whole =
            read_item(*rest, 1, &entries, sizeof entries) && entries && entries <= rest->size - 16;
        *fatbin = (hd_bytes){start, whole ? 16 + entries : sizeof signature};
        *rest = (hd_bytes){start + fatbin->size, rest->size - fatbin->size};
        if (whole)
            return true;
    }
    return false;
}
