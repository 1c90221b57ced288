#include "tools/heddle-cc/rewrite.h"

#include "tools/heddle-cc/attributes.h"

#include <ctype.h>
#include <string.h>

hd_cc_side hd_cc_side_at(const hd_cc_token *token)
{
    for (hd_cc_token *body = token->parent; body; body = body->parent) {
        if (!hd_cc_token_is(body, "{"))
            continue;
        hd_cc_token *head = hd_cc_statement_start(body);
        bool host = hd_cc_find_attribute(head, body, "host");
        if (hd_cc_find_attribute(head, body, "global") ||
            hd_cc_find_attribute(head, body, "device"))
            return host ? HD_CC_BOTH : HD_CC_DEVICE;
        if (host)
            break;
    }
    return HD_CC_HOST;
}

/* __ubuf__ places a variable in shared memory. On a pointer it describes the target, and
 * __shared__ would make one pointer for the whole block. */
static void rewrite_ubuf(hd_cc_token *keyword)
{
    bool variable = (!keyword->parent || hd_cc_token_is(keyword->parent, "{")) &&
                    !HD_CC_TOKEN_IN(hd_cc_statement_start(keyword), "typedef", "using");
    const hd_cc_token *end = hd_cc_statement_end(keyword);
    for (hd_cc_token *token = keyword; variable && token < end; token = hd_cc_next(token)) {
        hd_cc_token *close = hd_cc_token_is(token, "<") ? hd_cc_closing_angle(token) : NULL;
        if (close)
            token = close;
        else if (HD_CC_TOKEN_IN(token, "[", "=", ","))
            break;
        else if (HD_CC_TOKEN_IN(token, "*", "&", ">") ||
                 (hd_cc_token_is(token, "(") && HD_CC_TOKEN_IN(token + 1, "*", "&")))
            variable = false;
    }
    keyword->replacement = variable ? "__attribute__((shared))" : "";
}

/* nvcc ignores an unrolling hint that no loop follows. */
static void check_pragma(hd_cc_token *pragma)
{
    if (HD_CC_STARTS_ANY(pragma->text, "#pragma unroll", "#pragma nounroll") &&
        !HD_CC_TOKEN_IN(pragma + 1, "for", "while", "do"))
        pragma->replacement = "";
}

/* A kernel may be called a device function too, as Ascend's are; clang sees a conflict. */
static void check_kernel(hd_cc_token *global)
{
    const hd_cc_token *end = global;
    while (end->kind != HD_CC_TOKEN_EDGE && !HD_CC_TOKEN_IN(end, "void", ";", "{"))
        end++;
    hd_cc_token *device = hd_cc_find_attribute(hd_cc_statement_start(global), end, "device");
    if (device)
        hd_cc_erase(device, device + HD_CC_ATTRIBUTE_TOKENS);
}

/* Where an asm statement has operands, clang wants commas between them, and a register written
 * %%name. nvcc insists on neither. */
static void rewrite_asm(const hd_cc_rewrite *rewrite, hd_cc_token *keyword)
{
    hd_cc_token *open = keyword + 1;
    while (open->kind == HD_CC_TOKEN_NAME)
        open++;
    hd_cc_token *end = open + (open->kind != HD_CC_TOKEN_EDGE);
    while (end->kind == HD_CC_TOKEN_LITERAL)
        end++;
    if (!hd_cc_token_is(open, "(") || !HD_CC_TOKEN_IN(end, ":", "::"))
        return;
    hd_cc_side side = hd_cc_side_at(keyword);
    if (side == HD_CC_HOST || (side == HD_CC_BOTH && !rewrite->for_device))
        return;
    for (hd_cc_token *token = end; open->partner && token < open->partner;
         token = hd_cc_next(token))
        if (token->kind == HD_CC_TOKEN_LITERAL && hd_cc_token_is(token - 1, ")"))
            token->before = ",";
    bool after_percent = false; /* carries over, since a name may begin in the next literal */
    for (hd_cc_token *literal = open + 1; literal < end; literal++) {
        hd_text text = {0};
        for (const char *at = literal->text; at < literal->text + literal->length; at++) {
            if (after_percent && (isalpha((uint8_t)*at) || *at == '_'))
                hd_text_puts(&text, "%");
            hd_text_append(&text, at, 1);
            if (*at != '"')
                after_percent = *at == '%' && !after_percent;
        }
        literal->replacement = hd_cc_finish(&text);
    }
}

/* std::declval is never called, yet clang keeps it from the signatures of device functions. */
static void share_declval(hd_cc_token *name)
{
    if (hd_cc_token_is(name + 1, "(") && name[-1].kind == HD_CC_TOKEN_NAME &&
        hd_cc_token_is(hd_cc_statement_start(name), "template"))
        hd_cc_insert_before(name, "__attribute__((host, device)) ");
}

