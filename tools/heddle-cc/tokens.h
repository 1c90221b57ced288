/* A preprocessed source as tokens, with edits that keep every token on its line. */
#ifndef HD_CC_TOKENS_H
#define HD_CC_TOKENS_H

#include "tools/heddle-cc/support.h"

typedef enum hd_cc_token_kind {
    HD_CC_TOKEN_EDGE, /* one stands at each end, so that every real token has two neighbours */
    HD_CC_TOKEN_NAME,
    HD_CC_TOKEN_LITERAL,
    HD_CC_TOKEN_PUNCTUATOR, /* one character, or "::" or "->" */
    HD_CC_TOKEN_PRAGMA      /* the whole line */
} hd_cc_token_kind;

typedef struct hd_cc_token {
    const char *text;
    uint32_t length;
    hd_cc_token_kind kind;
    bool is_heddles;             /* it comes from one of Heddle's headers */
    struct hd_cc_token *partner; /* of a bracket: the one that matches it, if any */
    struct hd_cc_token *parent;  /* the innermost opening bracket around it, if any */

    const char *before, *replacement, *after; /* edits; null for none */
    bool joined;                              /* the space before it is left out */
    size_t offset;                            /* where it was last printed, `before` included */
} hd_cc_token;

typedef struct hd_cc_source {
    hd_cc_token *first, *end; /* the first real token, and the edge after the last */
    bool freestanding;
} hd_cc_source;

hd_cc_source hd_cc_tokenize(const char *text);

/* The source with its edits. */
const char *hd_cc_print_source(const hd_cc_source *source);

/* The token that was last printed at or before `offset`. */
hd_cc_token *hd_cc_token_at(const hd_cc_source *source, size_t offset);

bool hd_cc_token_is(const hd_cc_token *token, const char *text);
bool hd_cc_token_is_any(const hd_cc_token *token, const char *const *texts);
#define HD_CC_TOKEN_IN(token, ...) hd_cc_token_is_any(token, HD_CC_STRINGS(__VA_ARGS__))

/* The original text of [first, end), on one line. */
const char *hd_cc_spell(const hd_cc_token *first, const hd_cc_token *end);

void hd_cc_insert_before(hd_cc_token *token, const char *text);
void hd_cc_insert_after(hd_cc_token *token, const char *text);
void hd_cc_erase(hd_cc_token *first, const hd_cc_token *end);

/* The neighbours of a token, a bracketed group counting as one token at its opening bracket. */
hd_cc_token *hd_cc_next(hd_cc_token *token);
hd_cc_token *hd_cc_previous(hd_cc_token *token);

/* The first token of the declaration or statement that holds `token` at its own level. */
hd_cc_token *hd_cc_statement_start(hd_cc_token *token);

/* The semicolon, or else the closing bracket or edge, that follows `token` at its own level. */
hd_cc_token *hd_cc_statement_end(hd_cc_token *token);

/* The '<' that opens the template arguments that end at `close`, or the reverse; null if none. */
hd_cc_token *hd_cc_opening_angle(hd_cc_token *close);
hd_cc_token *hd_cc_closing_angle(hd_cc_token *open);

/* The first token of the qualifiers, such as `a::b<c>::`, before `name`; itself if it has none. */
hd_cc_token *hd_cc_qualified_start(hd_cc_token *name);

/* Whether `token` starts __attribute__((name)), which is six tokens long. */
bool hd_cc_is_attribute(const hd_cc_token *token, const char *name);
#define HD_CC_ATTRIBUTE_TOKENS 6

/* The first such attribute at the level of [first, end), or null. */
hd_cc_token *hd_cc_find_attribute(hd_cc_token *first, const hd_cc_token *end, const char *name);

#endif
