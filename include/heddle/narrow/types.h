/* The scalar and pair types of a 16-bit format, and their conversions. Included once for each
 * format by heddle/narrow/format.h. */

struct __HEDDLE_ONE;
struct __HEDDLE_TWO;

/* clang-format off */
#define __HEDDLE_FOR_INTEGERS(X) \
    X(short, short, double) X(ushort, unsigned short, double) X(int, int, double) \
    X(uint, unsigned, double) X(ll, long long, __heddle_sticky) \
    X(ull, unsigned long long, __heddle_sticky)
/* clang-format on */

struct __attribute__((aligned(2))) __HEDDLE_ONE {
  protected:
    unsigned short __x;

  public:
    __HEDDLE_ONE() = default;
    __host__ __device__ constexpr __HEDDLE_ONE(const __HEDDLE_RAW &__raw) : __x(__raw.x) {}
    __host__ __device__ __HEDDLE_ONE &operator=(const __HEDDLE_RAW &__raw)
    {
        return __x = __raw.x, *this;
    }
    __host__ __device__ volatile __HEDDLE_ONE &operator=(const __HEDDLE_RAW &__raw) volatile
    {
        return __x = __raw.x, *this;
    }
    __host__ __device__ volatile __HEDDLE_ONE &
    operator=(const volatile __HEDDLE_RAW &__raw) volatile
    {
        return __x = __raw.x, *this;
    }
    __host__ __device__ operator __HEDDLE_RAW() const { return __HEDDLE_RAW{__x}; }
    __host__ __device__ operator __HEDDLE_RAW() const volatile { return __HEDDLE_RAW{__x}; }

#if __HEDDLE_HAS_CONVERSIONS
#define __HEDDLE_FROM(T, bits)                                 \
    __host__ __device__ __HEDDLE_ONE(T __value) : __x(bits) {} \
    __host__ __device__ __HEDDLE_ONE &operator=(T __value) { return __x = bits, *this; }
#define __HEDDLE_TO(T)                                                   \
    __host__ __device__ operator T() const                               \
    {                                                                    \
        return __heddle_to_integer<T>(__HEDDLE_WIDEN(__x), __heddle_rz); \
    }
#define __HEDDLE_WITH_INTEGER(stem, T, exact)                                                \
    __HEDDLE_FROM(T, __heddle_round_16(exact(__value), __HEDDLE_FRACTION_BITS, __heddle_rn)) \
    __HEDDLE_TO(T)

    __HEDDLE_FROM(float, __HEDDLE_NARROW(__value))
    __HEDDLE_FROM(double, __heddle_round_16(__value, __HEDDLE_FRACTION_BITS, __heddle_rn))
    __HEDDLE_FOR_INTEGERS(__HEDDLE_WITH_INTEGER)
    __host__ __device__ __HEDDLE_ONE(long __value) : __HEDDLE_ONE((long long)__value) {}
    __host__ __device__ __HEDDLE_ONE(unsigned long __value)
        : __HEDDLE_ONE((unsigned long long)__value)
    {
    }
    __HEDDLE_TO(char)
    __HEDDLE_TO(signed char)
    __HEDDLE_TO(unsigned char)
    __HEDDLE_TO(long)
    __HEDDLE_TO(unsigned long)
    __host__ __device__ operator float() const { return __HEDDLE_WIDEN(__x); }
    __host__ __device__ constexpr operator bool() const { return (__x & 0x7FFF) != 0; }

    /* From the other 16-bit format. */
    template <class Other, class = typename Other::__heddle_float16>
    __host__ __device__ explicit __HEDDLE_ONE(const Other &__other)
        : __x(__HEDDLE_NARROW(__heddle_float(__other)))
    {
    }

#undef __HEDDLE_FROM
#undef __HEDDLE_TO
#undef __HEDDLE_WITH_INTEGER
#endif
    typedef void __heddle_float16;
};

