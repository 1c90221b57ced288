/* heddle-ptxas: stands in for NVIDIA's assembler. It checks PTX, and writes it as a cubin. */
#include "config.h"
#include "image/fatbin.h"
#include "ptx/assembler.h"
#include "ptx/ptx.h"

#include <cuda.h>
#include <errno.h>
#include <stdio.h>

/* Triton takes this status for an error in the PTX. */
enum { EXIT_REFUSED = 255 };

/* Triton chooses its version of PTX by the release, and its earlier versions know none after 12.
 * The whole text is part of its cache's keys, which Heddle's name keeps apart from a GPU's. */
static const char version[] = "heddle-ptxas, from Heddle " PACKAGE_VERSION "\n"
                              "Stands in for ptxas of CUDA release 12.9, V12.9.0\n";

static const char help[] =
    "usage: heddle-ptxas [--gpu-name sm_NN] [-o FILE] [OPTION...] FILE\n"
    "Checks PTX, and writes a cubin that Heddle loads. See heddle-ptxas(1).\n";

static bool read_input(const char *path, hd_text *ptx, hd_text *log)
{
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    char block[BUFSIZ];
    for (size_t size; file && ptx->length <= HD_IMAGE_MAX_BYTES && !ptx->failed &&
                      (size = fread(block, 1, sizeof block, file));)
        hd_text_append(ptx, block, size);
    const bool was_read = file && !ferror(file) && !ptx->failed;
    if (!was_read)
        hd_text_printf(log, "error: cannot read it: %s\n", strerror(errno));
    if (file)
        (void)fclose(file);
    if (ptx->length > HD_IMAGE_MAX_BYTES)
        return !hd_image_too_large(log);
    ptx->length = strlen(hd_text_string(ptx));
    return was_read;
}

static bool suits_target(const hd_text *ptx, hd_sm target, hd_text *log)
{
    uint32_t ptx_version;
    hd_sm needed;
    if (hd_ptx_read_header(hd_text_string(ptx), &ptx_version, &needed, log))
        return false;
    if (!target.architecture || hd_sm_runs_ptx(target.architecture, needed))
        return true;
    hd_text_printf(log, "error: the PTX's .target is %s, which %s does not run\n",
                   hd_sm_name_of(needed).text, hd_sm_name_of(target).text);
    return false;
}

/* Most errors in an instruction show only when its kernel is lowered. */
static bool check_kernels(const hd_text *ptx, bool is_verbose, hd_text *log)
{
    hd_ptx_module *module;
    if (hd_ptx_parse(ptx->data, ptx->length, &module, log))
        return false;
    const hd_ptx_contents *contents = hd_ptx_describe(module);
    bool valid = true;
    for (uint32_t i = 0; valid && i < contents->kernel_count; i++) {
        const hd_ptx_kernel *kernel = &contents->kernels[i];
        uint32_t registers;
        valid = !hd_ptx_estimate_registers(module, kernel, &registers, log);
        if (valid && is_verbose)
            hd_text_printf(log, "%s: about %u registers, %u bytes shared, %u bytes local\n",
                           kernel->name, registers, kernel->shared_bytes, kernel->local_bytes);
    }
    hd_ptx_free(module);
    return valid;
}

static bool write_output(const char *path, const hd_text *cubin, hd_text *log)
{
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(cubin->data, cubin->length, 1, file) == 1;
    if (file && fclose(file))
        written = false;
    if (!written)
        hd_text_printf(log, "error: cannot write %s: %s\n", path, strerror(errno));
    return written;
}

static bool assemble(const hd_ptx_assembly *assembly, hd_text *log)
{
    hd_text ptx = {0}, cubin = {0};
    const bool done =
        read_input(assembly->input, &ptx, log) && suits_target(&ptx, assembly->target, log) &&
        !hd_ptx_apply_assembly_options(assembly, &ptx, log) &&
        (assembly->is_relocatable ? !hd_ptx_check_link_input(ptx.data, ptx.length, log)
                                  : check_kernels(&ptx, assembly->is_verbose, log)) &&
        !hd_ptx_write_cubin(ptx.data, 0, &cubin, log) &&
        write_output(assembly->output, &cubin, log);
    hd_text_free(&ptx);
    hd_text_free(&cubin);
    return done;
}

/* Prints the log's lines, and empties it. */
static void report(const char *subject, hd_text *log)
{
    for (const char *line = hd_text_string(log); *line;) {
        const int length = (int)strcspn(line, "\n");
        fprintf(stderr, "heddle-ptxas: %s%s%.*s\n", subject, *subject ? ": " : "", length, line);
        line += length + (line[length] == '\n');
    }
    hd_text_free(log);
}

int main(int argc, char **argv)
{
    hd_ptx_assembly assembly = {.output = "elf.o"};
    hd_text log = {0};
    bool done = hd_ptx_read_assembly_options(&assembly, (const char *const *)argv + 1,
                                             (size_t)argc - 1, &log);
    report("", &log);
    if (!done)
        return EXIT_REFUSED;
    if (assembly.asks_for_version || assembly.asks_for_help)
        return fputs(assembly.asks_for_help ? help : version, stdout) < 0 ? EXIT_REFUSED : 0;
    if (!assembly.input) {
        fputs(help, stderr);
        return EXIT_REFUSED;
    }
    done = assemble(&assembly, &log);
    report(assembly.input, &log);
    return done ? 0 : EXIT_REFUSED;
}
