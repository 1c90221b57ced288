/* From a kernel's description of its parameters to libffi's. */
#include "simt/native/kernel.h"

#include <string.h>

#define MAX_NESTING 16
/* No launch can pass more. */
#define MAX_BYTES 32768

typedef struct member_parser {
    hd_arena *arena;
    const char *cursor;
} member_parser;

static ffi_type *integer_type(uint32_t size, bool is_signed)
{
    switch (size) {
    case 1: return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
    case 2: return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
    case 4: return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
    case 8: return is_signed ? &ffi_type_sint64 : &ffi_type_uint64;
    default: return NULL;
    }
}

static ffi_type *member_type(char letter)
{
    switch (letter) {
    case 'b': return &ffi_type_uint8;
    case 'h': return &ffi_type_uint16;
    case 'i': return &ffi_type_uint32;
    case 'l': return &ffi_type_uint64;
    case 'p': return &ffi_type_pointer;
    case 'f': return &ffi_type_float;
    case 'd': return &ffi_type_double;
    default: return NULL;
    }
}

static uint32_t parse_count(member_parser *parser)
{
    if (*parser->cursor < '0' || *parser->cursor > '9')
        return 1;
    uint32_t count = 0;
    for (; *parser->cursor >= '0' && *parser->cursor <= '9'; parser->cursor++)
        count = HD_MIN(count * 10 + (uint32_t)(*parser->cursor - '0'), MAX_BYTES + 1U);
    return count;
}

/* Reads members up to `end`, and lays them out. Null if they are malformed or too large. */
static ffi_type *parse_structure(member_parser *parser, char end, unsigned depth)
{
    HD_VECTOR(ffi_type *) members = {0};
    size_t least_size = 0;
    while (*(parser->cursor += strspn(parser->cursor, " ")) != end) {
        uint32_t count = parse_count(parser);
        char letter = *parser->cursor++;
        ffi_type *type = letter == '{' && depth < MAX_NESTING
                             ? parse_structure(parser, '}', depth + 1)
                             : member_type(letter);
        if (!type || (least_size += count * type->size) > MAX_BYTES)
            return NULL;
        while (count--)
            HD_PUSH(parser->arena, members, type);
    }
    parser->cursor++;
    HD_PUSH(parser->arena, members, NULL);
    ffi_type *structure = HD_NEW(parser->arena, ffi_type);
    *structure = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = members.items};
    return ffi_get_struct_offsets(FFI_DEFAULT_ABI, structure, NULL) == FFI_OK ? structure : NULL;
}

static ffi_type *parameter_type(const heddle_parameter *parameter, hd_arena *arena)
{
    switch (parameter->kind) {
    case 'f':
    case 'd': return member_type(parameter->kind);
    case 'n':
    case 'u': return integer_type(parameter->size, parameter->kind == 'n');
    case 's':
        return parameter->members
                   ? parse_structure(&(member_parser){arena, parameter->members}, '\0', 0)
                   : NULL;
    default: return NULL;
    }
}

bool hd_native_read_signature(hd_native_kernel *kernel, hd_arena *arena, hd_text *log)
{
    const heddle_kernel_info *info = kernel->info;
    if (info->version != HEDDLE_KERNEL_VERSION) {
        hd_text_printf(log, "%s was built for version %u of heddle/kernel.h, not %d\n",
                       kernel->name, info->version, HEDDLE_KERNEL_VERSION);
        return false;
    }
    for (uint32_t i = 0; i < HEDDLE_KERNEL_MAX_PARAMETERS && info->parameters[i].kind; i++) {
        const heddle_parameter *parameter = &info->parameters[i];
        ffi_type *type = kernel->types[i] = parameter_type(parameter, arena);
        if (!type) {
            hd_text_printf(log, "parameter %u of %s has %s\n", i + 1, kernel->name,
                           parameter->kind == 's' ? "a malformed list of members"
                                                  : "a type that cannot be passed");
            return false;
        }
        if (type->size != parameter->size || type->alignment != parameter->alignment) {
            hd_text_printf(log,
                           "parameter %u of %s has size %u and alignment %u, but its members as "
                           "listed give %zu and %u\n",
                           i + 1, kernel->name, parameter->size, parameter->alignment, type->size,
                           type->alignment);
            return false;
        }
        kernel->offsets[i] = (uint32_t)hd_round_up(kernel->parameter_bytes, parameter->alignment);
        kernel->parameter_bytes = kernel->offsets[i] + parameter->size;
        kernel->parameter_count++;
    }
    return ffi_prep_cif(&kernel->call, FFI_DEFAULT_ABI, kernel->parameter_count, &ffi_type_void,
                        kernel->types) == FFI_OK;
}
