/* Launching a graph: each node becomes a command, between two that stand for it in the stream.
 *
 * A graph may have millions of nodes, so the loops here give the lock to any thread that waits for
 * it. That is safe because no command is let go until all exist, and the plan is held meanwhile, so
 * that an update changes a copy. */
#include "core/base/backend.h"
#include "core/graph/condition.h"
#include "core/graph/edge.h"
#include "core/graph/exec.h"
#include "core/graph/memory.h"
#include "core/queue/chore.h"
#include "util/alloc.h"

/* How many nodes are dealt with in one turn at the lock: some tens of microseconds. */
enum { NODES_PER_TURN = 256 };

/* A command that has been made, and what it is for. */
typedef struct step {
    hd_command *command;
    hd_graph_memory *memory; /* that it allocates or frees, or null */
    bool allocates;
    bool is_test; /* a conditional node's, whose `user` is its decision */
    bool held;    /* a conditional node's exit, which its last test lets go */
} step;

/* Commands being made. None starts until all exist, so running out of memory changes nothing. */
typedef struct expansion {
    hd_context *context; /* for the nodes that have none */
    hd_command *parent;  /* the end of the launch, which outlives every other command */
    bool node_priorities;
    step *steps;
    size_t count, capacity;
    size_t next_event; /* the steps begin with those of the event nodes; see add_events */
    size_t visits;
} expansion;

/* A conditional node that has begun to run. */
typedef struct decision {
    expansion launch; /* with no steps */
    const hd_action *action;
    hd_command *exit; /* what the nodes after it follow */
} decision;

static void take_turns(expansion *launch)
{
    if (++launch->visits % NODES_PER_TURN == 0)
        hd_lock_give_way();
}

/* `action` is null for a step that only joins others. */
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
    (*command)->work->has_priority &= launch->node_priorities;
    launch->steps[launch->count++] =
        (step){.command = *command,
               .memory = action ? action->memory : NULL,
               .allocates = action && action->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC,
               .is_test = action && action->condition};
    return CUDA_SUCCESS;
}

static void let_go(expansion *launch, bool with_work)
{
    for (size_t i = 0; i < launch->count; i++) {
        const step *made = &launch->steps[i];
        if (!with_work) {
            if (made->is_test)
                free(made->command->user);
            hd_command_abandon(made->command);
        } else if (!made->held) {
            hd_command_go(made->command);
        }
        take_turns(launch);
    }
    free(launch->steps);
}

/* Which record a node waits for is settled as the launch takes its place in the stream. If the lock
 * were given up first, it might wait for a record that another thread has queued behind it. */
static CUresult add_events(expansion *launch, const hd_exec_survey *survey, hd_command *begin)
{
    for (size_t i = 0; i < survey->event_count; i++) {
        const hd_action *action = survey->events[i];
        hd_command *command;
        HD_TRY(add_step(launch, &hd_no_work, action, &command));
        /* If the launch fails before it reaches this node, the event still keeps its turn. */
        HD_TRY(hd_command_after(command, begin));
        if (!action->event->object.handle)
            return CUDA_ERROR_INVALID_HANDLE;
        if (action->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
            HD_TRY(hd_event_precede(action->event, command));
        } else {
            hd_event_set_captured(action->event, NULL);
            HD_TRY(hd_event_mark(action->event, command));
        }
    }
    return CUDA_SUCCESS;
}

static void run_test(hd_command *test, hd_object *unused);

/* Gives the node's first command. */
static CUresult begin_node(expansion *launch, const hd_node *node, hd_command **first)
{
    const hd_action *action = &node->action;
    if (action->event) {
        *first = launch->steps[launch->next_event++].command;
        return CUDA_SUCCESS;
    }
    if (action->type == CU_GRAPH_NODE_TYPE_MEM_FREE)
        return add_step(launch, HD_CHORE(hd_graph_memory_run_free, &action->memory->object), action,
                        first);
    if (action->condition)
        return add_step(launch, HD_CHORE(run_test, NULL), action, first);
    return add_step(launch, action->work && !node->disabled ? action->work : &hd_no_work, action,
                    first);
}

static CUresult expand(expansion *launch, const hd_graph *graph, hd_command *begin,
                       hd_command *end);

