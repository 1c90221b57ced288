/* tex1D, tex2D and the rest. Part of heddle/device_texture.h. */
#ifndef HEDDLE_TEXTURE_FETCH_H
#define HEDDLE_TEXTURE_FETCH_H

/* For each type that a fetch can give: the register that a channel arrives in, the type as it is
 * read in each mode, and the four channels of a gather. */
template <class T> struct __heddle_texel;

#define __HEDDLE_TEXEL(T, C, W, Floats, _Four, ...)                        \
    template <> struct __heddle_texel<T> {                                 \
        typedef W word;                                                    \
        typedef Floats normalized;                                         \
        typedef _Four gathered;                                            \
        __HEDDLE_TEXTURE T make(const W *__w)                              \
        {                                                                  \
            const C __c[4] = {(C)__w[0], (C)__w[1], (C)__w[2], (C)__w[3]}; \
            T __texel = {__VA_ARGS__};                                     \
            return __texel;                                                \
        }                                                                  \
    };
#define __HEDDLE_TEXELS(C, stem, W)                                \
    __HEDDLE_TEXEL(C, C, W, float, stem##4, __c[0])                \
    __HEDDLE_TEXEL(stem##1, C, W, float1, stem##4, __c[0])         \
    __HEDDLE_TEXEL(stem##2, C, W, float2, stem##4, __c[0], __c[1]) \
    __HEDDLE_TEXEL(stem##4, C, W, float4, stem##4, __c[0], __c[1], __c[2], __c[3])

__HEDDLE_TEXEL(char, char, int, float, char4, __c[0])
__HEDDLE_TEXELS(signed char, char, int)
__HEDDLE_TEXELS(unsigned char, uchar, unsigned)
__HEDDLE_TEXELS(short, short, int)
__HEDDLE_TEXELS(unsigned short, ushort, unsigned)
__HEDDLE_TEXELS(int, int, int)
__HEDDLE_TEXELS(unsigned, uint, unsigned)
__HEDDLE_TEXELS(float, float, float)

template <class T> struct __heddle_texel<const T> : __heddle_texel<T> {
};

template <class T, cudaTextureReadMode _Mode> struct __heddle_read {
    typedef T type;
};
template <class T> struct __heddle_read<T, cudaReadModeNormalizedFloat> {
    typedef typename __heddle_texel<T>::normalized type;
};

/* One instruction, for each kind of register. In `operands`, %4 is the texture. */
#define __HEDDLE_INSTRUCTION(name, opcode, coordinate, operands, parameters, inputs, W, type, out) \
    __HEDDLE_TEXTURE void __heddle_##name(W *__w, cudaTextureObject_t __t,                         \
                                          __HEDDLE_LIST parameters)                                \
    {                                                                                              \
        __asm__(opcode ".v4." type "." coordinate " {%0, %1, %2, %3}, " operands ";"               \
                : out(__w[0]), out(__w[1]), out(__w[2]), out(__w[3])                               \
                : "l"(__t), __HEDDLE_LIST inputs);                                                 \
    }
#define __HEDDLE_INSTRUCTIONS(...)                        \
    __HEDDLE_INSTRUCTION(__VA_ARGS__, float, "f32", "=f") \
    __HEDDLE_INSTRUCTION(__VA_ARGS__, int, "s32", "=r")   \
    __HEDDLE_INSTRUCTION(__VA_ARGS__, unsigned, "u32", "=r")

/* A function in all its forms. No array is sparse, so every texel is resident. */
#define __HEDDLE_FETCH(name, shape, opcode, coordinate, operands, parameters, arguments, inputs) \
    __HEDDLE_INSTRUCTIONS(name, opcode, coordinate, operands, parameters, inputs)                \
    template <class T>                                                                           \
    __HEDDLE_TEXTURE T name(cudaTextureObject_t __t, __HEDDLE_LIST parameters,                   \
                            bool *__resident = 0)                                                \
    {                                                                                            \
        typename __heddle_texel<T>::word __w[4];                                                 \
        __heddle_##name(__w, __t, __HEDDLE_LIST arguments);                                      \
        if (__resident)                                                                          \
            *__resident = true;                                                                  \
        return __heddle_texel<T>::make(__w);                                                     \
    }                                                                                            \
    template <class T>                                                                           \
    __HEDDLE_TEXTURE void name(T *__texel, cudaTextureObject_t __t, __HEDDLE_LIST parameters,    \
                               bool *__resident = 0)                                             \
    {                                                                                            \
        *__texel = name<T>(__t, __HEDDLE_LIST arguments, __resident);                            \
    }                                                                                            \
    template <class T, cudaTextureReadMode _Mode>                                                \
    __HEDDLE_TEXTURE typename __heddle_read<T, _Mode>::type name(                                \
        __heddle_texture<T, cudaTextureType##shape, _Mode> __t, __HEDDLE_LIST parameters)        \
    {                                                                                            \
        return name<typename __heddle_read<T, _Mode>::type>(__heddle_handle(__t),                \
                                                            __HEDDLE_LIST arguments);            \
    }

/* A geometry at the base level, at a given level and by gradients. */
#define __HEDDLE_GEOMETRY(shape, geometry, place, parameters, arguments, inputs, Gradient,   \
                          gradients, by)                                                     \
    __HEDDLE_FETCH(tex##shape, shape, "tex." geometry, "f32", "[%4, " place "]", parameters, \
                   arguments, inputs)                                                        \
    __HEDDLE_FETCH(tex##shape##Lod, shape, "tex.level." geometry, "f32",                     \
                   "[%4, " place "], %[level]", (__HEDDLE_LIST parameters, float __level),   \
                   (__HEDDLE_LIST arguments, __level),                                       \
                   (__HEDDLE_LIST inputs, [level] "f"(__level)))                             \
    __HEDDLE_FETCH(                                                                          \
        tex##shape##Grad, shape, "tex.grad." geometry, "f32", "[%4, " place "], " gradients, \
        (__HEDDLE_LIST parameters, Gradient __dx, Gradient __dy),                            \
        (__HEDDLE_LIST arguments, __dx, __dy), (__HEDDLE_LIST inputs, __HEDDLE_LIST by))

/* clang-format off */
#define __HEDDLE_GRADIENTS_1 float, "{%[dx]}, {%[dy]}", ([dx] "f"(__dx), [dy] "f"(__dy))
#define __HEDDLE_GRADIENTS_2 float2, "{%[dx0], %[dx1]}, {%[dy0], %[dy1]}", \
    ([dx0] "f"(__dx.x), [dx1] "f"(__dx.y), [dy0] "f"(__dy.x), [dy1] "f"(__dy.y))
#define __HEDDLE_GRADIENTS_3 float4, "{%[dx0], %[dx1], %[dx2], %[dx2]}, {%[dy0], %[dy1], %[dy2], %[dy2]}", \
    ([dx0] "f"(__dx.x), [dx1] "f"(__dx.y), [dx2] "f"(__dx.z), [dy0] "f"(__dy.x), [dy1] "f"(__dy.y), [dy2] "f"(__dy.z))
#define __HEDDLE_EXPAND_GEOMETRY(...) __HEDDLE_GEOMETRY(__VA_ARGS__)

__HEDDLE_FETCH(tex1Dfetch, 1D, "tex.1d", "s32", "[%4, {%5}]", (int __x), (__x), ("r"(__x)))
__HEDDLE_EXPAND_GEOMETRY(1D, "1d", "{%5}", (float __x), (__x), ("f"(__x)), __HEDDLE_GRADIENTS_1)
__HEDDLE_EXPAND_GEOMETRY(2D, "2d", "{%5, %6}", (float __x, float __y), (__x, __y),
    ("f"(__x), "f"(__y)), __HEDDLE_GRADIENTS_2)
__HEDDLE_EXPAND_GEOMETRY(3D, "3d", "{%5, %6, %7, %7}", (float __x, float __y, float __z),
    (__x, __y, __z), ("f"(__x), "f"(__y), "f"(__z)), __HEDDLE_GRADIENTS_3)
__HEDDLE_EXPAND_GEOMETRY(1DLayered, "a1d", "{%5, %6}", (float __x, int __layer), (__x, __layer),
    ("r"(__layer), "f"(__x)), __HEDDLE_GRADIENTS_1)
__HEDDLE_EXPAND_GEOMETRY(2DLayered, "a2d", "{%5, %6, %7, %7}", (float __x, float __y, int __layer),
    (__x, __y, __layer), ("r"(__layer), "f"(__x), "f"(__y)), __HEDDLE_GRADIENTS_2)
__HEDDLE_EXPAND_GEOMETRY(Cubemap, "cube", "{%5, %6, %7, %7}", (float __x, float __y, float __z),
    (__x, __y, __z), ("f"(__x), "f"(__y), "f"(__z)), __HEDDLE_GRADIENTS_3)
__HEDDLE_EXPAND_GEOMETRY(CubemapLayered, "acube", "{%5, %6, %7, %8}",
    (float __x, float __y, float __z, int __layer), (__x, __y, __z, __layer),
    ("r"(__layer), "f"(__x), "f"(__y), "f"(__z)), __HEDDLE_GRADIENTS_3)

#define __HEDDLE_GATHER(channel) \
    __HEDDLE_INSTRUCTIONS(gather_##channel, "tld4." #channel ".2d", "f32", "[%4, {%5, %6}]", \
                          (float __x, float __y), ("f"(__x), "f"(__y)))
/* clang-format on */

__HEDDLE_GATHER(r)
__HEDDLE_GATHER(g)
__HEDDLE_GATHER(b)
__HEDDLE_GATHER(a)

template <class T>
__HEDDLE_TEXTURE T tex2Dgather(cudaTextureObject_t __t, float __x, float __y, int __channel = 0)
{
    typename __heddle_texel<T>::word __w[4];
    switch (__channel) {
    case 1: __heddle_gather_g(__w, __t, __x, __y); break;
    case 2: __heddle_gather_b(__w, __t, __x, __y); break;
    case 3: __heddle_gather_a(__w, __t, __x, __y); break;
    default: __heddle_gather_r(__w, __t, __x, __y); break;
    }
    return __heddle_texel<T>::make(__w);
}

template <class T>
__HEDDLE_TEXTURE T tex2Dgather(cudaTextureObject_t __t, float __x, float __y, bool *__resident,
                               int __channel = 0)
{
    *__resident = true;
    return tex2Dgather<T>(__t, __x, __y, __channel);
}

template <class T>
__HEDDLE_TEXTURE void tex2Dgather(T *__texels, cudaTextureObject_t __t, float __x, float __y,
                                  int __channel = 0)
{
    *__texels = tex2Dgather<T>(__t, __x, __y, __channel);
}

template <class T, cudaTextureReadMode _Mode,
          class _Four = typename __heddle_texel<typename __heddle_read<T, _Mode>::type>::gathered>
__HEDDLE_TEXTURE _Four tex2Dgather(__heddle_texture<T, cudaTextureType2D, _Mode> __t, float __x,
                                   float __y, int __channel = 0)
{
    return tex2Dgather<_Four>(__heddle_handle(__t), __x, __y, __channel);
}

#undef __HEDDLE_TEXEL
#undef __HEDDLE_TEXELS
#undef __HEDDLE_INSTRUCTION
#undef __HEDDLE_INSTRUCTIONS
#undef __HEDDLE_FETCH
#undef __HEDDLE_GEOMETRY
#undef __HEDDLE_EXPAND_GEOMETRY
#undef __HEDDLE_GRADIENTS_1
#undef __HEDDLE_GRADIENTS_2
#undef __HEDDLE_GRADIENTS_3
#undef __HEDDLE_GATHER

#endif
