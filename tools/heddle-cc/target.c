#include "tools/heddle-cc/target.h"

#include "model/model.h"
#include "util/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_NAMED 10
#define NEWEST_NAMED 121

/* What clang can target, up to the newest device model. */
static const uint32_t capabilities[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89};

/* What every configured device runs. */
static hd_cc_target devices_target(void)
{
    hd_device_list list;
    hd_cc_target target = {.capability = UINT32_MAX};
    if (!hd_device_list_parse(&list, hd_settings_get()->devices, NULL, 1))
        hd_cc_fail("%s", list.error);
    for (uint32_t i = 0; i < list.count; i++) {
        target.capability = HD_MIN(target.capability, list.devices[i].model->architecture);
        target.ascend |= list.devices[i].model == hd_model_find("ascend");
    }
    return target;
}

static uint32_t named_capability(const char *name)
{
    const char *digits = strchr(name, '_');
    char *suffix = NULL;
    unsigned long number = 0;
    if (HD_CC_STARTS_ANY(name, "sm_", "compute_", "lto_") && isdigit((uint8_t)digits[1]))
        number = strtoul(digits + 1, &suffix, 10);
    if (number < OLDEST_NAMED || number > NEWEST_NAMED || !HD_CC_IS_ANY(suffix, "", "a", "f"))
        hd_cc_fail("unknown architecture '%s'; use sm_%d to sm_%d, compute_NN, native, all, "
                   "all-major or ascend",
                   name, OLDEST_NAMED, NEWEST_NAMED);
    return (uint32_t)number;
}

hd_cc_target hd_cc_choose_target(const hd_cc_list *names)
{
    const hd_cc_target own = devices_target();
    hd_cc_target target = {.capability = capabilities[0], .ascend = own.ascend && !names->count};
    uint32_t best = 0;
    for (uint32_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        uint32_t capability = own.capability;
        if (strcmp(name, "ascend") == 0) {
            capability = hd_model_find(name)->architecture;
            target.ascend = true;
        } else if (HD_CC_IS_ANY(name, "native", "all", "all-major")) {
            target.ascend |= own.ascend;
        } else {
            capability = named_capability(name);
        }
        if (capability <= own.capability)
            best = HD_MAX(best, capability);
    }
    for (size_t i = 0; i < HD_COUNT(capabilities); i++)
        if (capabilities[i] <= (best ? best : own.capability))
            target.capability = capabilities[i];
    return target;
}

void hd_cc_list_targets(const char *prefix)
{
    for (size_t i = 0; i < HD_COUNT(capabilities); i++)
        printf("%s%u\n", prefix, capabilities[i]);
}
