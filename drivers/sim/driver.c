/* The table that the core calls. Kernels that --kernel leaves out are passed on to cpu. */
#include "drivers/sim/gate.h"
#include "drivers/sim/session.h"
#include "drivers/sim/sim.h"
#include "util/alloc.h"
#include "util/system.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* How long an exit waits for work that is still queued, which may never end. */
#define EXIT_PATIENCE_NS UINT64_C(3000000000)
#define EXIT_PAUSE_NS 1000000

typedef struct sim_module {
    heddle_module_info info;
    hd_ptx_module *own_ptx; /* where the caller gave only text */
    void *passed_on;        /* cpu's module, with --kernel */
    hd_sim_kernel *kernels; /* under the lock */
} sim_module;

static const heddle_host *core;
static const heddle_driver *cpu;
static pid_t process;
static bool has_finished; /* under the lock */

/* A program may ignore the error, and its kernel is then never watched. */
static heddle_status noting_shortage(heddle_status status)
{
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        hd_sim_lose(HD_LOSS_MEMORY);
    return status;
}

static void unload_module(void *argument)
{
    sim_module *module = argument;
    if (module->passed_on)
        cpu->unload_module(module->passed_on);
    hd_sim_lock();
    while (module->kernels) {
        hd_sim_kernel *kernel = module->kernels;
        module->kernels = kernel->next;
        hd_sim_kernel_release(kernel);
    }
    hd_sim_unlock();
    if (module->own_ptx)
        hd_ptx_free(module->own_ptx);
    free(module);
}

static heddle_status load_module(const heddle_module_info *info, void **result)
{
    sim_module *module = hd_calloc(1, sizeof *module);
    if (!module)
        return noting_shortage(CUDA_ERROR_OUT_OF_MEMORY);
    heddle_status status = CUDA_SUCCESS;
    module->info = *info;
    if (!info->parsed) {
        status = hd_ptx_parse(info->ptx, info->ptx_length, &module->own_ptx, NULL);
        module->info.parsed = module->own_ptx;
    }
    if (!status && cpu)
        status = cpu->load_module(&module->info, &module->passed_on);
    if (status)
        unload_module(module);
    else
        *result = module;
    return noting_shortage(status);
}

static heddle_status get_kernel(void *argument, const char *name, void **result, char *log,
                                size_t log_size)
{
    sim_module *module = argument;
    const hd_ptx_kernel *source = hd_ptx_find_kernel(module->info.parsed, name);
    hd_sim_kernel *kernel = source ? hd_calloc(1, sizeof *kernel) : NULL;
    if (!kernel)
        return noting_shortage(source ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_NOT_FOUND);
    *kernel = (hd_sim_kernel){.references = 1,
                              .name = hd_sim_intern(name),
                              .module = module->info.parsed,
                              .source = source};

    heddle_status status;
    if (hd_sim_selects(name)) {
        hd_text text = {0};
        status = hd_sim_kernel_prepare(kernel, core, module->info.module, &text);
        snprintf(log, log_size, "%s", hd_text_string(&text));
        hd_text_free(&text);
    } else {
        status = cpu->get_kernel(module->passed_on, name, &kernel->passed_on, log, log_size);
    }
    hd_sim_lock();
    if (status) {
        hd_sim_kernel_release(kernel);
    } else {
        kernel->next = module->kernels;
        *result = module->kernels = kernel;
    }
    hd_sim_unlock();
    return noting_shortage(status);
}

static heddle_status launch_kernel(void *argument, const heddle_launch *launch)
{
    hd_sim_kernel *kernel = argument;
    return kernel->passed_on ? cpu->launch(kernel->passed_on, launch)
                             : hd_sim_grid_launch(kernel, launch);
}

static bool is_called_by_program(const heddle_event *event)
{
    if (event->kind == HEDDLE_EVENT_ALLOCATE || event->kind == HEDDLE_EVENT_FREE)
        return event->memory != HEDDLE_MEMORY_HEAP;
    return event->kind == HEDDLE_EVENT_SUBMIT && !event->other;
}

static void update_owing(void)
{
    hd_sim_set_owing(!has_finished && (hd_sim_has_commands() || hd_sim.tool->has_more()));
}

static hd_loss loss_from(uint64_t error)
{
    return error == CUDA_ERROR_OUT_OF_MEMORY    ? HD_LOSS_MEMORY
           : error == CUDA_ERROR_LAUNCH_TIMEOUT ? HD_LOSS_CANCELLED
                                                : HD_LOSS_FAULT;
}

static void observe(const heddle_event *event)
{
    if (event->kind == HEDDLE_EVENT_FAULT) {
        hd_sim_lose(loss_from(event->other));
        return;
    }
    const hd_sim_stack *stack = is_called_by_program(event) ? hd_sim_capture_stack() : NULL;
    int copies_begun = 0;
    hd_sim_lock();
    hd_sim_command *command = hd_sim_track_event(event, stack);
    if (command && (event->kind == HEDDLE_EVENT_COPY || event->kind == HEDDLE_EVENT_FILL)) {
        copies_begun = !command->moves_memory;
        command->moves_memory = true;
        command->is_library_call = event->name != NULL;
    } else if (command && event->kind == HEDDLE_EVENT_BEGIN) {
        command->is_launch = event->other != 0;
    } else if (command && event->kind == HEDDLE_EVENT_END) {
        copies_begun = -command->moves_memory;
    }
    if (copies_begun && hd_sim.tool->count_users)
        hd_sim.tool->count_users(copies_begun);
    hd_sim.tool->observe(event, command, stack);
    hd_sim_command_release(command);
    update_owing();
    hd_sim_unlock();
    hd_sim_gate_observe(event, copies_begun);
}

/* This runs after the program's own exit handlers, which may free memory. A forked child has its
 * parent's state, which is not its own to report. */
__attribute__((destructor)) static void finish(void)
{
    if (process != getpid())
        return;
    const uint64_t deadline = hd_now_ns() + EXIT_PATIENCE_NS;
    hd_sim_lock();
    while (hd_sim_has_commands() && !hd_sim.exhausted && hd_now_ns() < deadline) {
        hd_sim_unlock();
        hd_sleep_ns(EXIT_PAUSE_NS);
        hd_sim_lock();
    }
    if (hd_sim_has_commands())
        hd_sim_lose(HD_LOSS_EARLY_EXIT);
    hd_sim.tool->finish();
    has_finished = true;
    update_owing();
    if (hd_sim.channel)
        hd_sim.channel->finished++;
    hd_sim_unlock();
}

const heddle_driver *heddle_driver_entry(const heddle_host *host)
{
    static const heddle_driver driver = {.version = HEDDLE_DRIVER_VERSION,
                                         .size = sizeof driver,
                                         .name = "sim",
                                         .load_module = load_module,
                                         .unload_module = unload_module,
                                         .get_kernel = get_kernel,
                                         .launch = launch_kernel,
                                         .observe = observe};
    if (host->size < sizeof *host || !hd_sim_open_session())
        return NULL;
    core = host;
    if (json_object_get(hd_sim.options, "kernel") && !(cpu = host->open_driver("cpu")))
        return NULL;
    process = getpid();
    hd_sim_lock();
    hd_sim_announce();
    hd_sim.tool->start();
    hd_sim_unlock();
    return &driver;
}
