/* LLVM's types for the functions that compiled code calls and defines, from their C types. */
#include "drivers/cpu/compiler/emit/emit.h"

typedef enum passing { ABSENT, AS_WORD, AS_POINTER } passing;

/* A type that is not listed does not compile. An enum is one of the two integers. */
#define PASSING(type)                        \
    _Generic((type *)0,                      \
        void *: ABSENT,                      \
        bool *: AS_WORD,                     \
        int32_t *: AS_WORD,                  \
        uint32_t *: AS_WORD,                 \
        hd_warp **: AS_POINTER,              \
        hd_lanes **: AS_POINTER,             \
        hd_exchange **: AS_POINTER,          \
        hd_jit_atomic **: AS_POINTER,        \
        const hd_helper_call **: AS_POINTER, \
        const hd_jit_guard_call **: AS_POINTER)

enum { MOST_PARAMETERS = 6 };

typedef struct signature {
    passing result, parameters[MOST_PARAMETERS];
} signature;

/* SIGNATURE(result, parameters...). With too many parameters, it does not compile. */
#define SIGNATURE(...) PADDED(__VA_ARGS__, void, void, void, void, void, void, void)
#define PADDED(result, a, b, c, d, e, f, excess, ...)                              \
    {                                                                              \
        _Generic((excess *)0, void *: PASSING(result)),                            \
        {                                                                          \
            PASSING(a), PASSING(b), PASSING(c), PASSING(d), PASSING(e), PASSING(f) \
        }                                                                          \
    }

static LLVMTypeRef type_of(const hd_emitter *e, passing how)
{
    return how == ABSENT ? LLVMVoidTypeInContext(hd_llvm) : how == AS_POINTER ? e->pointer : e->i32;
}

static LLVMTypeRef function_type(const hd_emitter *e, const signature *of)
{
    LLVMTypeRef parameters[MOST_PARAMETERS];
    uint32_t count = 0;
    for (; count < MOST_PARAMETERS && of->parameters[count] != ABSENT; count++)
        parameters[count] = type_of(e, of->parameters[count]);
    return LLVMFunctionType(type_of(e, of->result), parameters, count, false);
}

LLVMTypeRef hd_table_entry_type(const hd_emitter *e, uint32_t index)
{
    static const signature signatures[] = {[HD_JIT_FIRST_HELPER] =
                                               SIGNATURE(void, HD_HELPER_PARAMETERS),
#define X(name, function, ...) [HD_JIT_##name] = SIGNATURE(__VA_ARGS__),
                                           HD_JIT_RUNTIME(X)
#undef X
    };
    return function_type(e, &signatures[HD_MIN(index, HD_JIT_FIRST_HELPER)]);
}

LLVMTypeRef hd_compiled_function_type(const hd_emitter *e, const hd_ir_function *function)
{
    static const signature kernel = SIGNATURE(void, hd_warp *);
    static const signature callee =
        SIGNATURE(void, hd_warp *, uint32_t, hd_lanes *); /* see call.c */
    return function_type(e, function->index ? &callee : &kernel);
}
