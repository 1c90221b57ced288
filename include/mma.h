/* nvcuda::wmma: matrix products by a whole warp, over clang's builtins for the wmma instructions.
 */
#ifndef __CUDA_MMA_H__
#define __CUDA_MMA_H__

#include "cuda_bf16.h"

#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

#define __HEDDLE_WMMA __device__ inline __attribute__((always_inline, nodebug))

namespace nvcuda
{
namespace wmma
{

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;

enum layout_t { mem_row_major, mem_col_major };

namespace precision
{
struct tf32;
}

namespace experimental
{
namespace precision
{
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

/* How a fragment stores elements of a type, and how many go in each of its `x`. */
template <class T> struct helper_traits {
    typedef T element_type, storage_element_type, fill_argument_type;
    enum { __packed = 1 };
};

#define __HEDDLE_STORED_AS(T, Storage, Fill, packed) \
    template <> struct helper_traits<T> {            \
        typedef T element_type;                      \
        typedef Storage storage_element_type;        \
        typedef Fill fill_argument_type;             \
        enum { __packed = packed };                  \
    };

__HEDDLE_STORED_AS(precision::tf32, float, float, 1)
__HEDDLE_STORED_AS(experimental::precision::u4, unsigned, unsigned, 8)
__HEDDLE_STORED_AS(experimental::precision::s4, int, int, 8)
__HEDDLE_STORED_AS(experimental::precision::b1, unsigned, bool, 32)

template <class T, int _Count> struct alignas(8) __frag_base : helper_traits<T> {
    enum { num_elements = _Count, num_storage_elements = _Count / helper_traits<T>::__packed };
    typename helper_traits<T>::storage_element_type x[num_storage_elements];
};

/* Only the shapes and types below exist. */
template <class _Use, int __M, int __N, int __K, class T, class _Layout = void> class fragment;

template <class T, int _Count>
__HEDDLE_WMMA void fill_fragment(__frag_base<T, _Count> &__f,
                                 const typename helper_traits<T>::fill_argument_type &__value)
{
    for (auto &__element : __f.x)
        __element = __value;
}

#define __HEDDLE_FILL_PACKED(T, count, Fill, repeated)                                    \
    __HEDDLE_WMMA void fill_fragment(__frag_base<experimental::precision::T, count> &__f, \
                                     Fill __value)                                        \
    {                                                                                     \
        __f.x[0] = repeated;                                                              \
    }

__HEDDLE_FILL_PACKED(u4, 8, unsigned, (__value & 15) * 0x11111111u)
__HEDDLE_FILL_PACKED(s4, 8, int, (int)((__value & 15) * 0x11111111u))
__HEDDLE_FILL_PACKED(b1, 32, bool, __value ? ~0u : 0)

__HEDDLE_WMMA float __float_to_tf32(float __value)
{
    unsigned __bits;
    if (__HEDDLE_ARCH < 800)
        __bits = __value != __value ? 0x7FFFE000 : (__float_as_uint(__value) + 0x1000) & ~0x1FFFu;
    else
        __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(__bits) : "f"(__value));
    return __uint_as_float(__bits);
}

/* What the deprecated `satf` does to floating-point sums. */
__HEDDLE_WMMA float __finite(float __sum, float __largest)
{
    return __sum != __sum ? 0 : fminf(fmaxf(__sum, -__largest), __largest);
}

/* clang-format off */
__HEDDLE_WMMA void __saturate(float &__sum) { __sum = __finite(__sum, __FLT_MAX__); }
__HEDDLE_WMMA void __saturate(__half &__sum) { __sum = __float2half(__finite(__half2float(__sum), 65504)); }
__HEDDLE_WMMA void __saturate(double &__sum) { __sum = __sum != __sum ? 0 : fmin(fmax(__sum, -__DBL_MAX__), __DBL_MAX__); }

/* In these, `shape` is a parenthesised M, N, K, and the builtins take pointers to `Word`. */
#define __HEDDLE_LIST(...) __VA_ARGS__
#define __HEDDLE_FRAGMENT(_Use, shape, ...) fragment<_Use, __HEDDLE_LIST shape, __VA_ARGS__>
#define __HEDDLE_FACTOR(_Use, shape, T, Memory, count, Word, load, _Layout, by_column) \
    template <> class __HEDDLE_FRAGMENT(_Use, shape, T, _Layout) : public __frag_base<T, count> {}; \
    __HEDDLE_WMMA void load_matrix_sync(__HEDDLE_FRAGMENT(_Use, shape, T, _Layout) &__f, const Memory *__p, unsigned __stride) \
    { \
        load((Word *)__f.x, (const Word *)__p, __stride, by_column); \
    }
#define __HEDDLE_FACTORS(shape, T, Memory, a_count, b_count, Word, load_a, load_b) \
    __HEDDLE_FACTOR(matrix_a, shape, T, Memory, a_count, Word, load_a, row_major, 0) \
    __HEDDLE_FACTOR(matrix_a, shape, T, Memory, a_count, Word, load_a, col_major, 1) \
    __HEDDLE_FACTOR(matrix_b, shape, T, Memory, b_count, Word, load_b, row_major, 0) \
    __HEDDLE_FACTOR(matrix_b, shape, T, Memory, b_count, Word, load_b, col_major, 1)
#define __HEDDLE_SUMS(shape, T, count, Word, load, store) \
    template <> class __HEDDLE_FRAGMENT(accumulator, shape, T) : public __frag_base<T, count> {}; \
    __HEDDLE_WMMA void load_matrix_sync(__HEDDLE_FRAGMENT(accumulator, shape, T) &__f, const T *__p, \
                                        unsigned __stride, layout_t __layout) \
    { \
        __layout == mem_row_major ? load((Word *)__f.x, (const Word *)__p, __stride, 0) \
                                  : load((Word *)__f.x, (const Word *)__p, __stride, 1); \
    } \
    __HEDDLE_WMMA void store_matrix_sync(T *__p, const __HEDDLE_FRAGMENT(accumulator, shape, T) &__f, \
                                         unsigned __stride, layout_t __layout) \
    { \
        __layout == mem_row_major ? store((Word *)__p, (Word *)__f.x, __stride, 0) \
                                  : store((Word *)__p, (Word *)__f.x, __stride, 1); \
    }

/* Fragments are held alike in either layout, so one instruction, .row.col, serves all four. */
#define __HEDDLE_PRODUCT(shape, T, D, C, body) \
    template <class _ALayout, class _BLayout> \
    __HEDDLE_WMMA void mma_sync(__HEDDLE_FRAGMENT(accumulator, shape, D) &__d, \
                                const __HEDDLE_FRAGMENT(matrix_a, shape, T, _ALayout) &__a, \
                                const __HEDDLE_FRAGMENT(matrix_b, shape, T, _BLayout) &__b, \
                                const __HEDDLE_FRAGMENT(accumulator, shape, C) &__c, bool __satf = false) \
    { \
        body \
    }
#define __HEDDLE_CALL(multiply, Word, DWord, CWord, ...) \
    multiply((DWord *)__d.x, (const Word *)__a.x, (const Word *)__b.x, (const CWord *)__c.x, __VA_ARGS__)
#define __HEDDLE_FLOAT_PRODUCT(shape, T, D, C, multiply, Word, DWord, CWord) \
    __HEDDLE_PRODUCT(shape, T, D, C, \
        __HEDDLE_CALL(multiply, Word, DWord, CWord, 1, 0); \
        for (int __i = 0; __satf && __i < __d.num_elements; __i++) __saturate(__d.x[__i]);)
#define __HEDDLE_INTEGER_PRODUCT(shape, T, multiply) \
    __HEDDLE_PRODUCT(shape, T, int, int, \
        __satf ? __HEDDLE_CALL(multiply, int, int, int, 1, 1) : __HEDDLE_CALL(multiply, int, int, int, 1, 0);)

/* Everything in one of the three shapes whose K is 16. */
#define __HEDDLE_SHAPE(name, shape, a_count, b_count) \
    __HEDDLE_FACTORS(shape, __half, __half, 16, 16, int, __hmma_##name##_ld_a, __hmma_##name##_ld_b) \
    __HEDDLE_FACTORS(shape, __nv_bfloat16, __nv_bfloat16, a_count, b_count, int, __mma_bf16_##name##_ld_a, __mma_bf16_##name##_ld_b) \
    __HEDDLE_FACTORS(shape, signed char, signed char, a_count, b_count, int, __imma_##name##_ld_a_s8, __imma_##name##_ld_b_s8) \
    __HEDDLE_FACTORS(shape, unsigned char, unsigned char, a_count, b_count, int, __imma_##name##_ld_a_u8, __imma_##name##_ld_b_u8) \
    __HEDDLE_SUMS(shape, __half, 8, int, __hmma_##name##_ld_c_f16, __hmma_##name##_st_c_f16) \
    __HEDDLE_SUMS(shape, float, 8, float, __hmma_##name##_ld_c_f32, __hmma_##name##_st_c_f32) \
    __HEDDLE_SUMS(shape, int, 8, int, __imma_##name##_ld_c, __imma_##name##_st_c_i32) \
    __HEDDLE_FLOAT_PRODUCT(shape, __half, __half, __half, __hmma_##name##_mma_f16f16, int, int, int) \
    __HEDDLE_FLOAT_PRODUCT(shape, __half, __half, float, __hmma_##name##_mma_f16f32, int, int, float) \
    __HEDDLE_FLOAT_PRODUCT(shape, __half, float, __half, __hmma_##name##_mma_f32f16, int, float, int) \
    __HEDDLE_FLOAT_PRODUCT(shape, __half, float, float, __hmma_##name##_mma_f32f32, int, float, float) \
    __HEDDLE_FLOAT_PRODUCT(shape, __nv_bfloat16, float, float, __mma_bf16_##name##_mma_f32, int, float, float) \
    __HEDDLE_INTEGER_PRODUCT(shape, signed char, __imma_##name##_mma_s8) \
    __HEDDLE_INTEGER_PRODUCT(shape, unsigned char, __imma_##name##_mma_u8)

/* Elements smaller than a byte come only in rows of A and columns of B. */
#define __HEDDLE_PACKED(shape, T, count, stem) \
    __HEDDLE_FACTOR(matrix_a, shape, experimental::precision::T, void, count, int, stem##_ld_a_##T, row_major, 0) \
    __HEDDLE_FACTOR(matrix_b, shape, experimental::precision::T, void, count, int, stem##_ld_b_##T, col_major, 1)

__HEDDLE_SHAPE(m16n16k16, (16, 16, 16), 8, 8)
__HEDDLE_SHAPE(m32n8k16, (32, 8, 16), 16, 4)
__HEDDLE_SHAPE(m8n32k16, (8, 32, 16), 4, 16)

__HEDDLE_FACTORS((16, 16, 8), precision::tf32, float, 4, 4, int, __mma_tf32_m16n16k8_ld_a, __mma_tf32_m16n16k8_ld_b)
__HEDDLE_SUMS((16, 16, 8), float, 8, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
__HEDDLE_FLOAT_PRODUCT((16, 16, 8), precision::tf32, float, float, __mma_tf32_m16n16k8_mma_f32, int, float, float)

__HEDDLE_FACTORS((8, 8, 4), double, double, 1, 1, double, __dmma_m8n8k4_ld_a, __dmma_m8n8k4_ld_b)
__HEDDLE_SUMS((8, 8, 4), double, 2, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__HEDDLE_FLOAT_PRODUCT((8, 8, 4), double, double, double, __dmma_m8n8k4_mma_f64, double, double, double)

__HEDDLE_PACKED((8, 8, 32), u4, 8, __imma_m8n8k32)
__HEDDLE_PACKED((8, 8, 32), s4, 8, __imma_m8n8k32)
__HEDDLE_SUMS((8, 8, 32), int, 2, int, __imma_m8n8k32_ld_c, __imma_m8n8k32_st_c_i32)
__HEDDLE_INTEGER_PRODUCT((8, 8, 32), experimental::precision::u4, __imma_m8n8k32_mma_u4)
__HEDDLE_INTEGER_PRODUCT((8, 8, 32), experimental::precision::s4, __imma_m8n8k32_mma_s4)

__HEDDLE_PACKED((8, 8, 128), b1, 32, __bmma_m8n8k128)
__HEDDLE_SUMS((8, 8, 128), int, 2, int, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)
/* clang-format on */

__HEDDLE_WMMA void
bmma_sync(fragment<accumulator, 8, 8, 128, int> &__d,
          const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> &__a,
          const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> &__b,
          const fragment<accumulator, 8, 8, 128, int> &__c,
          experimental::bmmaBitOp __operation = experimental::bmmaBitOpXOR,
          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC)
{
    if (__operation == experimental::bmmaBitOpXOR) {
        __HEDDLE_CALL(__bmma_m8n8k128_mma_xor_popc_b1, int, int, int, 1);
        return;
    }
#if __CUDA_ARCH__ >= 800
    __HEDDLE_CALL(__bmma_m8n8k128_mma_and_popc_b1, int, int, int, 1);
#else
    __trap();
#endif
}

} // namespace wmma
} // namespace nvcuda

#undef __HEDDLE_WMMA
#undef __HEDDLE_STORED_AS
#undef __HEDDLE_FILL_PACKED
#undef __HEDDLE_LIST
#undef __HEDDLE_FRAGMENT
#undef __HEDDLE_FACTOR
#undef __HEDDLE_FACTORS
#undef __HEDDLE_SUMS
#undef __HEDDLE_PRODUCT
#undef __HEDDLE_CALL
#undef __HEDDLE_FLOAT_PRODUCT
#undef __HEDDLE_INTEGER_PRODUCT
#undef __HEDDLE_SHAPE
#undef __HEDDLE_PACKED

#endif

#endif
