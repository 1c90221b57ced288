/* Launching a graph: each node becomes a command, between two that stand for it in the stream. */
#include "core/base/backend.h"
#include "core/graph/condition.h"
#include "core/graph/edge.h"
#include "core/graph/exec.h"
#include "core/graph/memory.h"
#include "util/alloc.h"

/* A command that has been made, and what it is for. */
typedef struct step {
    hd_command *command;
    const hd_action *action; /* null for one that only joins others */
    bool held;               /* a conditional node's exit, which its last test lets go */
} step;

/* Commands being made. None starts until all exist, so running out of memory changes nothing. */
typedef struct expansion {
    hd_context *context; /* for the nodes that have none */
    hd_command *parent;  /* the end of the launch, which outlives every other command */
    bool node_priorities;
    step *steps;
    size_t count, capacity;
} expansion;

/* A conditional node that has begun to run. */
typedef struct decision {
    expansion launch; /* with no steps */
    const hd_action *action;
    hd_command *exit; /* what the nodes after it follow */
} decision;

static const hd_work no_work = {.kind = HD_WORK_EMPTY};

static CUresult add_step(expansion *launch, const hd_work *work, const hd_action *action,
                         hd_command **command)
{
    if (launch->count == launch->capacity) {
        size_t capacity = 2 * launch->capacity + 16;
        step *steps = hd_realloc(launch->steps, capacity * sizeof *steps);
        if (!steps)
            return CUDA_ERROR_OUT_OF_MEMORY;
        launch->steps = steps;
        launch->capacity = capacity;
    }
    hd_context *context = action && action->context ? action->context : launch->context;
    if (!context->active)
        return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (context != launch->context)
        HD_TRY(hd_context_error(context));
    HD_TRY(hd_command_create(context, launch->parent, work, command));
    launch->steps[launch->count++] = (step){*command, action, false};
    return CUDA_SUCCESS;
}

static void let_go(expansion *launch, bool with_work)
{
    for (size_t i = 0; i < launch->count; i++) {
        const step *made = &launch->steps[i];
        if (!with_work) {
            if (made->action && made->action->condition)
                free(made->command->user);
            hd_command_abandon(made->command);
        } else if (!made->held) {
            hd_command_go(made->command);
        }
    }
    free(launch->steps);
}

static void run_test(hd_command *test);

static const hd_work test_work = {.kind = HD_WORK_CUSTOM, .custom = {.start = run_test}};

static hd_work work_of(const expansion *launch, const hd_node *node)
{
    if (node->action.type == CU_GRAPH_NODE_TYPE_MEM_FREE)
        return hd_graph_memory_free_work(node->action.memory);
    if (node->action.condition)
        return test_work;
    hd_work work = node->disabled ? no_work : node->action.work;
    if (work.kind == HD_WORK_LAUNCH && !launch->node_priorities)
        work.launch.has_priority = false;
    return work;
}

static CUresult expand(expansion *launch, const hd_graph *graph, hd_command *begin,
                       hd_command *end);

/* Completes a node whose first command exists, and gives the command that others must follow. */
static CUresult finish_node(expansion *launch, const hd_action *action, hd_command *first,
                            hd_command **last)
{
    *last = first;
    if (action->event && !action->event->object.handle)
        return CUDA_ERROR_INVALID_HANDLE;
    switch (action->type) {
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        hd_event_set_captured(action->event, NULL);
        return hd_event_mark(action->event, first);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return hd_event_precede(action->event, first);
    case CU_GRAPH_NODE_TYPE_GRAPH: {
        size_t at = launch->count;
        HD_TRY(add_step(launch, &no_work, NULL, last));
        HD_TRY(expand(launch, action->bodies[0], first, *last));
        /* Commands are let go in an order that their dependencies allow. */
        step join = launch->steps[at];
        for (; at + 1 < launch->count; at++)
            launch->steps[at] = launch->steps[at + 1];
        launch->steps[at] = join;
        return CUDA_SUCCESS;
    }
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: {
        decision *state = first->user = hd_calloc(1, sizeof *state);
        if (!state)
            return CUDA_ERROR_OUT_OF_MEMORY;
        HD_TRY(add_step(launch, &no_work, NULL, last));
        launch->steps[launch->count - 1].held = true;
        *state = (decision){
            .launch = {.context = action->context,
                       .parent = launch->parent,
                       .node_priorities = launch->node_priorities},
            .action = action,
            .exit = *last,
        };
        return CUDA_SUCCESS;
    }
    default: return CUDA_SUCCESS;
    }
}

static CUresult expand_into(expansion *launch, const hd_graph *graph, hd_command *begin,
                            hd_command *end, hd_command **lasts)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        const hd_node *node = graph->order[i];
        hd_work work = work_of(launch, node);
        hd_command *first;
        HD_TRY(add_step(launch, &work, &node->action, &first));
        if (node->before.count == 0)
            HD_TRY(hd_command_after(first, begin));
        HD_FOR_EDGES_IN (edge, node)
            HD_TRY(hd_command_after(first, lasts[edge->ends.from->index]));
        HD_TRY(finish_node(launch, &node->action, first, &lasts[node->index]));
        if (node->after.count == 0)
            HD_TRY(hd_command_after(end, lasts[node->index]));
    }
    return graph->node_count ? CUDA_SUCCESS : hd_command_after(end, begin);
}

/* Makes the graph's commands, all after `begin` and before `end`. */
static CUresult expand(expansion *launch, const hd_graph *graph, hd_command *begin, hd_command *end)
{
    hd_command **lasts = hd_calloc(graph->node_count + 1, sizeof *lasts);
    CUresult status =
        lasts ? expand_into(launch, graph, begin, end, lasts) : CUDA_ERROR_OUT_OF_MEMORY;
    free(lasts);
    return status;
}

