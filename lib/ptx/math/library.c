/* Calls to the math library: the __nv_* functions that heddle/device_math.h declares, and their
 * plain C names, for kernels in C. A function is expanded in place if it can be. */
#include "ptx/lower.h"
#include "ptx/math/expand.h"

#include <string.h>

enum precision { SINGLE = 1, DOUBLE = 2, BOTH = SINGLE | DOUBLE };

typedef struct expansion {
    const char *name;
    enum precision precision;
    hd_expand_unary *unary;
    hd_expand_binary *binary;
} expansion;

static const expansion expansions[] = {
    {"acos", BOTH, hd_expand_acos, NULL},
    {"acosh", BOTH, hd_expand_acosh, NULL},
    {"asin", BOTH, hd_expand_asin, NULL},
    {"asinh", BOTH, hd_expand_asinh, NULL},
    {"atan", BOTH, hd_expand_atan, NULL},
    {"atan2", BOTH, NULL, hd_expand_atan2},
    {"atanh", SINGLE, hd_expand_atanhf, NULL},
    {"cbrt", BOTH, hd_expand_cbrt, NULL},
    {"cos", BOTH, hd_expand_cos, NULL},
    {"cosh", BOTH, hd_expand_cosh, NULL},
    {"cospi", BOTH, hd_expand_cospi, NULL},
    {"erf", BOTH, hd_expand_erf, NULL},
    {"erfc", BOTH, hd_expand_erfc, NULL},
    {"erfcinv", BOTH, hd_expand_erfcinv, NULL},
    {"erfinv", BOTH, hd_expand_erfinv, NULL},
    {"exp", BOTH, hd_expand_exp, NULL},
    {"exp10", BOTH, hd_expand_exp10, NULL},
    {"exp2", BOTH, hd_expand_exp2, NULL},
    {"expm1", BOTH, hd_expand_expm1, NULL},
    {"fmod", BOTH, NULL, hd_expand_fmod},
    {"hypot", BOTH, NULL, hd_expand_hypot},
    {"ilogb", BOTH, hd_expand_ilogb, NULL},
    {"ldexp", BOTH, NULL, hd_expand_ldexp},
    {"log", BOTH, hd_expand_log, NULL},
    {"log10", BOTH, hd_expand_log10, NULL},
    {"log1p", BOTH, hd_expand_log1p, NULL},
    {"log2", BOTH, hd_expand_log2, NULL},
    {"logb", BOTH, hd_expand_logb, NULL},
    {"nextafter", BOTH, NULL, hd_expand_nextafter},
    {"normcdf", BOTH, hd_expand_normcdf, NULL},
    {"normcdfinv", BOTH, hd_expand_normcdfinv, NULL},
    {"pow", BOTH, NULL, hd_expand_pow},
    {"rcbrt", BOTH, hd_expand_rcbrt, NULL},
    {"sin", BOTH, hd_expand_sin, NULL},
    {"sinh", BOTH, hd_expand_sinh, NULL},
    {"sinpi", BOTH, hd_expand_sinpi, NULL},
    {"tan", SINGLE, hd_expand_tanf, NULL},
    {"tanh", BOTH, hd_expand_tanh, NULL},
};

typedef struct supplied {
    const char *name;
    uint32_t argument_count;
} supplied;

static const supplied supplied_functions[] = {
#define HD_MATH_FUNCTION(name, arguments, scalar, vector, limit) {#name, arguments},
#include "ir/helpers/math_functions.def"
#undef HD_MATH_FUNCTION
};

/* The precision in which `name` is the function `stem`, or 0. */
static enum precision match(const char *name, const char *stem)
{
    size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0)
        return 0;
    return name[length] == '\0' ? DOUBLE : strcmp(name + length, "f") == 0 ? SINGLE : 0;
}

