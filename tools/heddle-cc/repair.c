#include "tools/heddle-cc/repair.h"

#include "tools/heddle-cc/rewrite.h"

#include <stdlib.h>
#include <string.h>

const char *const hd_cc_repair_flags[] = {"-fsyntax-only",
                                          "-w",
                                          "-ferror-limit=0",
                                          "-fno-caret-diagnostics",
                                          "-fno-color-diagnostics",
                                          "-fmessage-length=0",
                                          "-Xclang",
                                          "-fno-diagnostics-use-presumed-location",
                                          NULL};

/* Inserts `text` unless an earlier round did. */
static bool insert_once(hd_cc_token *token, const char *text)
{
    if (token->before && strstr(token->before, text))
        return false;
    hd_cc_insert_before(token, text);
    return true;
}

static bool has_space(hd_cc_token *name, const char *space)
{
    return hd_cc_find_attribute(hd_cc_statement_start(name), name, space);
}

/* Gives the declaration whose name is at `to` the execution spaces of the one at `from`. */
static bool copy_spaces(hd_cc_token *to, hd_cc_token *from)
{
    static const char *const spaces[] = {"host", "device", "global"};
    bool changed = false;
    for (size_t i = 0; i < HD_COUNT(spaces); i++)
        if (has_space(from, spaces[i]) && !has_space(to, spaces[i]))
            changed |= insert_once(hd_cc_qualified_start(to),
                                   HD_CC_FORMAT(" __attribute__((%s)) ", spaces[i]));
    return changed;
}

/* nvcc adds up what a function's declarations say; clang wants them all to agree. */
static bool merge_spaces(hd_cc_token *later, hd_cc_token *earlier)
{
    bool changed = copy_spaces(later, earlier);
    changed |= copy_spaces(earlier, later);
    if (has_space(later, "device") != has_space(earlier, "device")) { /* the other is the host's */
        changed |= insert_once(hd_cc_qualified_start(later), " __attribute__((host)) ");
        changed |= insert_once(hd_cc_qualified_start(earlier), " __attribute__((host)) ");
    }
    return changed;
}

/* The name of the declarator that starts at `*at`, which moves to its comma or to `end`. */
static hd_cc_token *next_declarator(hd_cc_token **at, const hd_cc_token *end)
{
    hd_cc_token *name = NULL, *token = *at;
    for (; token < end && !HD_CC_TOKEN_IN(token, ",", "="); token = hd_cc_next(token)) {
        if (hd_cc_token_is(token, "<") && hd_cc_closing_angle(token))
            token = hd_cc_closing_angle(token);
        else if (token->kind == HD_CC_TOKEN_NAME && !hd_cc_token_is(token + 1, "("))
            name = token;
    }
    *at = token;
    return name;
}

/* nvcc runs no constructor for a shared variable. So each becomes a reference to plain bytes, with
 * the declaration turned into a typedef to keep its type. */
static bool skip_construction(hd_cc_token *variable, hd_cc_token *note)
{
    (void)note;
    hd_cc_token *start = hd_cc_statement_start(variable), *end = hd_cc_statement_end(variable);
    hd_cc_token *shared = hd_cc_find_attribute(start, variable, "shared");
    if (!shared || shared->replacement || hd_cc_side_at(variable) == HD_CC_HOST)
        return false;
    for (hd_cc_token *token = variable; token < end; token = hd_cc_next(token))
        if (HD_CC_TOKEN_IN(token, "=", "{") || hd_cc_token_is(variable + 1, "("))
            return false; /* an initialiser is an error for nvcc too */
    for (hd_cc_token *token = start; token < variable; token = hd_cc_next(token)) {
        if (hd_cc_token_is(token, "static"))
            token->replacement = "";
        else if (hd_cc_is_attribute(token, "device"))
            hd_cc_erase(token, token + HD_CC_ATTRIBUTE_TOKENS);
    }
    hd_cc_erase(shared, shared + HD_CC_ATTRIBUTE_TOKENS);
    shared->replacement = " typedef ";
    for (hd_cc_token *at = start, *name; at < end && (name = next_declarator(&at, end)); at++) {
        const char *plain = hd_cc_spell(name, name + 1);
        const char *type = name->replacement = HD_CC_FORMAT("__type_of_%s", plain);
        hd_cc_insert_after(end, HD_CC_FORMAT(" __attribute__((shared, aligned(__alignof__(%s)))) "
                                             "char %s_[sizeof(%s)]; %s &%s = *(%s *)%s_;",
                                             type, plain, type, type, plain, type, plain));
    }
    return true;
}

