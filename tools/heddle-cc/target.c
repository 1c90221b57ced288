#include "tools/heddle-cc/target.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASCEND_CAPABILITY 80
#define OLDEST_NAMED 10
#define NEWEST_NAMED 121

/* What clang can target, up to the newest device model. */
static const uint32_t capabilities[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89};

/* The capability of the oldest configured device. */
static uint32_t devices_capability(void)
{
    const char *setting = getenv("HEDDLE_DEVICES");
    uint32_t lowest = setting && strcasestr(setting, "ascend") ? ASCEND_CAPABILITY : UINT32_MAX;
    for (const char *at = setting; at && (at = strcasestr(at, "sm_")); at++)
        lowest = HD_MIN(lowest, (uint32_t)strtoul(at + 3, NULL, 10));
    return lowest == UINT32_MAX ? 80 : lowest;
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
    hd_cc_target target = {.capability = capabilities[0]};
    uint32_t limit = devices_capability(), best = 0;
    for (uint32_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        bool ascend = strcmp(name, "ascend") == 0;
        uint32_t capability = ascend ? ASCEND_CAPABILITY
                              : HD_CC_IS_ANY(name, "native", "all", "all-major")
                                  ? limit
                                  : named_capability(name);
        target.ascend |= ascend;
        if (capability <= limit)
            best = HD_MAX(best, capability);
    }
    for (size_t i = 0; i < HD_COUNT(capabilities); i++)
        if (capabilities[i] <= (best ? best : limit))
            target.capability = capabilities[i];
    return target;
}

void hd_cc_list_targets(const char *prefix)
{
    for (size_t i = 0; i < HD_COUNT(capabilities); i++)
        printf("%s%u\n", prefix, capabilities[i]);
}
