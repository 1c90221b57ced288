/* The device runtime's calls that wait, and so cannot be helpers: the grid barrier of Numba and of
 * older cooperative groups, and older programs' cudaDeviceSynchronize. */
#include "ptx/lower/emit.h"
#include "ptx/lower/frame.h"

#include <cuda.h>
#include <string.h>

/* At a grid barrier each block adds 1 to a counter, and the first block adds as much more as makes
 * the total PHASE_BIT. So the last arrival flips that bit, which the others wait for, and leaves
 * the low bits 0 for the next barrier. */
#define PHASE_BIT (UINT32_C(1) << 31)
#define COUNTER_OFFSET 4

static hd_ir_inst *environment_register(hd_ir_builder *b, uint32_t number)
{
    return hd_ir_result(
        hd_ir_call_helper(b, HD_HELPER_QUERY, HD_IR_QUERY_ENVREG + number, 0, NULL, HD_IR_I64, 1),
        0);
}

/* The address of hd_grid_workspace_of, which is null unless the launch is cooperative. */
static hd_ir_inst *find_workspace(hd_ir_builder *b)
{
    hd_ir_inst *high = hd_ir_binary_const(b, HD_IR_SHL, environment_register(b, 1), 32);
    return hd_ir_binary(b, HD_IR_OR, high, environment_register(b, 2));
}

/* Combines the x, y and z of a special. */
static hd_ir_inst *over_axes(hd_ir_builder *b, hd_ir_op op, hd_ir_special x)
{
    hd_ir_inst *result = hd_ir_read_special(b, x);
    for (int axis = 1; axis < 3; axis++)
        result = hd_ir_binary(b, op, result, hd_ir_read_special(b, (hd_ir_special)(x + axis)));
    return result;
}

static hd_ir_inst *is_first(hd_ir_builder *b, hd_ir_special x)
{
    return hd_ir_binary_const(b, HD_IR_EQ, over_axes(b, HD_IR_OR, x), 0);
}

static void sync_block(hd_ir_builder *b)
{
    hd_ir_inst *zero = hd_ir_const(b, HD_IR_I32, 0), *no = hd_ir_const(b, HD_IR_I1, 0);
    hd_ir_emit(b, HD_IR_BARRIER, HD_IR_I32, HD_IR_BARRIER_SYNC, 3,
               (hd_ir_inst *[]){zero, zero, no});
}

static void arrive_and_wait(hd_ir_builder *b, hd_ir_inst *counter, hd_ir_block *done)
{
    hd_ir_inst *rest = hd_ir_binary(b, HD_IR_SUB, hd_ir_const(b, HD_IR_I32, PHASE_BIT + 1),
                                    over_axes(b, HD_IR_MUL, HD_IR_NCTAID_X));
    hd_ir_inst *leads = is_first(b, HD_IR_CTAID_X);
    hd_ir_inst *share = hd_ir_ternary(b, HD_IR_SELECT, leads, rest, hd_ir_const(b, HD_IR_I32, 1));
    hd_ir_inst *before = hd_ir_emit(b, HD_IR_ATOMIC, HD_IR_I32, HD_IR_COMBINE_ADD, 2,
                                    (hd_ir_inst *[]){counter, share});
    before->space = HD_IR_GLOBAL;
    before->order = HD_IR_ACQ_REL;
    before->modifier = HD_IR_SCOPE_DEVICE;
    hd_ir_block *waiting = new_block(b);
    hd_ir_jump(b, waiting);
    b->block = waiting;
    hd_ir_inst *load = hd_ir_load(b, HD_IR_GLOBAL, HD_IR_ACQUIRE, counter, HD_IR_I32, 1);
    load->modifier = HD_IR_SCOPE_DEVICE;
    hd_ir_inst *change = hd_ir_binary(b, HD_IR_XOR, hd_ir_result(load, 0), before);
    hd_ir_branch(b, hd_ir_binary_const(b, HD_IR_SLT, change, 0), done, waiting);
}

static void sync_grid(hd_ir_builder *b, hd_ir_inst *workspace)
{
    hd_ir_block *cooperative = begin_if(b, hd_ir_binary_const(b, HD_IR_EQ, workspace, 0));
    hd_ir_emit(b, HD_IR_TRAP, HD_IR_VOID, CUDA_ERROR_LAUNCH_FAILED, 0, NULL);
    b->block = cooperative;
    sync_block(b);
    hd_ir_block *done = begin_if(b, is_first(b, HD_IR_TID_X));
    arrive_and_wait(b, hd_ir_binary_const(b, HD_IR_ADD, workspace, COUNTER_OFFSET), done);
    b->block = done;
    sync_block(b);
}

static void wait_for_children(hd_ptx_lowering *l)
{
    hd_ir_builder *b = l->b;
    hd_ir_block *waiting = new_block(b), *done = new_block(b);
    hd_ir_jump(b, waiting);
    b->block = waiting;
    hd_ptx_extern_call query = {.name = "__heddleUnfinishedChildren"};
    hd_ptx_call_extern(l, &query);
    hd_ir_branch(b, hd_ir_binary_const(b, HD_IR_EQ, query.result, 0), done, waiting);
    b->block = done;
}

typedef enum waiting_call { NOT_WAITING, FOR_CHILDREN, GRID_HANDLE, FOR_GRID } waiting_call;

static waiting_call classify(const char *name)
{
    static const struct {
        const char *name;
        waiting_call call;
    } calls[] = {{"cudaDeviceSynchronize", FOR_CHILDREN},
                 {"__cudaDeviceSynchronizeDeprecationAvoidance", FOR_CHILDREN},
                 {"cudaCGGetIntrinsicHandle", GRID_HANDLE},
                 {"cudaCGSynchronize", FOR_GRID},
                 {"cudaCGSynchronizeGrid", FOR_GRID}};
    for (size_t i = 0; i < HD_COUNT(calls); i++)
        if (!strcmp(name, calls[i].name))
            return calls[i].call;
    return NOT_WAITING;
}

bool hd_ptx_provides_waiting(const char *name)
{
    return classify(name) != NOT_WAITING;
}

bool hd_ptx_call_waiting(hd_ptx_lowering *l, hd_ptx_extern_call *call)
{
    switch (classify(call->name)) {
    case NOT_WAITING: return false;
    case GRID_HANDLE: call->result = find_workspace(l->b); return true;
    case FOR_CHILDREN: wait_for_children(l); break;
    /* The only scope that a handle can name is the grid. */
    case FOR_GRID: sync_grid(l->b, find_workspace(l->b)); break;
    }
    call->result = hd_ir_const(l->b, HD_IR_I32, CUDA_SUCCESS);
    return true;
}
