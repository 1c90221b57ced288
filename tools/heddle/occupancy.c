/* heddle occupancy: how many blocks of a kernel fit on an SM, and what keeps out more. */
#include "tools/heddle/occupancy.h"

#include "tools/heddle/command.h"
#include "tools/heddle/watch.h"
#include "util/settings.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

json_t *hd_occupancy_json(const hd_model *model, const hd_block_needs *needs)
{
    const hd_occupancy fit = hd_occupancy_of(model, needs);
    const struct {
        const char *name;
        uint32_t blocks;
    } limits[] = {{"warps", fit.by_warps},
                  {"blocks", fit.by_blocks},
                  {"registers", fit.by_registers},
                  {"shared memory", fit.by_shared}};
    json_t *limited_by = hd_checked(json_array()), *allowed = hd_checked(json_object());
    for (size_t i = 0; i < HD_COUNT(limits); i++) {
        json_object_set_new(allowed, limits[i].name,
                            limits[i].blocks == UINT32_MAX ? json_null()
                                                           : json_integer(limits[i].blocks));
        if (limits[i].blocks == fit.blocks)
            json_array_append_new(limited_by, json_string(limits[i].name));
    }
    return hd_checked(
        json_pack("{s:s, s:i, s:i, s:I, s:i, s:i, s:i, s:f, s:o, s:o}", "model", model->name,
                  "threads", (int)needs->threads, "registers", (int)needs->registers,
                  "shared_bytes", (json_int_t)needs->shared_bytes, "blocks_per_sm", (int)fit.blocks,
                  "warps_per_sm", (int)fit.warps, "max_warps_per_sm", (int)model->warps_per_sm,
                  "occupancy", (double)fit.warps / model->warps_per_sm, "limited_by", limited_by,
                  "blocks_allowed_by", allowed));
}

const hd_model *hd_occupancy_needs(const json_t *occupancy, hd_block_needs *needs)
{
    *needs = (hd_block_needs){.threads = (uint32_t)hd_integer_of(occupancy, "threads"),
                              .registers = (uint32_t)hd_integer_of(occupancy, "registers"),
                              .shared_bytes = (uint64_t)hd_integer_of(occupancy, "shared_bytes"),
                              .carveout = -1};
    return hd_model_find(hd_text_of(occupancy, "model"));
}

char *hd_occupancy_limits(const json_t *occupancy)
{
    const json_t *names = json_object_get(occupancy, "limited_by");
    hd_text text = {0};
    for (size_t i = 0; i < json_array_size(names); i++)
        hd_text_printf(&text, "%s%s",
                       !i                               ? ""
                       : i + 1 < json_array_size(names) ? ", "
                                                        : " and ",
                       json_string_value(json_array_get(names, i)));
    return hd_checked(text.data);
}

char *hd_occupancy_advice(const json_t *occupancy)
{
    hd_block_needs needs;
    const hd_model *model = hd_occupancy_needs(occupancy, &needs);
    const hd_occupancy now = hd_occupancy_of(model, &needs);
    if (now.warps == model->warps_per_sm)
        return NULL;
    for (hd_block_needs less = needs; less.registers > 16 && !model->registers_follow_bound;) {
        less.registers--;
        if (hd_occupancy_of(model, &less).warps > now.warps)
            return hd_format("%u registers a thread would fit %u warps", less.registers,
                             hd_occupancy_of(model, &less).warps);
    }
    hd_block_needs less = needs;
    less.shared_bytes = HD_MIN(less.shared_bytes, model->shared_per_sm);
    while (less.shared_bytes > 0) {
        less.shared_bytes = (less.shared_bytes - 1) / model->shared_granule * model->shared_granule;
        if (hd_occupancy_of(model, &less).warps > now.warps)
            return hd_format("%llu bytes of shared memory a block would fit %u warps",
                             (unsigned long long)less.shared_bytes,
                             hd_occupancy_of(model, &less).warps);
    }
    hd_block_needs best = needs, other = needs;
    for (other.threads = HD_WARP_SIZE; other.threads <= model->max_threads;
         other.threads += HD_WARP_SIZE)
        if (hd_occupancy_of(model, &other).warps > hd_occupancy_of(model, &best).warps)
            best = other;
    if (best.threads == needs.threads)
        return NULL;
    return hd_format("blocks of %u threads would fit %u warps", best.threads,
                     hd_occupancy_of(model, &best).warps);
}