/* clang-format off */
__HEDDLE_BOTH_SIDES unsigned short __HEDDLE_NAME(__, _as_ushort)(__HEDDLE_ONE __a) { return __a.operator __HEDDLE_RAW().x; }
__HEDDLE_BOTH_SIDES short __HEDDLE_NAME(__, _as_short)(__HEDDLE_ONE __a) { return (short)__a.operator __HEDDLE_RAW().x; }
__HEDDLE_BOTH_SIDES __HEDDLE_ONE __HEDDLE_NAME(__ushort_as_, )(unsigned short __bits) { return __HEDDLE_RAW{__bits}; }
__HEDDLE_BOTH_SIDES __HEDDLE_ONE __HEDDLE_NAME(__short_as_, )(short __bits) { return __HEDDLE_RAW{(unsigned short)__bits}; }

__HEDDLE_BOTH_SIDES unsigned short __heddle_bits(__HEDDLE_ONE __a) { return __HEDDLE_NAME(__, _as_ushort)(__a); }
__HEDDLE_BOTH_SIDES float __heddle_float(__HEDDLE_ONE __a) { return __HEDDLE_WIDEN(__heddle_bits(__a)); }
__HEDDLE_BOTH_SIDES float __HEDDLE_NAME(__, 2float)(__HEDDLE_ONE __a) { return __heddle_float(__a); }
__HEDDLE_BOTH_SIDES __HEDDLE_ONE __HEDDLE_NAME(__float2, )(float __a) { return __HEDDLE_RAW{__HEDDLE_NARROW(__a)}; }
__HEDDLE_BOTH_SIDES __HEDDLE_ONE __HEDDLE_NAME(__float2, _rn)(float __a) { return __HEDDLE_ROUND(__a); }
__HEDDLE_BOTH_SIDES signed char __HEDDLE_NAME(__, 2char_rz)(__HEDDLE_ONE __a) { return __heddle_to_integer<signed char>(__heddle_float(__a), __heddle_rz); }
__HEDDLE_BOTH_SIDES unsigned char __HEDDLE_NAME(__, 2uchar_rz)(__HEDDLE_ONE __a) { return __heddle_to_integer<unsigned char>(__heddle_float(__a), __heddle_rz); }
/* clang-format on */