static bool follows_space(hd_cc_token *token)
{
    hd_cc_token *start = hd_cc_statement_start(token);
    return !HD_CC_TOKEN_IN(token - 1, "struct", "class", "union") &&
           (hd_cc_find_attribute(start, token, "shared") ||
            hd_cc_find_attribute(start, token, "device") ||
            hd_cc_find_attribute(start, token, "constant")) &&
           token[1].partner && !HD_CC_TOKEN_IN(token[1].partner + 1, ";", "[", "=", ",", "{");
}

/* The headers define texture<> and surface<> as `hidden`, which becomes `name` only in a source
 * that uses the template. CUDA 12 removed them, and left their names to programs. */
static void reveal_template(const hd_cc_source *source, const char *name, const char *hidden)
{
    bool used = false;
    for (const hd_cc_token *token = source->first; token < source->end; token++) {
        if (!hd_cc_token_is(token, name))
            continue;
        if (HD_CC_TOKEN_IN(token - 1, "struct", "class"))
            return;
        used |= hd_cc_token_is(token + 1, "<") && !HD_CC_TOKEN_IN(token - 1, ".", "->");
    }
    for (hd_cc_token *token = source->first; used && token < source->end; token++)
        if (hd_cc_token_is(token, hidden))
            token->replacement = name;
}

/* For nvcc the built-in variables are plain externs, and some headers declare them again. */
static void check_extern(hd_cc_token *keyword)
{
    if (hd_cc_token_is(keyword + 1, "const") && HD_CC_TOKEN_IN(keyword + 2, "dim3", "uint3") &&
        HD_CC_TOKEN_IN(keyword + 3, "threadIdx", "blockIdx", "blockDim", "gridDim"))
        hd_cc_erase(keyword, hd_cc_statement_end(keyword));
}

/* Libraries prefer __builtin_logf and the like, unless they recognise clang, for which those are
 * calls of a C library that the device lacks. */
static void call_device_library(hd_cc_token *builtin)
{
    static const char functions[] =
        " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fdim"
        " fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround"
        " modf nextafter pow remainder remquo scalbln scalbn sin sinh tan tanh tgamma ";
    const char *name = hd_cc_after(hd_cc_spell(builtin, builtin + 1), HD_CC_BUILTIN);
    const int length = (int)strlen(name);
    if (strstr(functions, HD_CC_FORMAT(" %s ", name)) ||
        (name[length - 1] == 'f' && strstr(functions, HD_CC_FORMAT(" %.*s ", length - 1, name))))
        builtin->replacement = HD_CC_FORMAT(" ::%s", name);
}

void hd_cc_rewrite_source(hd_cc_rewrite *rewrite)
{
    reveal_template(&rewrite->source, "texture", "__heddle_texture");
    reveal_template(&rewrite->source, "surface", "__heddle_surface");
    for (hd_cc_token *token = rewrite->source.first; token < rewrite->source.end; token++) {
        if (token->kind == HD_CC_TOKEN_PRAGMA)
            check_pragma(token);
        else if (hd_cc_token_is(token, "<"))
            hd_cc_rewrite_launch(rewrite, token);
        else if (hd_cc_is_attribute(token, "device") || hd_cc_is_attribute(token, "constant") ||
                 hd_cc_is_attribute(token, "managed"))
            hd_cc_rewrite_variable(rewrite, token);
        else if (hd_cc_is_attribute(token, "global"))
            check_kernel(token);
        else if (HD_CC_TOKEN_IN(token, "asm", "__asm", "__asm__"))
            rewrite_asm(rewrite, token);
        else if (HD_CC_TOKEN_IN(token, "declval", "__declval"))
            share_declval(token);
        else if (hd_cc_token_is(token, "alignas") && follows_space(token))
            token->replacement = "_Alignas"; /* which may stand among the specifiers */
        else if (hd_cc_token_is(token, "extern"))
            check_extern(token);
        else if (hd_cc_token_is(token, "__ubuf__"))
            rewrite_ubuf(token);
        else if (rewrite->source.freestanding && hd_cc_after(token->text, HD_CC_BUILTIN))
            call_device_library(token);
        else if (token->kind == HD_CC_TOKEN_LITERAL && hd_cc_token_is(token - 1, "(") &&
                 hd_cc_token_is(token - 2, "annotate"))
            rewrite->has_annotations |= hd_cc_after(token->text, HD_CC_ANNOTATION) != NULL;
    }
}
