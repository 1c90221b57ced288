/* Turning patterns into forms. */
#include "tests/ptx/forms.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct form_list {
    form *items;
    size_t count, capacity;
} form_list;

bool has(const form *f, const char *word)
{
    for (unsigned i = 1; i < f->word_count; i++)
        if (f->words[i][0] == word[0] && !strcmp(f->words[i], word))
            return true;
    return false;
}

bool is(const form *f, const char *opcode)
{
    return !strncmp(f->words[0], opcode, strlen(opcode));
}

static const char *copy_word(const char *at, const char *stops, char *word, size_t size)
{
    size_t length = strcspn(at, stops);
    ck_assert_uint_lt(length, size);
    memcpy(word, at, length);
    word[length] = '\0';
    return at + length;
}

static const char *parse_operand(form *f, const char *at, form_operand *operand)
{
    char name[24];
    char mark = *at;
    operand->negated = at[-1] == '-' || at[-1] == '!';
    at = copy_word(at + 1, ".,|", name, sizeof name);
    if (*at == '.')
        at = copy_word(at + 1, ",", operand->selector, sizeof operand->selector);
    if (mark == '#') {
        operand->literal = strtoull(name, NULL, 0);
        return at;
    }
    operand->type = name[1] ? find_value_type(name) : f->types[name[0] - '0'];
    ck_assert_msg(operand->type, "bad pattern: %s", f->text);
    return at;
}

static void parse_form(form *f)
{
    const char *at = f->text - 1;
    do {
        char *word = f->words[f->word_count++];
        at = copy_word(at + 1, ". ", word, sizeof f->words[0]);
        if (find_value_type(word))
            f->types[f->type_count++] = find_value_type(word);
    } while (*at == '.');
    while ((at = strpbrk(at, "$#@"))) {
        form_operand operand = {0};
        bool is_cell = *at == '@', is_second = at[-1] == '|';
        at = parse_operand(f, at, &operand);
        f->in_memory |= is_cell;
        if (is_cell || is_second)
            f->extra = operand.type;
        if (!f->result.type && !f->in_memory)
            f->result = operand;
        else if (!is_second)
            f->sources[f->source_count++] = operand;
    }
    if (has(f, "cc"))
        f->extra = find_value_type("u32");
}

static void expand(form_list *list, const char *pattern, reference *expected)
{
    const char *open = strchr(pattern, '{');
    if (open) {
        const char *close = strchr(open, '}');
        for (const char *choice = open; choice < close; choice += 1 + strcspn(choice + 1, ",}")) {
            char text[400];
            snprintf(text, sizeof text, "%.*s%.*s%s", (int)(open - pattern), pattern,
                     (int)strcspn(choice + 1, ",}"), choice + 1, close + 1);
            expand(list, text, expected);
        }
        return;
    }
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        form *larger = realloc(list->items, list->capacity * sizeof(form));
        ck_assert_ptr_nonnull(larger);
        list->items = larger;
    }
    form *f = &list->items[list->count++];
    *f = (form){.expected = expected};
    copy_word(pattern, "", f->text, sizeof f->text);
    parse_form(f);
}

form *expand_forms(const form_pattern *patterns, size_t *count)
{
    form_list list = {0};
    for (; patterns->pattern; patterns++)
        expand(&list, patterns->pattern, patterns->expected);
    *count = list.count;
    return list.items;
}

bool relation_holds(const form *f, bool less, bool equal, bool greater)
{
    bool unordered = !less && !equal && !greater;
    const char *name = f->words[1];
    for (unsigned i = 2; find_value_type(name); i++) /* a video instruction has its types first */
        name = f->words[i];
    if (name[0] == 'n' && name[1] != 'e')
        return unordered == !strcmp(name, "nan");
    if (unordered)
        return name[2] == 'u';
    if (!strncmp(name, "eq", 2) || !strncmp(name, "ne", 2))
        return equal == (name[0] == 'e');
    if (equal)
        return name[1] == 'e' || name[1] == 's';
    return less == (name[0] == 'l');
}
