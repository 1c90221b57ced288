#include "core/work/host_call.h"

#include "core/queue/command.h"

static void run(hd_task *task)
{
    hd_command *command = HD_CONTAINER(task, hd_command, task);
    const hd_host_call *call = (const hd_host_call *)command->work;
    hd_output_print(&command->context->output);
    hd_driver_set_in_callback(true);
    if (call->callback)
        call->callback(call->stream, hd_context_error(command->context), call->user_data);
    else if (!command->context->error)
        call->function(call->user_data);
    hd_driver_set_in_callback(false);
    hd_command_finish(command);
}

static void start(hd_command *command)
{
    hd_command_continue_on_task(command, run);
}

const hd_work_type hd_host_function_type = {.name = "host function",
                                            .size = sizeof(hd_host_call),
                                            .runs_after_fault = true,
                                            .is_captured = true,
                                            .node_type = CU_GRAPH_NODE_TYPE_HOST,
                                            .start = start};

const hd_work_type hd_callback_type = {.name = "host function",
                                       .size = sizeof(hd_host_call),
                                       .runs_after_fault = true,
                                       .start = start};