#define __HEDDLE_ROUNDING(name, T, exact, mode)                                      \
    __HEDDLE_BOTH_SIDES __HEDDLE_ONE name(T __a)                                     \
    {                                                                                \
        return __HEDDLE_RAW{                                                         \
            __heddle_round_16(exact(__a), __HEDDLE_FRACTION_BITS, __heddle_##mode)}; \
    }
#define __HEDDLE_INTEGER_IN_MODE(stem, T, exact, mode)                          \
    __HEDDLE_ROUNDING(__HEDDLE_NAME(__##stem##2, _##mode), T, exact, mode)      \
    __HEDDLE_BOTH_SIDES T __HEDDLE_NAME(__, 2##stem##_##mode)(__HEDDLE_ONE __a) \
    {                                                                           \
        return __heddle_to_integer<T>(__heddle_float(__a), __heddle_##mode);    \
    }
#define __HEDDLE_INTEGER(stem, T, exact)         \
    __HEDDLE_INTEGER_IN_MODE(stem, T, exact, rn) \
    __HEDDLE_INTEGER_IN_MODE(stem, T, exact, rz) \
    __HEDDLE_INTEGER_IN_MODE(stem, T, exact, rd) \
    __HEDDLE_INTEGER_IN_MODE(stem, T, exact, ru)

__HEDDLE_ROUNDING(__HEDDLE_NAME(__double2, ), double, double, rn)
__HEDDLE_ROUNDING(__HEDDLE_NAME(__float2, _rz), float, double, rz)
__HEDDLE_ROUNDING(__HEDDLE_NAME(__float2, _rd), float, double, rd)
__HEDDLE_ROUNDING(__HEDDLE_NAME(__float2, _ru), float, double, ru)
__HEDDLE_FOR_INTEGERS(__HEDDLE_INTEGER)

#undef __HEDDLE_ROUNDING
#undef __HEDDLE_INTEGER_IN_MODE
#undef __HEDDLE_INTEGER
#undef __HEDDLE_FOR_INTEGERS

struct __attribute__((aligned(4))) __HEDDLE_TWO {
    __HEDDLE_ONE x, y;

    __HEDDLE_TWO() = default;
    __host__ __device__ constexpr __HEDDLE_TWO(const __HEDDLE_ONE &__low,
                                               const __HEDDLE_ONE &__high)
        : x(__low), y(__high)
    {
    }
    __host__ __device__ __HEDDLE_TWO(const __HEDDLE_RAW_TWO &__raw)
        : x(__HEDDLE_RAW{__raw.x}), y(__HEDDLE_RAW{__raw.y})
    {
    }
    __host__ __device__ operator __HEDDLE_RAW_TWO() const
    {
        return __HEDDLE_RAW_TWO{__heddle_bits(x), __heddle_bits(y)};
    }
};

#define __HEDDLE_PAIR(name, parameters, low, high)   \
    __HEDDLE_BOTH_SIDES __HEDDLE_TWO name parameters \
    {                                                \
        return __HEDDLE_TWO(low, high);              \
    }

/* clang-format off */
__HEDDLE_PAIR(__HEDDLE_NAME(make_, 2), (__HEDDLE_ONE __a, __HEDDLE_ONE __b), __a, __b)
__HEDDLE_PAIR(__HEDDLE_NAME(__halves2, 2), (__HEDDLE_ONE __a, __HEDDLE_ONE __b), __a, __b)
__HEDDLE_PAIR(__HEDDLE_DUPLICATE, (__HEDDLE_ONE __a), __a, __a)
__HEDDLE_PAIR(__HEDDLE_NAME(__float2, 2_rn), (float __a), __HEDDLE_ROUND(__a), __HEDDLE_ROUND(__a))
__HEDDLE_PAIR(__HEDDLE_NAME(__floats2, 2_rn), (float __a, float __b), __HEDDLE_ROUND(__a), __HEDDLE_ROUND(__b))
__HEDDLE_PAIR(__HEDDLE_NAME(__float22, 2_rn), (float2 __a), __HEDDLE_ROUND(__a.x), __HEDDLE_ROUND(__a.y))
__HEDDLE_PAIR(__HEDDLE_NAME(__low2, 2), (__HEDDLE_TWO __a), __a.x, __a.x)
__HEDDLE_PAIR(__HEDDLE_NAME(__high2, 2), (__HEDDLE_TWO __a), __a.y, __a.y)
__HEDDLE_PAIR(__HEDDLE_NAME(__lows2, 2), (__HEDDLE_TWO __a, __HEDDLE_TWO __b), __a.x, __b.x)
__HEDDLE_PAIR(__HEDDLE_NAME(__highs2, 2), (__HEDDLE_TWO __a, __HEDDLE_TWO __b), __a.y, __b.y)
__HEDDLE_PAIR(__lowhigh2highlow, (__HEDDLE_TWO __a), __a.y, __a.x)

__HEDDLE_BOTH_SIDES __HEDDLE_ONE __HEDDLE_NAME(__low2, )(__HEDDLE_TWO __a) { return __a.x; }
__HEDDLE_BOTH_SIDES __HEDDLE_ONE __HEDDLE_NAME(__high2, )(__HEDDLE_TWO __a) { return __a.y; }
__HEDDLE_BOTH_SIDES float __low2float(__HEDDLE_TWO __a) { return __heddle_float(__a.x); }
__HEDDLE_BOTH_SIDES float __high2float(__HEDDLE_TWO __a) { return __heddle_float(__a.y); }
__HEDDLE_BOTH_SIDES float2 __HEDDLE_NAME(__, 22float2)(__HEDDLE_TWO __a) { return float2{__low2float(__a), __high2float(__a)}; }
/* clang-format on */

#undef __HEDDLE_PAIR