static const hd_graph *chosen_body(const hd_action *action)
{
    uint32_t value = action->condition->value;
    uint32_t index = action->conditional_type == CU_GRAPH_COND_TYPE_SWITCH ? value : value == 0;
    return index < action->body_count ? action->bodies[index] : NULL;
}

/* Runs a loop's body, and then a new test, which takes over `state`. */
static CUresult run_iteration(decision *state, const hd_graph *body, hd_command *test)
{
    expansion launch = state->launch;
    hd_command *next;
    HD_TRY(hd_command_create(launch.context, launch.parent, &test_work, &next));
    next->user = state;
    CUresult status = expand(&launch, body, test, next);
    let_go(&launch, !status);
    if (status)
        hd_command_abandon(next);
    else
        hd_command_go(next);
    return status;
}

static void run_test(hd_command *test)
{
    decision *state = test->user;
    hd_context *context = test->context;
    const hd_graph *body = context->error ? NULL : chosen_body(state->action);
    bool looping = body && state->action->conditional_type == CU_GRAPH_COND_TYPE_WHILE;
    CUresult status;
    if (looping) {
        status = run_iteration(state, body, test);
    } else if (body) {
        expansion launch = state->launch;
        status = expand(&launch, body, test, state->exit);
        let_go(&launch, !status);
    } else {
        status = hd_command_after(state->exit, test);
    }
    if (status)
        hd_context_fail(context, status, "the body of a conditional node could not be started");
    if (status || !looping) {
        hd_command_go(state->exit);
        free(state);
    }
    hd_command_finish(test);
}

/* Follows the launch's memory nodes in order, and returns how many of them could be done. */
static size_t claim_memory(const expansion *launch, bool auto_free, CUresult *status)
{
    for (size_t i = 0; i < launch->count; i++) {
        const hd_action *action = launch->steps[i].action;
        hd_graph_memory *memory = action ? action->memory : NULL;
        if (!memory)
            continue;
        bool allocates = action->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
        if (allocates && memory->live && auto_free) {
            launch->steps[i].action = NULL; /* freeing and allocating again come to nothing */
            continue;
        }
        *status = allocates == memory->live ? CUDA_ERROR_INVALID_VALUE
                  : allocates               ? hd_graph_memory_reserve(memory)
                                            : CUDA_SUCCESS;
        if (*status)
            return i;
        memory->live = allocates;
        if (allocates)
            hd_graph_memory_acquire(memory);
    }
    return launch->count;
}

static CUresult claim_all_memory(const expansion *launch, bool auto_free)
{
    CUresult status = CUDA_SUCCESS;
    size_t done = claim_memory(launch, auto_free, &status);
    while (status && done-- > 0) {
        const hd_action *action = launch->steps[done].action;
        if (!action || !action->memory)
            continue;
        action->memory->live = action->type == CU_GRAPH_NODE_TYPE_MEM_FREE;
        if (!action->memory->live)
            hd_graph_memory_relinquish(action->memory);
    }
    return status;
}

static void begin_launch(hd_command *command)
{
    hd_conditions_reset((const hd_graph *)command->work.custom.object);
    hd_command_finish(command);
}

static bool needs_plan(const hd_node *node, const void *key)
{
    (void)key;
    return node->action.condition ||
           (node->action.body_count && node->action.bodies[0]->holds.count);
}

/* An observer learns of the order between launches as it would of an event. */
static void report_wait(const hd_stream *stream, const hd_command *earlier)
{
    if (earlier)
        HD_REPORT(stream->object.context, .kind = HEDDLE_EVENT_WAIT, .stream = stream->id,
                  .other = earlier->id);
}

CUresult hd_exec_launch(hd_exec *exec, hd_stream *stream)
{
    hd_graph *plan = exec->plan;
    hd_work opening = no_work, closing = no_work;
    if (plan->holds.count || hd_graph_search(plan, needs_plan, NULL)) {
        opening = (hd_work){.kind = HD_WORK_CUSTOM,
                            .custom = {.start = begin_launch, .object = &plan->object}};
        closing = (hd_work){.kind = HD_WORK_CUSTOM,
                            .custom = {.start = hd_command_finish, .object = &plan->object}};
    }
    hd_context *context = stream->object.context;
    report_wait(stream, exec->last);
    report_wait(stream, exec->inherited);
    hd_command *begin, *end;
    HD_TRY(hd_stream_append(stream, &opening, &begin));
    CUresult status = hd_command_after(begin, exec->last);
    if (!status)
        status = hd_command_after(begin, exec->inherited);
    if (!status)
        status = hd_stream_append(stream, &closing, &end);
    if (status) {
        hd_command_abandon(begin);
        return status;
    }

    expansion launch = {
        .context = context,
        .parent = end,
        .node_priorities = exec->flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY,
    };
    status = expand(&launch, plan, begin, end);
    if (!status)
        status = claim_all_memory(&launch,
                                  exec->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    end->is_mark = true;
    HD_REPORT(context, .kind = HEDDLE_EVENT_RECORD, .stream = stream->id, .other = end->id);
    hd_command_retain(end);
    hd_command_release(exec->last);
    hd_command_release(exec->inherited);
    exec->last = end;
    exec->inherited = NULL;
    hd_command_go(begin);
    let_go(&launch, !status);
    hd_command_go(end);
    hd_stream_throttle(stream);
    return status;
}
