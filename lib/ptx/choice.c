#include "ptx/choice.h"

#include "image/cubin.h"
#include "image/origin.h"
#include "ptx/advice.h"
#include "ptx/module.h"
#include "ptx/parse/entry.h"

#include <cuda.h>

heddle_status hd_ptx_refuse_machine_code(const void *image, uint32_t device, hd_text *log)
{
    hd_ptx_explain_machine_code(hd_object_path(image), device, log);
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

heddle_status hd_ptx_refuse_lto_ir(hd_text *log)
{
    hd_text_puts(log, "error: the image holds LTO IR and no PTX, and only NVIDIA's compilers read "
                      "LTO IR. Compile it to PTX, without -dlto or lto_NN\n");
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static bool holds_lto_ir(hd_bytes entries)
{
    for (hd_fatbin_entry entry; hd_fatbin_next_entry(&entries, &entry);)
        if (entry.kind == HD_FATBIN_LTO_IR)
            return true;
    return false;
}

static void put_devices(uint32_t model, hd_text *log)
{
    hd_text_printf(log, "--devices sm_%u (HEDDLE_DEVICES=sm_%u)", model, model);
}

/* `model` is the architecture of one that would run it, or 0. */
static heddle_status refuse_ptx(const void *image, hd_sm needed, uint32_t device, uint32_t model,
                                hd_text *log)
{
    hd_text_printf(log, "error: the image's PTX needs %s, and the device is sm_%u. ",
                   hd_sm_name_of(needed).text, device);
    if (model) {
        hd_text_puts(log, "Use ");
        put_devices(model, log);
    }
    if (hd_ptx_is_from_package(hd_object_path(image))) {
        hd_text_puts(log, model ? "\n" : "No device model runs it\n");
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    hd_text_puts(log, model ? ", or rebuild" : "No device model runs it. Rebuild");
    hd_text_printf(log, " with -gencode arch=compute_%u,code=compute_%u\n", device, device);
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

/* Code for many devices is less likely to hold what Heddle refuses, and the oldest is the nearest
 * to the machine code. */
static bool stands_in_better(hd_sm target, hd_sm other)
{
    return target.reach != other.reach ? target.reach < other.reach
                                       : target.architecture < other.architecture;
}

hd_fatbin_entry hd_ptx_choose_machine_code(hd_bytes entries, uint32_t device)
{
    hd_fatbin_entry best = {0};
    for (hd_fatbin_entry entry; hd_fatbin_next_entry(&entries, &entry);)
        if (entry.kind == HD_FATBIN_CUBIN && hd_sm_runs_machine_code(device, entry.target) &&
            hd_sm_is_above(entry.target, best.target))
            best = entry;
    return best;
}

/* A GPU prefers machine code, so PTX with the same suffix does what the program would do there. */
static bool suits_better(hd_sm target, hd_sm other, hd_sm machine_code)
{
    if (target.architecture == machine_code.architecture &&
        other.architecture == machine_code.architecture &&
        (target.reach == machine_code.reach || other.reach == machine_code.reach))
        return other.reach != machine_code.reach;
    return hd_sm_is_above(target, other);
}

/* An entry of kind 0 is none. */
typedef struct candidates {
    hd_fatbin_entry own, stand_in;
    bool runs_machine_code;
} candidates;

static candidates find_candidates(hd_bytes entries, uint32_t device)
{
    const hd_sm machine_code = hd_ptx_choose_machine_code(entries, device).target;
    candidates found = {.runs_machine_code = machine_code.architecture != 0};
    for (hd_fatbin_entry entry; hd_fatbin_next_entry(&entries, &entry);) {
        if (entry.kind != HD_FATBIN_PTX)
            continue;
        if (!hd_sm_runs_ptx(device, entry.target)) {
            if (!found.stand_in.kind || stands_in_better(entry.target, found.stand_in.target))
                found.stand_in = entry;
        } else if (!found.own.kind || suits_better(entry.target, found.own.target, machine_code)) {
            found.own = entry;
        }
    }
    return found;
}

heddle_status hd_ptx_choose_entry(hd_bytes entries, uint32_t device, hd_fatbin_entry *chosen,
                                  hd_text *log)
{
    const candidates found = find_candidates(entries, device);
    *chosen = found.own.kind ? found.own : found.stand_in;
    if (!chosen->kind && holds_lto_ir(entries))
        return hd_ptx_refuse_lto_ir(log);
    if (!chosen->kind)
        return hd_ptx_refuse_machine_code(entries.data, device, log);
    if (found.own.kind || found.runs_machine_code)
        return CUDA_SUCCESS;
    /* Suggest a model that runs the PTX itself, before one that has machine code. */
    uint32_t by_machine_code = 0, model;
    for (size_t i = 0; (model = hd_sm_modelled(i)); i++) {
        const candidates there = find_candidates(entries, model);
        if (there.own.kind)
            return refuse_ptx(entries.data, there.own.target, device, model, log);
        if (there.runs_machine_code)
            by_machine_code = model;
    }
    return refuse_ptx(entries.data, chosen->target, device, by_machine_code, log);
}

void hd_ptx_suggest_newer(hd_bytes entries, uint32_t device, hd_text *log)
{
    const hd_fatbin_entry own = find_candidates(entries, device).own;
    uint32_t model;
    for (size_t i = 0; own.kind && (model = hd_sm_modelled(i)); i++) {
        const hd_fatbin_entry there = find_candidates(entries, model).own;
        if (there.kind && hd_sm_is_above(there.target, own.target)) {
            hd_text_printf(log, "The image also has PTX for %s, which ",
                           hd_sm_name_of(there.target).text);
            put_devices(model, log);
            hd_text_puts(log, " would load\n");
            return;
        }
    }
}

static const hd_sm *first_unmet(const hd_ptx_targets *targets, uint32_t device)
{
    for (uint32_t i = 0; i < targets->count; i++)
        if (!hd_sm_runs_ptx(device, targets->items[i]))
            return &targets->items[i];
    return NULL;
}

bool hd_ptx_is_marked_for(const char *text, size_t length, uint32_t device)
{
    const char *end = text + strnlen(text, length);
    const char *at =
        memmem(text, (size_t)(end - text), HD_PTX_STAND_IN_MARK, strlen(HD_PTX_STAND_IN_MARK));
    if (!at || device >= HD_PTX_FIRST_UNMARKED)
        return false;
    uint32_t oldest = 0;
    for (at += strlen(HD_PTX_STAND_IN_MARK); at < end && *at >= '0' && *at <= '9'; at++)
        oldest = oldest * 10 + (uint32_t)(*at - '0');
    return oldest && device >= oldest;
}

heddle_status hd_ptx_read_header(const char *text, uint32_t *version, hd_sm *target, hd_text *log)
{
    hd_ptx_module *header;
    const heddle_status status = hd_ptx_parse_header(text, strlen(text), &header, log);
    if (status)
        return status;
    *version = header->contents.version;
    *target = (hd_sm){header->contents.target, header->contents.target_reach};
    hd_ptx_free(header);
    return CUDA_SUCCESS;
}

heddle_status hd_ptx_check_device(const char *text, size_t length, uint32_t device, hd_text *log)
{
    hd_ptx_module *header;
    heddle_status status = hd_ptx_parse_header(text, length, &header, NULL);
    if (status)
        return status == CUDA_ERROR_OUT_OF_MEMORY ? status : CUDA_SUCCESS;
    const hd_sm *unmet = first_unmet(&header->targets, device);
    if (unmet && !hd_ptx_is_marked_for(text, length, device)) {
        size_t i = 0;
        while (hd_sm_modelled(i) && first_unmet(&header->targets, hd_sm_modelled(i)))
            i++;
        status = refuse_ptx(text, *unmet, device, hd_sm_modelled(i), log);
    }
    hd_ptx_free(header);
    return status;
}

heddle_status hd_ptx_write_cubin(const char *ptx, uint32_t device, hd_text *cubin, hd_text *log)
{
    hd_ptx_module *header;
    const heddle_status status = hd_ptx_parse_header(ptx, strlen(ptx), &header, log);
    if (status)
        return status;
    const hd_ptx_contents *contents = &header->contents;
    const hd_sm *unmet = device ? first_unmet(&header->targets, device) : NULL;
    hd_text fatbin = {0};
    hd_fatbin_write(&fatbin, ptx, contents->version,
                    unmet ? *unmet : (hd_sm){contents->target, contents->target_reach});
    if (unmet)
        hd_fatbin_mark_machine_code(&fatbin, device);
    for (size_t i = 0; hd_sm_modelled(i); i++)
        if (hd_ptx_is_marked_for(ptx, SIZE_MAX, hd_sm_modelled(i)))
            hd_fatbin_mark_machine_code(&fatbin, hd_sm_modelled(i));
    hd_cubin_write(cubin, hd_bytes_of(&fatbin));
    const bool failed = fatbin.failed || cubin->failed;
    hd_text_free(&fatbin);
    hd_ptx_free(header);
    return failed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}
