#include "drivers/cpu/compiler/emit/emit.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

LLVMTypeRef hd_scalar_type(hd_ir_type type)
{
    return type == HD_IR_F32   ? LLVMFloatTypeInContext(hd_llvm)
           : type == HD_IR_F64 ? LLVMDoubleTypeInContext(hd_llvm)
                               : LLVMIntTypeInContext(hd_llvm, hd_ir_bits(type));
}

LLVMTypeRef hd_vector_type(hd_ir_type type)
{
    return LLVMVectorType(hd_scalar_type(type), HD_WARP_SIZE);
}

bool hd_is_vector(hd_ref value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

LLVMTypeRef hd_type_like(hd_ref model, LLVMTypeRef element)
{
    return hd_is_vector(model) ? LLVMVectorType(element, LLVMGetVectorSize(LLVMTypeOf(model)))
                               : element;
}

hd_ref hd_constant(LLVMTypeRef type, uint64_t bits)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMFloatTypeKind:
        return LLVMConstBitCast(hd_constant(LLVMInt32TypeInContext(hd_llvm), bits), type);
    case LLVMDoubleTypeKind:
        return LLVMConstBitCast(hd_constant(LLVMInt64TypeInContext(hd_llvm), bits), type);
    case LLVMVectorTypeKind: {
        uint32_t count = LLVMGetVectorSize(type);
        hd_ref element = hd_constant(LLVMGetElementType(type), bits);
        return LLVMConstShuffleVector(
            LLVMConstVector(&element, 1), LLVMConstVector(&element, 1),
            LLVMConstNull(LLVMVectorType(LLVMInt32TypeInContext(hd_llvm), count)));
    }
    default: return LLVMConstInt(type, bits & hd_low_bits(LLVMGetIntTypeWidth(type)), false);
    }
}

enum { LONGEST_VECTOR = 2048 };

hd_ref hd_constant_vector(LLVMTypeRef element, const int64_t *numbers, uint32_t count)
{
    hd_ref elements[LONGEST_VECTOR];
    for (uint32_t i = 0; i < count; i++)
        elements[i] = hd_constant(element, (uint64_t)numbers[i]);
    return LLVMConstVector(elements, count);
}

hd_ref hd_word(uint32_t bits)
{
    return LLVMConstInt(LLVMInt32TypeInContext(hd_llvm), bits, false);
}

hd_ref hd_binary(hd_emitter *e, LLVMOpcode op, hd_ref x, hd_ref y)
{
    return LLVMBuildBinOp(e->b, op, x, y, "");
}

hd_ref hd_binary_const(hd_emitter *e, LLVMOpcode op, hd_ref x, uint64_t bits)
{
    return op == LLVMAdd && !bits ? x : hd_binary(e, op, x, hd_constant(LLVMTypeOf(x), bits));
}

hd_ref hd_compare(hd_emitter *e, LLVMIntPredicate relation, hd_ref x, hd_ref y)
{
    return LLVMBuildICmp(e->b, relation, x, y, "");
}

hd_ref hd_compare_const(hd_emitter *e, LLVMIntPredicate relation, hd_ref x, uint64_t bits)
{
    return hd_compare(e, relation, x, hd_constant(LLVMTypeOf(x), bits));
}

hd_ref hd_select(hd_emitter *e, hd_ref condition, hd_ref x, hd_ref y)
{
    return LLVMBuildSelect(e->b, condition, x, y, "");
}

hd_ref hd_and_not(hd_emitter *e, hd_ref x, hd_ref y)
{
    return hd_binary(e, LLVMAnd, x, LLVMBuildNot(e->b, y, ""));
}

hd_ref hd_splat(hd_emitter *e, hd_ref scalar, uint32_t count)
{
    hd_ref nothing = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
    return LLVMBuildShuffleVector(e->b,
                                  LLVMBuildInsertElement(e->b, nothing, scalar, hd_word(0), ""),
                                  nothing, LLVMConstNull(LLVMVectorType(e->i32, count)), "");
}

static hd_ref shuffle(hd_emitter *e, hd_ref first, hd_ref second, const int64_t *indices,
                      uint32_t start, uint32_t count)
{
    hd_ref picks[LONGEST_VECTOR];
    for (uint32_t i = 0; i < count; i++)
        picks[i] = !indices         ? hd_word(start + i)
                   : indices[i] < 0 ? LLVMGetPoison(e->i32)
                                    : hd_word((uint32_t)indices[i]);
    return LLVMBuildShuffleVector(e->b, first, second ? second : LLVMGetPoison(LLVMTypeOf(first)),
                                  LLVMConstVector(picks, count), "");
}

hd_ref hd_permute(hd_emitter *e, hd_ref vector, const int64_t *indices, uint32_t count)
{
    return shuffle(e, vector, NULL, indices, 0, count);
}

hd_ref hd_slice(hd_emitter *e, hd_ref vector, uint32_t first, uint32_t count)
{
    return count == LLVMGetVectorSize(LLVMTypeOf(vector))
               ? vector
               : shuffle(e, vector, NULL, NULL, first, count);
}

