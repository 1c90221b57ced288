/* heddle: chooses the subcommand. */
#include "arch/processor.h"
#include "config.h"
#include "tools/heddle/command.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const hd_command commands[] = {
#define HD_COMMAND(name, operands, summary) {#name, operands, summary, hd_command_##name},
#include "tools/heddle/commands.def"
#undef HD_COMMAND
};

static void print_usage(FILE *stream)
{
    fputs(
        "usage: heddle COMMAND [OPTIONS]\n\nRuns CUDA programs on the host's cores.\n\nCommands:\n",
        stream);
    for (size_t i = 0; i < HD_COUNT(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\nSettings, from the environment:\n", stream);
#define HD_SETTING(name, help) fprintf(stream, "  %-21s %s\n", #name, help);
#include "util/settings.def"
#undef HD_SETTING
    fputs("\n`heddle COMMAND --help` lists a command's options; see also heddle(1).\n", stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return HD_EXIT_USAGE;
    }
    char *name = argv[1];
    if (!strcmp(name, "--version")) {
        puts("heddle " PACKAGE_VERSION);
        return 0;
    }
    if (!strcmp(name, "help") && argc == 3)
        return dispatch(3, (char *[]){argv[0], argv[2], "--help", NULL});
    if (!strcmp(name, "help") || !strcmp(name, "--help") || !strcmp(name, "-h")) {
        print_usage(stdout);
        return 0;
    }
    for (size_t i = 0; i < HD_COUNT(commands); i++) {
        if (!strcmp(name, commands[i].name)) {
            hd_current_command = &commands[i];
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    hd_fail_usage("unknown command '%s'", name);
}

/* A report's file must not take the number of a closed standard stream, or messages would land in
 * it. Writing to the stand-in still fails, and a command still finds the stream closed. */
static void stand_in_for_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
            exit(HD_EXIT_FAILED);
}

int main(int argc, char **argv)
{
    stand_in_for_closed_streams();
    int status = dispatch(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        hd_fail("cannot write the output: %s", strerror(errno));
    return status;
}
