/* Writes a program into a private folder, runs heddle-cc on it, and reads the results. */
#include "nvrtc/program.h"
#include "util/cancellation.h"
#include "util/descriptor.h"
#include "util/process.h"
#include "util/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Headers lie this deep in the folder, so that a name may climb with ".." and stay inside. */
#define HEADER_FOLDER "h/h/h/h/h/h/h/h"
#define HEADER_DEPTH 8

/* Under this, a file for each header that is to be found before any other of its name. */
#define FIRST_FOLDER "first/" HEADER_FOLDER

/* Each name expression initialises a variable, whose line in the PTX shows the lowered name. */
#define NAME_VARIABLE "__heddle_name_"

typedef struct compilation {
    hd_rtc_program *program;
    int option_count;
    const char *const *options;
    char folder[PATH_MAX];
    nvrtcResult result;
} compilation;

#define FORMAT(c, ...) hd_arena_printf(&(c)->program->arena, __VA_ARGS__)

static bool fail(compilation *c, nvrtcResult result, const char *action, const char *subject,
                 int error)
{
    hd_text_printf(&c->program->log, "nvrtc: error: cannot %s '%s': %s\n", action, subject,
                   strerror(error));
    c->result = result;
    return false;
}

static bool write_file(compilation *c, const char *name, const char *text)
{
    char *path = FORMAT(c, "%s/%s", c->folder, name);
    for (char *slash = path + strlen(c->folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    int fd = hd_open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    bool written = fd >= 0 && hd_write_all(fd, text, strlen(text));
    if (fd >= 0 && close(fd) != 0)
        written = false;
    return written || fail(c, NVRTC_ERROR_INTERNAL_ERROR, "write", path, errno);
}

/* The text, which messages will attribute to `name`. */
static const char *labelled(compilation *c, const char *name, const char *text)
{
    char *label = FORMAT(c, "%s", name);
    for (char *at = label; (at = strpbrk(at, "\"\\\n"));)
        *at = '_';
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    return FORMAT(c, "#line 1 \"%s\"\n%s\n", label,
                  hd_rtc_redirect_includes(c->program, text, HEADER_FOLDER "/"));
}

static bool write_header(compilation *c, const hd_rtc_header *header)
{
    int climbs = 0;
    for (const char *at = header->name; (at = strstr(at, "../")); at++)
        climbs++;
    if (climbs > HEADER_DEPTH)
        return fail(c, NVRTC_ERROR_INVALID_INPUT, "place the header", header->name, ELOOP);
    const char *place = FORMAT(c, HEADER_FOLDER "/%s", header->name);
    return write_file(c, place, labelled(c, header->name, header->text)) &&
           (hd_rtc_is_standard_header(&c->program->arena, header->name) ||
            write_file(c, FORMAT(c, FIRST_FOLDER "/%s", header->name),
                       FORMAT(c, "#include <%s>\n", place)));
}

static bool write_sources(compilation *c, const hd_rtc_options *options)
{
    const hd_rtc_program *program = c->program;
    const char *source = labelled(c, program->name, program->source), *names = "";
    for (uint32_t i = options->first_headers.count; i--;) {
        const char *line = FORMAT(c, "#include \"%s\"", options->first_headers.items[i]);
        source = FORMAT(c, "%s%s", labelled(c, "--pre-include", line), source);
    }
    if (options->device_by_default)
        source = FORMAT(c,
                        "#pragma clang force_cuda_host_device begin\n%s\n"
                        "#pragma clang force_cuda_host_device end\n",
                        source);
    for (uint32_t i = 0; i < program->names.count; i++)
        names = FORMAT(c, "%s__device__ auto *" NAME_VARIABLE "%u = %s;\n", names, i,
                       program->names.items[i].expression);
    for (uint32_t i = 0; i < program->headers.count; i++)
        if (!write_header(c, &program->headers.items[i]))
            return false;
    return write_file(c, HEADER_FOLDER "/.program.cu",
                      FORMAT(c, "%s\n%s", source, labelled(c, "name expression", names)));
}

static bool run(compilation *c, char *const *command, const char *log, const char *output)
{
    /* These are meant for builds with nvcc. */
    static const char *const removed[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                          NULL};
    int messages = hd_open(log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (messages < 0)
        return fail(c, NVRTC_ERROR_INTERNAL_ERROR, "write", log, errno);
    const hd_process compiler = {
        .words = (const char *const *)command,
        .settings = removed,
        .redirections = {{messages, STDERR_FILENO}, {messages, STDOUT_FILENO}}};
    pid_t child;
    int error = hd_process_start(&compiler, &child);
    close(messages);
    if (error)
        return fail(c, NVRTC_ERROR_INTERNAL_ERROR, "run", command[0], error);
    /* The host may take the exit status first, so success is judged by the output. A compiler that
     * is known to have failed, as on a full disk, may have left part of one. */
    if (hd_process_wait(child) > 0)
        unlink(output);
    return true;
}

static char *const *make_command(compilation *c, const hd_rtc_options *options, bool freestanding,
                                 const char *output)
{
    hd_arena *arena = &c->program->arena;
    const char *name = c->program->name, *slash = strrchr(name, '/');
    const char *own[] = {"-ptx", "-D__CUDACC_RTC__", "-o", output,
                         /* Last, since heddle-cc's own headers need the real standard ones. */
                         "-forward-unknown-opts", "-idirafter", c->folder, "-idirafter",
                         FORMAT(c, "%s/" HEADER_FOLDER, c->folder), "-iquote",
                         slash ? hd_arena_strndup(arena, name, (size_t)(slash + 1 - name)) : ".",
                         FORMAT(c, "%s/" HEADER_FOLDER "/.program.cu", c->folder), NULL};
    hd_rtc_words command = {0};
    HD_PUSH(arena, command, FORMAT(c, "%s/bin/heddle-cc", hd_install_prefix()));
    if (freestanding) {
        HD_PUSH(arena, command, "--freestanding");
        HD_PUSH(arena, command, FORMAT(c, "-I%s/" FIRST_FOLDER, c->folder));
    }
    for (uint32_t i = 0; i < options->words.count; i++)
        HD_PUSH(arena, command, options->words.items[i]);
    for (size_t i = 0; i < HD_COUNT(own); i++)
        HD_PUSH(arena, command, own[i]);
    return (char *const *)command.items;
}

/* Finds the lowered names, and blanks the lines of their variables. */
static void take_names(compilation *c)
{
    hd_rtc_program *program = c->program;
    for (uint32_t i = 0; i < program->names.count; i++) {
        const char *marker = FORMAT(c, " " NAME_VARIABLE "%u = ", i);
        char *line = strstr(program->ptx.data, marker);
        if (!line)
            continue;
        const char *symbol = line + strlen(marker);
        symbol += strncmp(symbol, "generic(", strlen("generic(")) == 0 ? strlen("generic(") : 0;
        program->names.items[i].lowered =
            hd_arena_strndup(&program->arena, symbol, strcspn(symbol, ");"));
        while (line > program->ptx.data && line[-1] != '\n')
            line--;
        memset(line, ' ', strcspn(line, "\n"));
    }
}

/* Runs the compiler. Returns its messages, which it also makes the program's log. */
static const char *attempt(compilation *c, const hd_rtc_options *options, bool freestanding)
{
    hd_rtc_program *program = c->program;
    const char *log = FORMAT(c, "%s/log", c->folder), *output = FORMAT(c, "%s/ptx", c->folder);
    hd_text_free(&program->log);
    if (!run(c, make_command(c, options, freestanding, output), log, output))
        return "";
    hd_text_read_file(&program->log, log);
    const char *messages = FORMAT(c, "%s", hd_text_string(&program->log));
    /* heddle-cc's own errors come before any of clang's, and are about its command line. */
    const char *own_error = "heddle-cc: error: ";
    if (hd_text_read_file(&program->ptx, output) && program->ptx.length)
        c->result = NVRTC_SUCCESS;
    else if (strncmp(messages, own_error, strlen(own_error)) == 0)
        c->result = NVRTC_ERROR_INVALID_OPTION;
    else
        c->result = NVRTC_ERROR_COMPILATION;
    return messages;
}

/* Jitify finds a source's headers by compiling it once for each, and brings the standard ones. */
static bool is_jitify(const hd_rtc_options *options)
{
    for (uint32_t i = 0; i < options->first_headers.count; i++)
        if (strcmp(options->first_headers.items[i], "jitify_preinclude.h") == 0)
            return true;
    return false;
}

/* A source that does not compile in NVIDIA's bare surroundings may want the system's headers. If it
 * asked for one, the second log has the real error. Otherwise the first is the one without clashes.
 */
static void retry_with_system_headers(compilation *c, const hd_rtc_options *options,
                                      const char *first_messages)
{
    hd_rtc_program *program = c->program;
    const char *messages = is_jitify(options) ? first_messages : attempt(c, options, false);
    if (c->result != NVRTC_ERROR_COMPILATION)
        return;
    if (strstr(first_messages, HD_RTC_NOT_FOUND)) {
        hd_rtc_log_missing_header(program, messages);
    } else {
        hd_text_free(&program->log);
        hd_text_puts(&program->log, first_messages);
    }
}

static void compile_in_folder(void *argument)
{
    compilation *c = argument;
    hd_rtc_options options = {0};
    if (!hd_rtc_parse_options(c->program, c->option_count, c->options, &options)) {
        c->result = NVRTC_ERROR_INVALID_OPTION;
        return;
    }
    if (!write_sources(c, &options))
        return;
    const char *messages = attempt(c, &options, true);
    if (c->result == NVRTC_ERROR_COMPILATION)
        retry_with_system_headers(c, &options, messages);
    if (c->result == NVRTC_SUCCESS)
        take_names(c);
}

/* Not nftw, whose descriptors could take the place of a closed standard stream. */
static void remove_tree(char path[PATH_MAX])
{
    if (unlink(path) == 0)
        return;
    size_t length = strlen(path), room = PATH_MAX - length;
    DIR *folder = hd_open_folder(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder)); path[length] = '\0')
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            (size_t)snprintf(path + length, room, "/%s", entry->d_name) < room)
            remove_tree(path);
    if (folder)
        closedir(folder);
    rmdir(path);
}

nvrtcResult hd_rtc_compile(hd_rtc_program *program, int count, const char *const *options)
{
    HD_HOLD_CANCELLATION();
    compilation c = {.program = program, .option_count = count, .options = options};
    const char *parent = getenv("TMPDIR");
    hd_text_free(&program->ptx);
    hd_text_free(&program->log);
    snprintf(c.folder, sizeof c.folder, "%s/heddle-nvrtc-XXXXXX",
             parent && access(parent, W_OK) == 0 ? parent : P_tmpdir);
    if (!mkdtemp(c.folder)) {
        fail(&c, NVRTC_ERROR_INTERNAL_ERROR, "make", c.folder, errno);
        return c.result;
    }
    bool finished = hd_arena_try(&program->arena, compile_in_folder, &c);
    remove_tree(c.folder);
    return finished && !program->ptx.failed ? c.result : NVRTC_ERROR_OUT_OF_MEMORY;
}
