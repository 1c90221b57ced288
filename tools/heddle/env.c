/* heddle env */
#include "tools/heddle/command.h"
#include "tools/heddle/environment.h"

#include <stdio.h>
#include <stdlib.h>

static void print_for_shell(const char *name)
{
    printf("export %s='", name);
    for (const char *c = getenv(name); c && *c; c++) {
        if (*c == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*c);
    }
    puts("'");
}

static void print_plain(const char *name)
{
    printf("%s=%s\n", name, getenv(name));
}

int hd_command_env(int argc, char **argv)
{
    const char *plain = NULL;
    const hd_option options[] = {
        {"plain", NULL, "print NAME=VALUE lines, with no quoting", &plain, NULL},
        {"compiler", "NAME", "what a build gets as nvcc: auto, nvcc or heddle-cc",
         &hd_command_options.compiler, NULL},
        {0},
    };
    hd_parse_options(argc, argv, options, HD_OPTIONS_DEVICES | HD_OPTIONS_DRIVER);

    void (*print)(const char *name) = plain ? print_plain : print_for_shell;
    hd_enter_environment(print);
#define HD_SETTING(name, help) \
    if (getenv(#name))         \
        print(#name);
#include "util/settings.def"
#undef HD_SETTING
    return 0;
}
