/* Messages, and calls that cannot fail. */
#include "tools/heddle/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const hd_command *hd_current_command;

static void print_tool_name(void)
{
    fputs("heddle", stderr);
    if (hd_current_command)
        fprintf(stderr, " %s", hd_current_command->name);
}

HD_PRINTF(1, 0) static void complain(const char *format, va_list arguments)
{
    print_tool_name();
    fputs(": ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void hd_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

void hd_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit(HD_EXIT_FAILED);
}

void hd_fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fputs("Try `", stderr);
    print_tool_name();
    fputs(" --help`.\n", stderr);
    exit(HD_EXIT_USAGE);
}

void *hd_checked(void *memory)
{
    if (!memory)
        hd_fail("out of memory");
    return memory;
}

char *hd_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return hd_checked(length < 0 ? NULL : text);
}

void hd_set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1))
        hd_fail("cannot set %s: %s", name, strerror(errno));
}

void hd_print_json(json_t *value)
{
    json_dumpf(hd_checked(value), stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
}

/* From the C++ ABI, whose header is not C. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

char *hd_demangled(const char *name)
{
    /* Without the prefix test, a kernel called "f" would be read as the type float. */
    char *text = strncmp(name, "_Z", 2) ? NULL : __cxa_demangle(name, NULL, NULL, NULL);
    return text ? text : hd_format("%s", name);
}