static const hd_model *choose_model(const char *name)
{
    if (!name) {
        static hd_device_list list;
        if (!hd_device_list_parse(&list, hd_settings_get()->devices, NULL, 1))
            hd_fail_usage("%s", list.error);
        return list.count ? list.devices[0].model : hd_model_find("sm_80");
    }
    const hd_model *model = hd_model_find(name);
    hd_text names = {0};
    for (size_t i = 0; !model && hd_model_at(i); i++)
        hd_text_printf(&names, "%s%s", i ? ", " : "", hd_model_at(i)->name);
    if (!model)
        hd_fail_usage("--model takes one of %s, not '%s'", hd_text_string(&names), name);
    return model;
}

static uint64_t parse_bytes(const char *text)
{
    const size_t digits = strspn(text, "0123456789");
    if (!digits || (text[digits] != 'K' && text[digits] != 'k') || text[digits + 1])
        return hd_parse_number("shared", text, 0, UINT32_MAX);
    char *number = hd_format("%.*s", (int)digits, text);
    const uint64_t bytes = hd_parse_number("shared", number, 0, UINT32_MAX) * 1024;
    free(number);
    return bytes;
}

static void print_answer(json_t *occupancy)
{
    char *limits = hd_occupancy_limits(occupancy), *advice = hd_occupancy_advice(occupancy);
    const long long blocks = hd_integer_of(occupancy, "blocks_per_sm");
    printf("occupancy %.4g%% on %s: %lld block%s, %lld of %lld warps per SM, limited by %s\n",
           100 * hd_real_of(occupancy, "occupancy"), hd_text_of(occupancy, "model"), blocks,
           blocks == 1 ? "" : "s", (long long)hd_integer_of(occupancy, "warps_per_sm"),
           (long long)hd_integer_of(occupancy, "max_warps_per_sm"), limits);
    const char *name;
    const json_t *allowed;
    json_object_foreach(json_object_get(occupancy, "blocks_allowed_by"), name, allowed)
    {
        if (json_is_null(allowed))
            printf("  blocks allowed by %-14s any\n", name);
        else
            printf("  blocks allowed by %-14s %3lld\n", name, json_integer_value(allowed));
    }
    if (advice)
        printf("%s\n", advice);
    free(limits);
    free(advice);
}

int hd_command_occupancy(int argc, char **argv)
{
    const char *model_name = NULL, *block = NULL, *registers = NULL, *shared = NULL, *json = NULL;
    const hd_option options[] = {
        {"model", "MODEL", "the device model; by default, the first device's", &model_name, NULL},
        {"block", "THREADS", "the size of a block", &block, NULL},
        {"registers", "COUNT", "each thread's registers; by default they set no limit", &registers,
         NULL},
        {"shared", "BYTES", "each block's shared memory, such as 4096 or 48K", &shared, NULL},
        {"json", NULL, "print JSON", &json, NULL},
        {0}};
    char **operands = hd_parse_options(argc, argv, options, 0);
    if (operands[0])
        hd_fail_usage("unexpected operand '%s'", operands[0]);
    if (!block)
        hd_fail_usage("--block is needed");
    const hd_model *model = choose_model(model_name);
    hd_block_needs needs = {.threads =
                                (uint32_t)hd_parse_number("block", block, 1, model->max_threads),
                            .shared_bytes = shared ? parse_bytes(shared) : 0,
                            .carveout = -1};
    if (registers)
        needs.registers =
            (uint32_t)hd_parse_number("registers", registers, 0, model->max_registers);
    json_t *occupancy = hd_occupancy_json(model, &needs);
    if (json) {
        hd_print_json(occupancy);
    } else {
        print_answer(occupancy);
        json_decref(occupancy);
    }
    return 0;
}
