#include "device/printf.h"

#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Widths and numbers' precisions are cut to this, which bounds the stack that the C library takes.
 * Only padding and zeros are lost. */
#define MAX_WIDTH 8192

typedef struct argument_list {
    const uint8_t *next;
    int count;
    const hd_format_guard *guard;
} argument_list;

typedef struct conversion {
    char flags[8];
    int width, precision; /* a negative precision is none */
    unsigned bits;        /* of an integer */
    char letter;
} conversion;

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static size_t readable(const hd_format_guard *guard, const void *address)
{
    return guard ? guard->readable(guard, address) : PTRDIFF_MAX;
}

size_t hd_format_length(const hd_format_guard *guard, const char *string, size_t limit)
{
    size_t length = 0;
    while (length < limit) {
        size_t room = HD_MIN(readable(guard, string + length), limit - length);
        size_t found = strnlen(string + length, room);
        length += found;
        if (found < room)
            break;
    }
    return length;
}

static uint64_t take(argument_list *list, size_t size)
{
    uint64_t value = 0;
    list->next += -(uintptr_t)list->next % size;
    for (size_t known = 0; known < size;)
        known += readable(list->guard, list->next + known);
    memcpy(&value, list->next, size);
    list->next += size;
    list->count++;
    return value;
}

static int parse_number(const char **cursor, argument_list *list, int most)
{
    if (**cursor == '*') {
        ++*cursor;
        int given = (int32_t)take(list, 4);
        return HD_MAX(HD_MIN(given, most), -most);
    }
    int value = 0;
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        value = (int)HD_MIN((int64_t)value * 10 + (**cursor - '0'), most);
    return value;
}

/* Starts after the percent sign, and stops at the letter. */
static const char *parse_conversion(const char *cursor, argument_list *list, conversion *result)
{
    *result = (conversion){.precision = -1, .bits = 32};
    for (size_t count = 0; *cursor && strchr("-+ #0'", *cursor); cursor++)
        if (!strchr(result->flags, *cursor))
            result->flags[count++] = *cursor;
    result->width = parse_number(&cursor, list, MAX_WIDTH);
    if (*cursor == '.') {
        cursor++;
        result->precision = parse_number(&cursor, list, INT_MAX);
    }
    for (; *cursor && strchr("hlLjztq", *cursor); cursor++)
        result->bits = *cursor != 'h' ? 64 : result->bits == 16 ? 8 : 16;
    result->letter = *cursor;
    if (result->letter != 's')
        result->precision = HD_MIN(result->precision, MAX_WIDTH);
    return cursor;
}

static void append_padded(hd_text *text, const conversion *how, const char *bytes, size_t length)
{
    size_t width = (size_t)(how->width < 0 ? -how->width : how->width);
    int padding = width > length ? (int)(width - length) : 0;
    bool on_the_left = how->width < 0 || strchr(how->flags, '-');
    if (padding && !on_the_left)
        hd_text_printf(text, "%*s", padding, "");
    hd_text_append(text, bytes, length);
    if (padding && on_the_left)
        hd_text_printf(text, "%*s", padding, "");
}

static void append_string(hd_text *text, const conversion *how, const char *string,
                          const hd_format_guard *guard)
{
    size_t limit = how->precision < 0 ? PTRDIFF_MAX : (size_t)how->precision;
    if (string)
        append_padded(text, how, string, hd_format_length(guard, string, limit));
    else
        append_padded(text, how, "(null)", HD_MIN(strlen("(null)"), limit));
}

static void append_number(hd_text *text, const conversion *how, uint64_t bits, bool is_float)
{
    char format[24];
    snprintf(format, sizeof format, "%%%s*.*%s%c", how->flags, is_float ? "" : "ll", how->letter);
    double real;
    memcpy(&real, &bits, sizeof real);
    locale_t saved = uselocale(c_locale);
    if (is_float)
        hd_text_printf(text, format, how->width, how->precision, real);
    else
        hd_text_printf(text, format, how->width, how->precision, (unsigned long long)bits);
    uselocale(saved);
}

static bool append_conversion(hd_text *text, const conversion *how, argument_list *list)
{
    size_t integer_bytes = how->bits == 64 ? 8 : 4;
    char small[24];
    switch (how->letter) {
    case '%': hd_text_puts(text, "%"); return true;
    case 'd':
    case 'i':
        append_number(text, how, (uint64_t)hd_sign_extend(take(list, integer_bytes), how->bits),
                      false);
        return true;
    case 'o':
    case 'u':
    case 'x':
    case 'X':
        append_number(text, how, take(list, integer_bytes) & hd_low_bits(how->bits), false);
        return true;
    case 'c':
        small[0] = (char)take(list, 4);
        append_padded(text, how, small, 1);
        return true;
    case 's':
        append_string(text, how, (const char *)(uintptr_t)take(list, 8), list->guard);
        return true;
    case 'p':
        append_padded(
            text, how, small,
            (size_t)snprintf(small, sizeof small, "%p", (void *)(uintptr_t)take(list, 8)));
        return true;
    case 'n': take(list, 8); return true;
    default:
        if (!how->letter || !strchr("aAeEfFgG", how->letter))
            return false;
        append_number(text, how, take(list, 8), true);
        return true;
    }
}

int hd_format(hd_text *text, const char *format, const uint8_t *arguments,
              const hd_format_guard *guard)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    argument_list list = {arguments, 0, guard};
    hd_format_length(guard, format, PTRDIFF_MAX);
    for (;;) {
        const char *percent = strchrnul(format, '%');
        hd_text_append(text, format, (size_t)(percent - format));
        if (!*percent)
            return list.count;
        /* Without arguments, a conversion can only be printed as it stands. */
        if (!arguments && percent[1] != '%') {
            hd_text_puts(text, "%");
            format = percent + 1;
            continue;
        }
        conversion how;
        format = parse_conversion(percent + 1, &list, &how);
        format += *format != '\0';
        if (!append_conversion(text, &how, &list))
            hd_text_append(text, percent, (size_t)(format - percent));
    }
}
