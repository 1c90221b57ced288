#include "core/driver/engine_calls.h"

#include "core/memory/reach.h"

#include <pthread.h>

static void supply(void)
{
    hd_core = (hd_core_calls){.find_window = hd_find_window, .runtime_call = hd_serve_runtime_call};
}

void hd_supply_engine_calls(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, supply);
}