/* `signature` has a letter for each parameter: f the precision's float, i an int, p a pointer. */
static void read_arguments(hd_ptx_lowering *l, const hd_ptx_extern_call *call,
                           enum precision precision, const char *signature, hd_value *values)
{
    if (call->argument_count != strlen(signature))
        hd_ptx_fail(l, "%s takes %zu arguments", call->name, strlen(signature));
    for (uint32_t i = 0; i < call->argument_count; i++) {
        hd_ir_type type = signature[i] == 'i'   ? HD_IR_I32
                          : signature[i] == 'p' ? HD_IR_I64
                          : precision == SINGLE ? HD_IR_F32
                                                : HD_IR_F64;
        if (hd_ir_bits(call->arguments[i]->type) != hd_ir_bits(type))
            hd_ptx_fail(l, "argument %u of %s must have %u bits", i + 1, call->name,
                        hd_ir_bits(type));
        values[i] = hd_ir_convert(l->b, HD_IR_BITCAST, type, call->arguments[i]);
    }
}

static hd_value expand(hd_ptx_lowering *l, const hd_ptx_extern_call *call, const expansion *row,
                       enum precision precision)
{
    hd_value x[2];
    read_arguments(l, call, precision,
                   row->unary                       ? "f"
                   : row->binary == hd_expand_ldexp ? "fi"
                                                    : "ff",
                   x);
    return row->unary ? row->unary(l->b, x[0]) : row->binary(l->b, x[0], x[1]);
}

static hd_value supply(hd_ptx_lowering *l, const hd_ptx_extern_call *call,
                       hd_math_function function, enum precision precision)
{
    static const char *const floats[] = {"", "f", "ff", "fff", "ffff"};
    hd_ir_builder *b = l->b;
    uint32_t count = supplied_functions[function].argument_count;
    hd_value x[HD_MATH_MAX_ARGUMENTS];
    switch (function) {
    case HD_MATH_jn:
    case HD_MATH_yn:
        read_arguments(l, call, precision, "if", x);
        return hd_formula_call(b, function, count, (hd_value[]){x[1], x[0]});
    case HD_MATH_remquo: {
        read_arguments(l, call, precision, "ffp", x);
        hd_value quotient = hd_formula_call(b, function, count, x);
        quotient = hd_ir_convert(b, HD_IR_FTOS, HD_IR_I32, quotient);
        hd_ir_store(b, HD_IR_GENERIC, HD_IR_WEAK, x[2], 1, &quotient);
        return hd_formula_call(b, HD_MATH_remainder, count, x);
    }
    default: break;
    }
    read_arguments(l, call, precision, floats[count], x);
    bool norm = function == HD_MATH_norm3d || function == HD_MATH_norm4d;
    bool reciprocal =
        function == HD_MATH_rhypot || function == HD_MATH_rnorm3d || function == HD_MATH_rnorm4d;
    if (precision == SINGLE && (norm || reciprocal))
        return hd_expand_normf(b, reciprocal, count, x);
    return hd_formula_call(b, function, count, x);
}

static const char *without_prefix(const char *name)
{
    static const char prefix[] = "__nv_";
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

bool hd_ptx_provides_math(const char *name)
{
    name = without_prefix(name);
    for (size_t i = 0; i < HD_COUNT(expansions); i++)
        if (match(name, expansions[i].name) & expansions[i].precision)
            return true;
    for (size_t i = 0; i < HD_COUNT(supplied_functions); i++)
        if (match(name, supplied_functions[i].name))
            return true;
    return false;
}

bool hd_ptx_call_math(hd_ptx_lowering *l, hd_ptx_extern_call *call)
{
    const char *name = without_prefix(call->name);
    for (size_t i = 0; i < HD_COUNT(expansions); i++) {
        enum precision precision = match(name, expansions[i].name);
        if (precision & expansions[i].precision) {
            call->result = expand(l, call, &expansions[i], precision);
            return true;
        }
    }
    for (size_t i = 0; i < HD_COUNT(supplied_functions); i++) {
        enum precision precision = match(name, supplied_functions[i].name);
        if (precision) {
            call->result = supply(l, call, (hd_math_function)i, precision);
            return true;
        }
    }
    return false;
}
