#include "tools/heddle-cc/constants.h"

#include "config.h"
#include "model/model.h"
#include "tools/heddle-cc/image.h"
#include "util/map.h"

#include <stdlib.h>
#include <string.h>

#define IR_CONSTANT "addrspace(4) "
#define IR_GLOBAL "addrspace(1) "

/* Of a declaration such as ".const .align 4 .b8 name[12] = ...". */
static uint64_t declared_bytes(const char *line)
{
    const char *head = hd_cc_slice(line, strchrnul(line, '=')), *count = strchr(head, '[');
    uint64_t element_bits = strtoull(strrchr(head, '.') + strlen(".b"), NULL, 10);
    return element_bits / 8 * (count ? strtoull(count + 1, NULL, 10) : 1);
}

bool hd_cc_must_move_constants(const char *ptx, const hd_cc_list *marked, bool separate)
{
    hd_cc_list lines = hd_cc_lines(ptx);
    uint64_t bytes = 0;
    bool any_unmarked = false;
    for (uint32_t i = 0; i < lines.count; i++) {
        hd_cc_symbol symbol;
        if (hd_cc_parse_declaration(lines.items[i], &symbol) && symbol.kind == HD_CC_CONSTANT &&
            symbol.linkage != HD_CC_EXTERN) {
            bytes += declared_bytes(lines.items[i]);
            any_unmarked |= !hd_cc_contains(marked, hd_cc_qualified_name(symbol.name));
        }
    }
    return any_unmarked && (separate || bytes > HD_MAX_CONSTANT_BYTES);
}

static size_t name_length(const char *name)
{
    return strcspn(name, " ,)]}");
}

/* The names, each with its '@', of the constants that are defined and not marked. */
static hd_map find_unmarked(const hd_cc_list *lines, const hd_cc_list *marked)
{
    hd_map names = {.arena = &hd_cc_arena};
    for (uint32_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i], *space = strstr(line, "addrspace(");
        size_t length = name_length(line);
        if (*line == '@' && space && hd_cc_after(space, IR_CONSTANT) &&
            !hd_cc_after(line + length, " = external ") &&
            !hd_cc_contains(marked, hd_cc_qualified_name(hd_cc_slice(line + 1, line + length))))
            hd_map_put_text(&names, line, length, (void *)line);
    }
    return names;
}

const char *hd_cc_move_constants(const char *ir, const hd_cc_list *marked)
{
    hd_cc_list lines = hd_cc_lines(ir);
    hd_map moved = find_unmarked(&lines, marked);
    hd_text text = {0};
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *rest = line;
        for (const char *space; (space = strstr(rest, IR_CONSTANT));) {
            /* A use has the name after the space, and a definition at the start of the line. */
            const char *after = space + strlen(IR_CONSTANT), *name = *after == '@' ? after : line;
            hd_text_append(&text, rest, (size_t)(space - rest));
            hd_text_puts(&text, hd_map_get_text(&moved, name, name_length(name)) ? IR_GLOBAL
                                                                                 : IR_CONSTANT);
            rest = after;
        }
        hd_text_printf(&text, "%s\n", rest);
    }
    return hd_cc_finish(&text);
}

bool hd_cc_must_unfold_constants(const char *ptx, const hd_cc_list *settable)
{
    if (HD_LLVM_MAJOR < 20)
        return false;
    hd_cc_list lines = hd_cc_lines(ptx);
    for (uint32_t i = 0; i < lines.count; i++) {
        hd_cc_symbol symbol;
        if (hd_cc_parse_declaration(lines.items[i], &symbol) && symbol.kind == HD_CC_CONSTANT &&
            symbol.linkage == HD_CC_PRIVATE &&
            hd_cc_contains(settable, hd_cc_qualified_name(symbol.name)))
            return true;
    }
    return false;
}

const char *hd_cc_unfold_constants(const char *ir, const hd_cc_list *settable)
{
    hd_cc_list lines = hd_cc_lines(ir);
    hd_text text = {0};
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *end = line + name_length(line);
        const char *rest = hd_cc_after(end, " = internal " IR_CONSTANT "constant ");
        if (rest && hd_cc_contains(settable, hd_cc_qualified_name(hd_cc_slice(line + 1, end))))
            line = HD_CC_FORMAT("%s = internal " IR_CONSTANT "global %s", hd_cc_slice(line, end),
                                rest);
        hd_text_printf(&text, "%s\n", line);
    }
    return hd_cc_finish(&text);
}
