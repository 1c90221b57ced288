/* The form of an error in the log. */
#include "ptx/module.h"

#include <string.h>

enum { LONGEST_QUOTE = 160 };

void hd_ptx_report(hd_text *log, const char *text, uint32_t line, uint32_t offset,
                   const char *format, va_list arguments)
{
    hd_text_printf(log, "line %u: error: ", line);
    hd_text_vprintf(log, format, arguments);

    /* A call spans lines, so an instruction is quoted up to its semicolon. */
    const char *start = text + offset;
    bool is_directive = *start == '.';
    char quote[LONGEST_QUOTE];
    size_t length = 0;
    for (const char *at = start; *at && length < sizeof quote; at++) {
        if (*at == '\n' && is_directive)
            break;
        if (!strchr(" \t\r\n", *at))
            quote[length++] = *at > ' ' && *at < 0x7F ? *at : '?';
        else if (length && quote[length - 1] != ' ')
            quote[length++] = ' ';
        if (*at == ';')
            break;
    }
    while (length && quote[length - 1] == ' ')
        length--;
    if (length)
        hd_text_printf(log, ", in `%.*s%s`", (int)length, quote,
                       length == sizeof quote ? "..." : "");
    hd_text_puts(log, "\n");
}