hd_ref hd_concatenate(hd_emitter *e, const hd_ref *vectors, uint32_t count)
{
    if (count == 1)
        return vectors[0];
    uint32_t half = 1u << (31 - __builtin_clz(count - 1));
    hd_ref low = hd_concatenate(e, vectors, half),
           high = hd_concatenate(e, vectors + half, count - half);
    uint32_t length = LLVMGetVectorSize(LLVMTypeOf(low));
    while (LLVMGetVectorSize(LLVMTypeOf(high)) < length)
        high = shuffle(e, high, NULL, NULL, 0, 2 * LLVMGetVectorSize(LLVMTypeOf(high)));
    return shuffle(e, low, high, NULL, 0, 2 * length);
}

/* Remembers the mask, so that hd_lanes_to_mask can give it back with no code. */
hd_ref hd_mask_to_lanes(hd_emitter *e, hd_ref mask)
{
    hd_ref lanes;
    if (e->target->mask_registers && !LLVMIsConstant(mask)) {
        lanes = LLVMBuildBitCast(e->b, mask, hd_vector_type(HD_IR_I1), "");
    } else {
        /* Without mask registers, LLVM would take a bit cast apart one bit at a time. */
        int64_t bits[HD_WARP_SIZE];
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
            bits[lane] = (int64_t)1 << lane;
        hd_ref own = hd_constant_vector(e->i32, bits, HD_WARP_SIZE);
        lanes = hd_compare(e, LLVMIntEQ,
                           hd_binary(e, LLVMAnd, hd_splat(e, mask, HD_WARP_SIZE), own), own);
    }
    hd_map_put(&e->masks, (uintptr_t)lanes, mask);
    return lanes;
}

hd_ref hd_lanes_to_mask(hd_emitter *e, hd_ref lanes)
{
    hd_ref mask = hd_map_get(&e->masks, (uintptr_t)lanes);
    return mask ? mask : LLVMBuildBitCast(e->b, lanes, e->i32, "");
}

hd_ref hd_lowest_lane(hd_emitter *e, hd_ref mask)
{
    return hd_intrinsic(e, "llvm.cttz", (hd_ref[]){mask, hd_constant(e->i1, 1)}, 2);
}

hd_ref hd_intrinsic_of(hd_emitter *e, const char *name, LLVMTypeRef *overloads,
                       uint32_t overload_count, hd_ref *arguments, uint32_t count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    hd_ref function = LLVMGetIntrinsicDeclaration(e->module, id, overloads, overload_count);
    return LLVMBuildCall2(e->b, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

hd_ref hd_intrinsic(hd_emitter *e, const char *name, hd_ref *arguments, uint32_t count)
{
    return hd_intrinsic_of(e, name, (LLVMTypeRef[]){LLVMTypeOf(arguments[0])}, 1, arguments, count);
}

/* With an operand, the code has a result of the same type. */
hd_ref hd_assembly(hd_emitter *e, const char *text, const char *constraints, hd_ref operand)
{
    LLVMTypeRef result = operand ? LLVMTypeOf(operand) : LLVMVoidTypeInContext(hd_llvm);
    LLVMTypeRef type = LLVMFunctionType(result, &result, operand != NULL, false);
    hd_ref code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), true,
                                   false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(e->b, type, code, &operand, operand != NULL, "");
}

hd_ref hd_offset(hd_emitter *e, hd_ref pointer, int64_t bytes)
{
    return bytes ? hd_element(e, e->i8, pointer, hd_constant(e->i64, (uint64_t)bytes)) : pointer;
}

hd_ref hd_element(hd_emitter *e, LLVMTypeRef type, hd_ref array, hd_ref index)
{
    return LLVMBuildGEP2(e->b, type, array, &index, 1, "");
}

hd_ref hd_load(hd_emitter *e, LLVMTypeRef type, hd_ref pointer)
{
    hd_ref load = LLVMBuildLoad2(e->b, type, pointer, "");
    LLVMSetAlignment(load, 1);
    return load;
}

hd_ref hd_store(hd_emitter *e, hd_ref value, hd_ref pointer)
{
    hd_ref store = LLVMBuildStore(e->b, value, pointer);
    LLVMSetAlignment(store, 1);
    return store;
}

/* The operand after the address is its alignment, until LLVM 22 makes that an attribute of the
 * address, where no attribute means 1. */
static hd_ref masked_access(hd_emitter *e, const char *name, LLVMTypeRef type,
                            const hd_ref operands[3], uint32_t address)
{
    hd_ref arguments[4];
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3; i++) {
        arguments[count++] = operands[i];
        if (i == address && LLVM_VERSION_MAJOR < 22)
            arguments[count++] = hd_word(1);
    }
    return hd_intrinsic_of(e, name, (LLVMTypeRef[]){type, LLVMTypeOf(operands[address])}, 2,
                           arguments, count);
}

hd_ref hd_masked_load(hd_emitter *e, LLVMTypeRef type, hd_ref address, hd_ref lanes)
{
    return masked_access(e, hd_is_vector(address) ? "llvm.masked.gather" : "llvm.masked.load", type,
                         (hd_ref[]){address, lanes, LLVMConstNull(type)}, 0);
}

