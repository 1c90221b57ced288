/* Guards of one block whose addresses differ only by constants share one test. */
#include "drivers/cpu/compiler/emit/emit.h"

/* Whether testing the alignment of the wider access settles the other's, as 16 bytes at p do for
 * 4 at p + 20, but not for 4 at p + 2. */
static bool aligns_alike(const hd_jit_guard_member *x, const hd_jit_guard_member *y)
{
    return (x->offset - y->offset) % HD_MIN(x->use.alignment, y->use.alignment) == 0;
}

static void join(hd_emitter *e, hd_guard_group *group, const hd_jit_guard_member *member,
                 hd_jit_guard fields)
{
    HD_PUSH(e->arena, group->members, *member);
    group->least = HD_MIN(group->least, member->offset);
    group->most = HD_MAX(group->most, member->offset);
    if (member->use.alignment > group->widest.use.alignment)
        group->widest = *member;
    group->tests_alignment |= !fields.is_aligned;
    group->alignment_varies |= !fields.is_aligned && !fields.aligns_for_good;
    /* What may be written may be read, so one window for writing does for all. */
    if (fields.action != HD_READS && !group->writes) {
        group->writes = true;
        group->window = fields.window;
    }
}

static void add_to_a_group(hd_emitter *e, hd_map *open, const hd_ir_inst *guard)
{
    const hd_jit_guard fields = {.modifier = guard->modifier};
    hd_jit_guard_member member = {.use = {.bytes = guard->imm,
                                          .location = guard->location,
                                          .alignment = (uint8_t)guard->imm,
                                          .space = guard->space,
                                          .action = fields.action,
                                          .window = fields.window}};
    const hd_ir_inst *base = hd_split_constant(guard->operands[0], &member.offset);
    const uint64_t key = (uint64_t)base->id << 8 | guard->space;
    hd_guard_group *group = hd_map_get(open, key);
    if (!group || !aligns_alike(&group->widest, &member)) {
        group = e->guard_groups[guard->id] = HD_NEW(e->arena, hd_guard_group);
        *group = (hd_guard_group){.first = guard,
                                  .base = base,
                                  .least = member.offset,
                                  .most = member.offset,
                                  .widest = member,
                                  .window = fields.window};
        hd_map_put(open, key, group);
        e->guard_group_count++;
        HD_PUSH(e->arena, group->addresses, base);
    }
    HD_PUSH(e->arena, group->addresses, guard->operands[0]);
    join(e, group, &member, fields);
}

/* A group is tested at its first member. So no member may come after these, where the lanes may
 * be others, or the thread may never get to its next access. */
static bool ends_groups(const hd_ir_inst *inst)
{
    const uint32_t flags = hd_ir_flags(inst);
    return inst->op == HD_IR_BARRIER || inst->op == HD_IR_CALL ||
           (flags & (HD_IR_MEETS | HD_IR_ENDS)) ||
           (inst->op == HD_IR_HELPER && (flags & HD_IR_EFFECT));
}

void hd_group_guards(hd_emitter *e)
{
    const hd_ir_function *function = e->current->function;
    hd_map open = {.arena = e->arena};
    e->guard_groups = HD_NEW_ARRAY(e->arena, hd_guard_group *, function->inst_count);
    e->guard_group_count = 0;
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            if (inst->op == HD_IR_GUARD)
                add_to_a_group(e, &open, inst);
            else if (ends_groups(inst))
                open = (hd_map){.arena = e->arena};
        }
    }
}