/* nvcc ignores the size of an extern shared array. */
static bool drop_array_size(hd_cc_token *attribute, hd_cc_token *note)
{
    (void)note;
    hd_cc_token *open = attribute;
    while (open->kind != HD_CC_TOKEN_EDGE && !HD_CC_TOKEN_IN(open, "[", ";"))
        open++;
    if (!open->partner || open->partner == open + 1 || open[1].replacement)
        return false;
    hd_cc_erase(open + 1, open->partner);
    return true;
}

/* In device code nvcc lets a jump pass `int x = 1;`, which is `int x; x = 1;` in effect. */
static bool split_initialization(hd_cc_token *jump, hd_cc_token *name)
{
    hd_cc_token *end = hd_cc_statement_end(name), *start = hd_cc_statement_start(name);
    if (hd_cc_side_at(jump) != HD_CC_DEVICE || !hd_cc_token_is(name + 1, "=") || name->after)
        return false;
    for (hd_cc_token *token = name; token < end; token = hd_cc_next(token))
        if (hd_cc_token_is(token, ","))
            return false;
    for (hd_cc_token *token = name - 1; token >= start && !hd_cc_token_is(token, "*"); token--)
        if (hd_cc_token_is(token, "const"))
            token->replacement = "";
    name->after = HD_CC_FORMAT("; %s", hd_cc_spell(name, name + 1));
    return true;
}

/* nvcc only warns when a __host__ __device__ function calls the host's on a path that the device
 * is not meant to take. Such a call becomes a fault. */
static bool fault_on_host_call(hd_cc_token *name, hd_cc_token *note)
{
    (void)note;
    hd_cc_token *arguments = name + 1, *start = hd_cc_qualified_start(name);
    if (hd_cc_token_is(arguments, "<") && hd_cc_closing_angle(arguments))
        arguments = hd_cc_closing_angle(arguments) + 1;
    while (HD_CC_TOKEN_IN(start - 1, ".", "->") && start[-2].kind == HD_CC_TOKEN_NAME)
        start = hd_cc_qualified_start(start - 2);
    if (name->kind != HD_CC_TOKEN_NAME || !hd_cc_token_is(arguments, "(") || !arguments->partner ||
        HD_CC_TOKEN_IN(start - 1, ".", "->") ||
        (start[-1].kind == HD_CC_TOKEN_NAME &&
         !HD_CC_TOKEN_IN(start - 1, "return", "else", "do")) ||
        arguments->partner->after)
        return false;
    hd_cc_insert_before(start, " ::__heddle::__host_call<decltype(");
    arguments->partner->after = HD_CC_FORMAT(")>(\"%s is a host function\", __FILE__, __LINE__)",
                                             hd_cc_spell(name, name + 1));
    return true;
}

/* gcc lets a variable-length array have initial values. They are copied in after its declaration.
 */
