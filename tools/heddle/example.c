/* heddle example: lists, prints and runs the manual's examples.
 *
 * An example is one source file. Its first line is a comment that sums it up, and it ends with a
 * session in line comments: commands after "$ ", and what they print. */
#include "tools/heddle/command.h"
#include "util/process.h"
#include "util/system.h"
#include "util/text.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND_MARK "\n// $ "

static const char *file_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

static size_t name_length(const char *path)
{
    return strcspn(file_name(path), ".");
}

static hd_text read_example(const char *path)
{
    hd_text source = {0};
    if (!hd_text_read_file(&source, path))
        hd_fail("cannot read %s: %s", path, strerror(errno));
    return source;
}

static void list_examples(const glob_t *examples)
{
    size_t width = 0;
    for (size_t i = 0; i < examples->gl_pathc; i++)
        width = HD_MAX(width, name_length(examples->gl_pathv[i]));
    for (size_t i = 0; i < examples->gl_pathc; i++) {
        const char *path = examples->gl_pathv[i];
        hd_text source = read_example(path);
        const char *summary = hd_text_string(&source);
        summary += strspn(summary, "/* ");
        size_t length = strcspn(summary, "\n");
        while (length && strchr("*/ ", summary[length - 1]))
            length--;
        printf("%-*.*s  %.*s\n", (int)width, (int)name_length(path), file_name(path), (int)length,
               summary);
        hd_text_free(&source);
    }
}

static const char *find_example(const glob_t *examples, const char *name)
{
    for (size_t i = 0; i < examples->gl_pathc; i++) {
        const char *path = examples->gl_pathv[i];
        size_t length = name_length(path);
        if (!strcmp(file_name(path), name) ||
            (strlen(name) == length && !strncmp(file_name(path), name, length)))
            return path;
    }
    hd_fail("no example is called %s; `heddle example` lists them", name);
}

/* The session's commands, after one that copies the file named by $1. */
static hd_text script_of(const char *source)
{
    hd_text script = {0};
    hd_text_puts(&script, "cp \"$1\" .\n");
    while ((source = strstr(source, COMMAND_MARK))) {
        source += strlen(COMMAND_MARK);
        hd_text_printf(&script, "%.*s\n", (int)strcspn(source, "\n"), source);
    }
    if (script.failed)
        hd_fail("out of memory");
    return script;
}

static void put_first(const char *variable, const char *folder)
{
    const char *rest = getenv(variable);
    char *value =
        hd_format("%s/%s%s%s", hd_install_prefix(), folder, rest ? ":" : "", rest ? rest : "");
    hd_set_variable(variable, value);
    free(value);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* Returns the shell's exit status, or -1 with errno set. */
static int run_script(const char *folder, const char *script, const char *argument)
{
    const hd_process shell = {.words = (const char *[]){"sh", "-ec", script, "sh", argument, NULL},
                              .program = "/bin/sh",
                              .folder = folder};
    pid_t child;
    errno = hd_process_start(&shell, &child);
    if (errno)
        return -1;
    /* The terminal interrupts the child too. Outlive it, to remove the folder. */
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    const int status = hd_process_wait(child);
    return status < 0 ? -1 : hd_process_exit_code(status);
}

static int run_example(const char *path, const char *source)
{
    hd_text script = script_of(source);
    put_first("PATH", "bin");
    put_first("PKG_CONFIG_PATH", "lib/pkgconfig");
    const char *temporary = getenv("TMPDIR");
    char *folder =
        hd_format("%s/heddle-example.XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    if (!mkdtemp(folder))
        hd_fail("cannot create %s: %s", folder, strerror(errno));

    int status = run_script(folder, script.data, path);
    if (status < 0)
        hd_complain("cannot run a shell: %s", strerror(errno));
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(folder);
    hd_text_free(&script);
    return status < 0 ? HD_EXIT_FAILED : status;
}

/* glob would take the prefix's own characters for a pattern. */
static void find_examples(glob_t *examples)
{
    hd_text pattern = {0};
    for (const char *at = hd_install_prefix(); *at; at++)
        hd_text_printf(&pattern, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    hd_text_puts(&pattern, "/share/heddle/examples/*.c*");
    if (glob(hd_text_string(&pattern), 0, NULL, examples) != 0)
        hd_fail("there are no examples in %s/share/heddle/examples", hd_install_prefix());
    hd_text_free(&pattern);
}

int hd_command_example(int argc, char **argv)
{
    const char *run = NULL;
    const hd_option options[] = {
        {.name = "run",
         .help = "build the example in a temporary folder, and run it",
         .value = &run},
        {0},
    };
    char **operands = hd_parse_options(argc, argv, options, 0);
    if (operands[0] && operands[1])
        hd_fail_usage("name only one example");
    if (run && !operands[0])
        hd_fail_usage("--run needs the name of an example");

    glob_t examples;
    find_examples(&examples);
    int status = 0;
    if (operands[0]) {
        const char *path = find_example(&examples, operands[0]);
        hd_text source = read_example(path);
        if (run)
            status = run_example(path, hd_text_string(&source));
        else
            fputs(hd_text_string(&source), stdout);
        hd_text_free(&source);
    } else {
        list_examples(&examples);
    }
    globfree(&examples);
    return status;
}
