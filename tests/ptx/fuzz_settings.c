/* A libFuzzer target for the settings. Each line of the input is the value of one of them. */
#include "model/model.h"
#include "util/settings.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const names[] = {
    "HEDDLE_DEVICES",       "CUDA_VISIBLE_DEVICES", "HEDDLE_DRIVER", "HEDDLE_JIT",
    "HEDDLE_THREADS",       "HEDDLE_CACHE_DIR",     "HEDDLE_LOG",    "HEDDLE_TIMEOUT",
    "CUDA_LAUNCH_BLOCKING", "XDG_CACHE_HOME",       "HOME",          "OMPI_COMM_WORLD_LOCAL_SIZE"};
static char *values[HD_COUNT(names)];

static char *look_up(const char *name)
{
    for (size_t i = 0; i < HD_COUNT(names); i++)
        if (!strcmp(name, names[i]))
            return values[i];
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *rest = text;
    for (size_t i = 0; i < HD_COUNT(names); i++)
        values[i] = strsep(&rest, "\n");
    static hd_settings settings;
    hd_settings_parse(&settings, look_up);
    if (settings.threads < 1 || settings.threads > HD_MAX_WORKERS)
        abort();
    static hd_device_list list;
    bool accepted = hd_device_list_parse(&list, values[0], values[1], settings.threads);
    if (accepted ? list.count > HD_MAX_DEVICES : !list.error[0])
        abort();
    for (uint32_t i = 0; accepted && i < list.count; i++)
        if (!list.devices[i].model || !list.devices[i].memory_bytes || !list.devices[i].sm_count)
            abort();
    free(text);
    return 0;
}