static bool assign_elements(hd_cc_token *size, hd_cc_token *note)
{
    (void)note;
    hd_cc_token *name = size;
    while (name->parent && !hd_cc_token_is(name->parent, "{"))
        name = name->parent;
    while (hd_cc_token_is(name, "["))
        name = hd_cc_previous(name);
    hd_cc_token *first = name + 1, *end = hd_cc_statement_end(name);
    while (hd_cc_token_is(first, "["))
        first = hd_cc_next(first);
    hd_cc_token *open = first + hd_cc_token_is(first, "=");
    if (!hd_cc_token_is(open, "{") || !open->partner || open->replacement ||
        !hd_cc_token_is(end, ";"))
        return false;
    const char *values = hd_cc_spell(open, open->partner + 1), *array = hd_cc_spell(name, name + 1);
    hd_cc_erase(first, open->partner + 1);
    hd_cc_insert_after(end, HD_CC_FORMAT(" if (__is_trivial(__remove_all_extents(__typeof__(%s)))) "
                                         "__builtin_memset((void *)%s, 0, sizeof %s);",
                                         array, array, array));
    if (strspn(values, "{0.f, }") < strlen(values))
        hd_cc_insert_after(end, HD_CC_FORMAT(" { const __typeof__(*%s) __v[] = %s; for (const auto "
                                             "&__e : __v) %s[&__e - __v] = __e; }",
                                             array, values, array));
    return true;
}

static bool compare_with_null(hd_cc_token *comparison, hd_cc_token *note)
{
    (void)note;
    hd_cc_token *zero = comparison + (hd_cc_token_is(comparison + 1, "=") ? 2 : 1);
    return HD_CC_TOKEN_IN(zero, "0", "__null") && insert_once(zero, "(const volatile void *)");
}

/* NVRTC has no standard headers, so its programs define the integer types, sometimes as another
 * type of the same size. The library's definition then serves. */
static bool keep_integer_type(hd_cc_token *name, hd_cc_token *note)
{
    (void)note;
    if (name->replacement || !HD_CC_TOKEN_IN(name, "int8_t", "int64_t", "uint64_t", "intptr_t",
                                             "uintptr_t", "size_t", "ptrdiff_t", "clock_t"))
        return false;
    const char *type = hd_cc_spell(name, name + 1);
    name->replacement = HD_CC_FORMAT("__own_%s", type);
    hd_cc_insert_after(
        hd_cc_statement_end(name),
        HD_CC_FORMAT(" static_assert(sizeof(%s) == sizeof(%s), \"%s has the wrong size\");",
                     name->replacement, type, type));
    return true;
}

/* NVRTC only declares the device library's functions, so a program may define one itself. */
static bool yield_definition(hd_cc_token *name, hd_cc_token *earlier)
{
    hd_cc_token *body = earlier[1].partner ? earlier[1].partner + 1 : earlier;
    if (name->is_heddles || !earlier->is_heddles || !hd_cc_token_is(body, "{") || body->replacement)
        return false;
    hd_cc_erase(body, hd_cc_next(body));
    body->replacement = ";";
    return true;
}

/* With no host, a variable can only be the device's. */
static bool move_to_device(hd_cc_token *use, hd_cc_token *variable)
{
    (void)use;
    return insert_once(hd_cc_qualified_start(variable), " __attribute__((device)) ");
}

/* nvcc takes a home-made offsetof for a constant. clang does in the arms of this conditional. */
static bool fold_assertion(hd_cc_token *condition, hd_cc_token *note)
{
    (void)note;
    hd_cc_token *end = condition->parent ? condition->parent->partner : NULL;
    if (!end || condition->parent + 1 != condition ||
        !insert_once(condition, " __builtin_constant_p(0) ? ("))
        return false;
    hd_cc_token *comma = end - 1;
    while (comma->kind == HD_CC_TOKEN_LITERAL)
        comma--;
    hd_cc_insert_before(hd_cc_token_is(comma, ",") ? comma : end, ") : 0");
    return true;
}

static bool add_typename(hd_cc_token *type, hd_cc_token *note)
{
    (void)note;
    return insert_once(type, " typename ");
}

/* Without the keyword, `a<T>::f<N>(x)` reads as two comparisons; an error may be at its start. */
static bool add_template(hd_cc_token *name, hd_cc_token *note)
{
    (void)note;
    if (HD_CC_TOKEN_IN(name - 1, "::", ".", "->"))
        return insert_once(name, " template ");
    for (hd_cc_token *first = name; name->kind == HD_CC_TOKEN_NAME;) {
        hd_cc_token *close = hd_cc_token_is(name + 1, "<") ? hd_cc_closing_angle(name + 1) : NULL;
        hd_cc_token *after = (close ? close : name) + 1;
        if (!HD_CC_TOKEN_IN(after, "::", ".", "->"))
            return close && name != first && insert_once(name, " template ");
        name = after + 1;
    }
    return false;
}

