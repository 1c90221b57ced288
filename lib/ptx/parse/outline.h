/* The places in a module's text that linking may have to change. */
#ifndef HD_PTX_PARSE_OUTLINE_H
#define HD_PTX_PARSE_OUTLINE_H

#include "ptx/module.h"

typedef enum hd_ptx_span_kind {
    HD_PTX_SPAN_DROP, /* the header, and debugging sections */
    HD_PTX_SPAN_NAME, /* of a module-level symbol */
    HD_PTX_SPAN_FILE, /* a file's number */
    /* What makes a declaration a definition. Spans of other kinds may lie inside the last two. */
    HD_PTX_SPAN_LINKAGE,
    HD_PTX_SPAN_INITIALIZER,
    HD_PTX_SPAN_BODY
} hd_ptx_span_kind;

typedef struct hd_ptx_span {
    hd_ptx_span_kind kind;
    uint32_t start, end;
    uint32_t number;
    const hd_ptx_symbol *symbol;
} hd_ptx_span;

/* In no particular order. It lives in the module's arena. */
typedef HD_VECTOR(hd_ptx_span) hd_ptx_outline;

/* As hd_ptx_parse, but with an outline the module may refer to variables that it lacks, and cannot
 * be lowered. */
heddle_status hd_ptx_parse_for_linking(const char *text, size_t length, hd_ptx_module **module,
                                       hd_ptx_outline *outline, hd_text *log);

#endif
