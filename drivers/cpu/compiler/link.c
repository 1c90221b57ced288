/* The system's linker, run on files that exist only in memory. */
#include "config.h"
#include "drivers/cpu/compiler/compile.h"
#include "util/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* On older processors, LLVM calls these libraries for what has no instruction. */
static const char *library_with(const char *symbol)
{
    Dl_info library;
    void *address = dlsym(RTLD_DEFAULT, symbol);
    return address && dladdr(address, &library) ? library.dli_fname : "--as-needed";
}

bool hd_jit_link(const void *object, size_t size, hd_text *out)
{
    int input = memfd_create("object", 0), output = memfd_create("library", 0),
        messages = memfd_create("messages", 0);
    if (input < 0 || output < 0 || messages < 0 || !hd_write_all(input, object, size)) {
        hd_text_printf(out, "cannot make the linker's files: %s\n", strerror(errno));
        return false;
    }
    char input_path[32], output_path[32];
    snprintf(input_path, sizeof input_path, "/proc/self/fd/%d", input);
    snprintf(output_path, sizeof output_path, "/proc/self/fd/%d", output);
    const char *arguments[] = {HD_LINKER,
                               "-shared",
                               "-Bsymbolic",
                               "--build-id",
                               "--eh-frame-hdr",
                               "-z",
                               "noexecstack",
                               "-o",
                               output_path,
                               input_path,
                               "--as-needed",
                               library_with("fmaf"),
                               library_with("__extendhfsf2"),
                               NULL};
    pid_t linker;
    const int error = hd_process_start(
        &(hd_process){.words = arguments, .redirections = {{messages, STDERR_FILENO}}}, &linker);
    const int status = error ? -1 : hd_process_wait(linker);
    if (status < 0) {
        hd_text_printf(out, "cannot run %s: %s\n", HD_LINKER, strerror(error ? error : errno));
        return false;
    }
    if (status)
        hd_text_printf(out, "%s failed\n", HD_LINKER);
    int result = status ? messages : output;
    return lseek(result, 0, SEEK_SET) == 0 && hd_text_read_fd(out, result) && !status;
}