typedef struct repair {
    const char *error, *note; /* parts of the messages; no note is needed if null */
    bool (*apply)(hd_cc_token *at_error, hd_cc_token *at_note);
} repair;

static const repair repairs[] = {
    {"cannot overload __", "previous declaration is here", merge_spaces},
    {"out-of-line definition of", "member declaration nearly matches", merge_spaces},
    {"", "target attributes do not match", copy_spaces},
    {"initialization is not supported for __shared__", NULL, skip_construction},
    {"cannot be 'extern'", NULL, drop_array_size},
    {"cannot jump from", "jump bypasses variable initialization", split_initialization},
    {"reference to __host__ function", NULL, fault_on_host_call},
    {"ordered comparison between pointer and zero", NULL, compare_with_null},
    {"redefinition of '", "previous definition is here", yield_definition},
    {"reference to __host__ variable", "declared here", move_to_device},
    {"redefinition with different types", NULL, keep_integer_type},
    {"static assertion expression is not an integral constant", NULL, fold_assertion},
    {"variable-sized object may not be initialized", NULL, assign_elements},
    {"missing 'typename'", NULL, add_typename},
    {"missing 'template' keyword", NULL, add_template},
    {"use 'template' keyword", NULL, add_template},
    {"reference to overloaded function could not be resolved", NULL, add_template},
};

/* The repairs that depend on where an error is, not on what it says. */
static bool repair_place(const hd_cc_source *source, hd_cc_token *token)
{
    if (token->kind != HD_CC_TOKEN_PRAGMA)
        return hd_cc_resolve_launch(source, token);
    bool changed = !token->replacement; /* nvcc ignores a pragma that it cannot follow */
    token->replacement = "";
    return changed;
}

/* Applies what matches an error and one of its notes, or the error alone if `note` is null. */
static bool apply_repairs(const hd_cc_source *source, const char *error, hd_cc_token *at_error,
                          const char *note, hd_cc_token *at_note)
{
    bool changed = false;
    for (const repair *r = repairs; r < repairs + HD_COUNT(repairs); r++) {
        bool note_matches = note ? r->note && strstr(note, r->note) : !r->note;
        if (r->apply == fault_on_host_call && !strstr(error, "in __host__ __device__ function"))
            continue;
        if ((r->apply == move_to_device || r->apply == yield_definition) && !source->freestanding)
            continue;
        if (note_matches && strstr(error, r->error))
            changed |= r->apply(at_error, at_note);
    }
    return changed;
}

bool hd_cc_repair(const hd_cc_source *source, const char *path, const char *text,
                  const char *messages)
{
    HD_VECTOR(size_t) line_starts = {0};
    for (const char *at = text; *at; at += *at == '\n') {
        HD_PUSH(&hd_cc_arena, line_starts, (size_t)(at - text));
        at = strchrnul(at, '\n');
    }
    hd_cc_list lines = hd_cc_lines(messages);
    const char *error = NULL;
    hd_cc_token *at_error = NULL;
    bool changed = false;
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *place = hd_cc_after(lines.items[i], path);
        char *message;
        size_t line = place && *place == ':' ? strtoul(place + 1, &message, 10) : 0;
        if (line == 0 || line > line_starts.count || *message != ':')
            continue;
        size_t column = strtoul(message + 1, &message, 10);
        hd_cc_token *token = hd_cc_token_at(source, line_starts.items[line - 1] + column - 1);
        if (hd_cc_after(message, ": error: ")) {
            error = message;
            at_error = token;
            changed |=
                repair_place(source, token) || apply_repairs(source, error, token, NULL, NULL);
        } else if (error) {
            changed |= apply_repairs(source, error, at_error, message, token);
        }
    }
    return changed;
}
