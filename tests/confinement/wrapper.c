/* A back end that gives cpu its own table of callbacks, in which every service is refused. It runs
 * one launch at a time. */
#include <heddle/driver.h>

static const heddle_driver *cpu;
static heddle_driver wrapper;
static heddle_host own_host;
static heddle_launch copy;
static const heddle_launch *original;

static heddle_status refuse(const heddle_launch *launch, heddle_service service,
                            const uint64_t *arguments, uint64_t *result)
{
    (void)launch;
    (void)service;
    (void)arguments;
    *result = 0;
    return 1;
}

static void complete(const heddle_launch *launch)
{
    (void)launch;
    original->host->complete(original);
}

static heddle_status launch_copy(void *kernel, const heddle_launch *launch)
{
    original = launch;
    copy = *launch;
    copy.host = &own_host;
    return cpu->launch(kernel, &copy);
}

const heddle_driver *heddle_driver_entry(const heddle_host *host)
{
    if (!(cpu = host->open_driver("cpu")))
        return NULL;
    own_host = *host;
    own_host.service = refuse;
    own_host.complete = complete;
    wrapper = *cpu;
    wrapper.launch = launch_copy;
    return &wrapper;
}