void hd_masked_store(hd_emitter *e, hd_ref value, hd_ref address, hd_ref lanes)
{
    masked_access(e, hd_is_vector(address) ? "llvm.masked.scatter" : "llvm.masked.store",
                  LLVMTypeOf(value), (hd_ref[]){value, address, lanes}, 1);
}

static void annotate(hd_ref inst, const char *kind, LLVMMetadataRef *operands, size_t count)
{
    LLVMSetMetadata(inst, LLVMGetMDKindIDInContext(hd_llvm, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(hd_llvm, LLVMMDNodeInContext2(hd_llvm, operands, count)));
}

hd_ref hd_load_invariant(hd_emitter *e, LLVMTypeRef type, hd_ref pointer)
{
    hd_ref load = hd_load(e, type, pointer);
    annotate(load, "invariant.load", NULL, 0);
    return load;
}

hd_ref hd_new_slot(hd_emitter *e, LLVMTypeRef type)
{
    return LLVMBuildAlloca(e->entry_builder, type, "");
}

hd_ref hd_read_slot(hd_emitter *e, hd_ref slot)
{
    return LLVMBuildLoad2(e->b, LLVMGetAllocatedType(slot), slot, "");
}

void hd_write_slot(hd_emitter *e, hd_ref slot, hd_ref value)
{
    LLVMBuildStore(e->b, value, slot);
}

hd_ref hd_scratch(hd_emitter *e, size_t offset, size_t bytes)
{
    if (!e->scratch) {
        e->scratch = LLVMBuildArrayAlloca(e->entry_builder, e->i8, hd_word(1), "scratch");
        LLVMSetAlignment(e->scratch, HD_WIDEST_VECTOR_BYTES);
    }
    e->scratch_bytes = HD_MAX(e->scratch_bytes, offset + bytes);
    LLVMSetOperand(e->scratch, 0, hd_word((uint32_t)e->scratch_bytes));
    return hd_offset(e, e->scratch, (int64_t)offset);
}

LLVMBasicBlockRef hd_new_block(hd_emitter *e, const char *name)
{
    return LLVMAppendBasicBlockInContext(hd_llvm, e->function, name);
}

void hd_branch(hd_emitter *e, hd_ref condition, hd_odds odds, LLVMBasicBlockRef if_true,
               LLVMBasicBlockRef if_false)
{
    static const char tag[] = "branch_weights";
    /* To 1: the odds that clang gives __builtin_expect, at which LLVM moves the other side out
     * of line. */
    enum { OFTEN = 2000 };
    hd_ref branch = LLVMBuildCondBr(e->b, condition, if_true, if_false);
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(hd_llvm, tag, sizeof tag - 1),
                                 LLVMValueAsMetadata(hd_word(odds == HD_USUALLY ? OFTEN : 1)),
                                 LLVMValueAsMetadata(hd_word(odds == HD_RARELY ? OFTEN : 1))};
    if (odds != HD_EVEN)
        annotate(branch, "prof", weights, HD_COUNT(weights));
}

hd_conditional hd_if(hd_emitter *e, hd_ref condition, hd_odds odds)
{
    LLVMBasicBlockRef then = hd_new_block(e, "then"), otherwise = hd_new_block(e, "else");
    hd_branch(e, condition, odds, then, otherwise);
    LLVMPositionBuilderAtEnd(e->b, then);
    return (hd_conditional){otherwise, otherwise};
}

void hd_else(hd_emitter *e, hd_conditional *conditional)
{
    conditional->end = hd_new_block(e, "end");
    LLVMBuildBr(e->b, conditional->end);
    LLVMPositionBuilderAtEnd(e->b, conditional->otherwise);
}

void hd_end_if(hd_emitter *e, hd_conditional *conditional)
{
    if (!LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(e->b)))
        LLVMBuildBr(e->b, conditional->end);
    LLVMPositionBuilderAtEnd(e->b, conditional->end);
}

hd_lane_loop hd_for_lanes(hd_emitter *e)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(e->b), body = hd_new_block(e, "lane");
    LLVMBuildBr(e->b, body);
    LLVMPositionBuilderAtEnd(e->b, body);
    hd_ref left = LLVMBuildPhi(e->b, e->i32, "");
    LLVMAddIncoming(left, &e->mask, &before, 1);
    return (hd_lane_loop){LLVMBuildZExt(e->b, hd_lowest_lane(e, left), e->i64, ""), left};
}

void hd_end_for_lanes(hd_emitter *e, const hd_lane_loop *loop)
{
    LLVMBasicBlockRef last = LLVMGetInsertBlock(e->b), after = hd_new_block(e, "lanes_done");
    hd_ref rest = hd_binary(e, LLVMAnd, loop->left, hd_binary_const(e, LLVMSub, loop->left, 1));
    LLVMAddIncoming(loop->left, &rest, &last, 1);
    hd_branch(e, hd_compare_const(e, LLVMIntNE, rest, 0), HD_EVEN,
              LLVMGetInstructionParent(loop->left), after);
    LLVMPositionBuilderAtEnd(e->b, after);
}