/* Completes a node whose first command exists, and gives the command that others must follow. */
static CUresult finish_node(expansion *launch, const hd_action *action, hd_command *first,
                            hd_command **last)
{
    *last = first;
    switch (action->type) {
    case CU_GRAPH_NODE_TYPE_GRAPH:
        HD_TRY(add_step(launch, &hd_no_work, NULL, last));
        return expand(launch, action->bodies[0], first, *last);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: {
        decision *state = first->user = hd_calloc(1, sizeof *state);
        if (!state)
            return CUDA_ERROR_OUT_OF_MEMORY;
        HD_TRY(add_step(launch, &hd_no_work, NULL, last));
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
        hd_command *first;
        HD_TRY(begin_node(launch, node, &first));
        if (node->before.count == 0)
            HD_TRY(hd_command_after(first, begin));
        HD_FOR_EDGES_IN (edge, node)
            HD_TRY(hd_command_after(first, lasts[edge->ends.from->index]));
        HD_TRY(finish_node(launch, &node->action, first, &lasts[node->index]));
        if (node->after.count == 0)
            HD_TRY(hd_command_after(end, lasts[node->index]));
        take_turns(launch);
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
    HD_TRY(hd_command_create(launch.context, launch.parent, HD_CHORE(run_test, NULL), &next));
    next->user = state;
    CUresult status = expand(&launch, body, test, next);
    let_go(&launch, !status);
    if (status)
        hd_command_abandon(next);
    else
        hd_command_go(next);
    return status;
}

static void run_test(hd_command *test, hd_object *unused)
{
    (void)unused;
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
}

/* Follows the launch's memory nodes in order, and returns how many of them could be done. */
static size_t claim_memory(const expansion *launch, bool auto_free, CUresult *status)
{
    for (size_t i = 0; i < launch->count; i++) {
        hd_graph_memory *memory = launch->steps[i].memory;
        if (!memory)
            continue;
        bool allocates = launch->steps[i].allocates;
        if (allocates && memory->live && auto_free) {
            launch->steps[i].memory = NULL; /* freeing and allocating again come to nothing */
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
        const step *made = &launch->steps[done];
        if (!made->memory)
            continue;
        made->memory->live = !made->allocates;
        if (made->allocates)
            hd_graph_memory_relinquish(made->memory);
    }
    return status;
}

/* An observer learns of the order between launches as it would of an event. */
static void report_wait(const hd_stream *stream, const hd_command *earlier)
{
    if (earlier)
        HD_REPORT(stream->object.context, .kind = HEDDLE_EVENT_WAIT, .stream = stream->id,
                  .other = earlier->id);
}

static void reset_conditions(hd_command *command, hd_object *plan)
{
    (void)command;
    hd_conditions_reset((const hd_graph *)plan);
}

/* Queues the two commands that stand for a launch, after the launch before it. */
static CUresult append_ends(hd_exec *exec, hd_stream *stream, hd_command **begin, hd_command **end)
{
    hd_object *plan = exec->survey.needs_plan ? &exec->plan->object : NULL;
    report_wait(stream, exec->last);
    report_wait(stream, exec->inherited);
    HD_TRY(hd_stream_append(stream, plan ? HD_CHORE(reset_conditions, plan) : &hd_no_work, begin));
    CUresult status = hd_command_after(*begin, exec->last);
    if (!status)
        status = hd_command_after(*begin, exec->inherited);
    if (!status)
        status = hd_stream_append(stream, plan ? HD_CHORE(NULL, plan) : &hd_no_work, end);
    if (status)
        hd_command_abandon(*begin);
    return status;
}

static void make_latest(hd_exec *exec, hd_command *end)
{
    end->is_mark = true;
    HD_REPORT(end->context, .kind = HEDDLE_EVENT_RECORD, .stream = end->stream->id,
              .other = end->id);
    hd_command_retain(end);
    hd_command_release(exec->last);
    hd_command_release(exec->inherited);
    exec->last = end;
    exec->inherited = NULL;
}

CUresult hd_exec_launch(hd_exec *exec, hd_stream *stream)
{
    hd_command *begin, *end;
    HD_TRY(hd_exec_make_survey(exec));
    HD_TRY(append_ends(exec, stream, &begin, &end));
    const uint64_t flags = exec->flags;
    expansion launch = {.context = stream->object.context,
                        .parent = end,
                        .node_priorities = flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY};
    CUresult status = add_events(&launch, &exec->survey, begin);
    make_latest(exec, end);

    /* From here on another thread may update or destroy `exec`. */
    hd_graph *plan = hd_retained(exec->plan);
    if (!status)
        status = expand(&launch, plan, begin, end);
    if (!status)
        status = claim_all_memory(&launch, flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    let_go(&launch, !status);
    hd_object_release(&plan->object);
    hd_command_go(end);
    hd_command_go(begin);
    hd_stream_throttle(stream);
    return status;
}
