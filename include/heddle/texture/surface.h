/* surf1Dread, surf2Dwrite and the rest. Part of heddle/device_texture.h. */
#ifndef HEDDLE_TEXTURE_SURFACE_H
#define HEDDLE_TEXTURE_SURFACE_H

/* A value travels as one or two words of its size. A byte needs a 16-bit register. */
template <int _Size> struct __heddle_surface_words {
    static_assert(_Size == 1 || _Size == 2 || _Size == 4 || _Size == 8 || _Size == 16,
                  "a surface holds values of 1, 2, 4, 8 or 16 bytes");
    union {
        unsigned short __b16;
        unsigned __b32;
        unsigned long long __b64[2];
    };
};

#define __HEDDLE_BY_BOUNDARY(instruction, rest)                                           \
    switch (__mode) {                                                                     \
    case cudaBoundaryModeZero:                                                            \
        __asm__ volatile(instruction ".zero " __HEDDLE_LIST rest : "memory");             \
        break;                                                                            \
    case cudaBoundaryModeClamp:                                                           \
        __asm__ volatile(instruction ".clamp " __HEDDLE_LIST rest : "memory");            \
        break;                                                                            \
    default: __asm__ volatile(instruction ".trap " __HEDDLE_LIST rest : "memory"); break; \
    }

/* clang-format off */
#define __HEDDLE_AT [s] "l"(__s), [x] "r"(__x), [y] "r"(__y), [z] "r"(__z)
#define __HEDDLE_READ(geometry, place, type, words, ...) \
    __HEDDLE_BY_BOUNDARY("suld.b." geometry type, (words ", [%[s], " place "];" : __VA_ARGS__ : __HEDDLE_AT))
#define __HEDDLE_WRITE(geometry, place, type, words, ...) \
    __HEDDLE_BY_BOUNDARY("sust.b." geometry type, ("[%[s], " place "], " words ";" : : __VA_ARGS__, __HEDDLE_AT))
#define __HEDDLE_BY_SIZE(access, direction, geometry, place) \
    switch (_Size) { \
    case 1: access(geometry, place, ".b8", "{%0}", direction "h"(__w.__b16)) break; \
    case 2: access(geometry, place, ".b16", "{%0}", direction "h"(__w.__b16)) break; \
    case 4: access(geometry, place, ".b32", "{%0}", direction "r"(__w.__b32)) break; \
    case 8: access(geometry, place, ".b64", "{%0}", direction "l"(__w.__b64[0])) break; \
    default: access(geometry, place, ".v2.b64", "{%0, %1}", direction "l"(__w.__b64[0]), direction "l"(__w.__b64[1])) \
    }
/* clang-format on */

/* `y` and `z` come from the parameters. A cube's faces are layers. */
#define __HEDDLE_SURFACE(shape, geometry, place, parameters, arguments, y, z)                      \
    template <class T>                                                                             \
    __HEDDLE_TEXTURE T surf##shape##read(cudaSurfaceObject_t __s, __HEDDLE_LIST parameters,        \
                                         cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap)    \
    {                                                                                              \
        const int _Size = sizeof(T), __y = y, __z = z;                                             \
        __heddle_surface_words<_Size> __w;                                                         \
        __HEDDLE_BY_SIZE(__HEDDLE_READ, "=", geometry, place)                                      \
        T __value;                                                                                 \
        __builtin_memcpy((void *)&__value, &__w, _Size);                                           \
        return __value;                                                                            \
    }                                                                                              \
    template <class T>                                                                             \
    __HEDDLE_TEXTURE void surf##shape##write(                                                      \
        T __value, cudaSurfaceObject_t __s, __HEDDLE_LIST parameters,                              \
        cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap)                                     \
    {                                                                                              \
        const int _Size = sizeof(T), __y = y, __z = z;                                             \
        __heddle_surface_words<_Size> __w = {};                                                    \
        __builtin_memcpy(&__w, (const void *)&__value, _Size);                                     \
        __HEDDLE_BY_SIZE(__HEDDLE_WRITE, "", geometry, place)                                      \
    }                                                                                              \
    template <class T>                                                                             \
    __HEDDLE_TEXTURE void surf##shape##read(T *__value, cudaSurfaceObject_t __s,                   \
                                            __HEDDLE_LIST parameters,                              \
                                            cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap) \
    {                                                                                              \
        *__value = surf##shape##read<T>(__s, __HEDDLE_LIST arguments, __mode);                     \
    }                                                                                              \
    template <class T>                                                                             \
    __HEDDLE_TEXTURE T surf##shape##read(__heddle_surface<void, cudaSurfaceType##shape> __s,       \
                                         __HEDDLE_LIST parameters,                                 \
                                         cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap)    \
    {                                                                                              \
        return surf##shape##read<T>(__heddle_handle(__s), __HEDDLE_LIST arguments, __mode);        \
    }                                                                                              \
    template <class T>                                                                             \
    __HEDDLE_TEXTURE void surf##shape##read(                                                       \
        T *__value, __heddle_surface<void, cudaSurfaceType##shape> __s, __HEDDLE_LIST parameters,  \
        cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap)                                     \
    {                                                                                              \
        *__value = surf##shape##read<T>(__s, __HEDDLE_LIST arguments, __mode);                     \
    }                                                                                              \
    template <class T>                                                                             \
    __HEDDLE_TEXTURE void surf##shape##write(                                                      \
        T __value, __heddle_surface<void, cudaSurfaceType##shape> __s, __HEDDLE_LIST parameters,   \
        cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap)                                     \
    {                                                                                              \
        surf##shape##write(__value, __heddle_handle(__s), __HEDDLE_LIST arguments, __mode);        \
    }

/* clang-format off */
#define __HEDDLE_IN_LAYER "{%[z], %[x], %[y], %[y]}"
__HEDDLE_SURFACE(1D, "1d", "{%[x]}", (int __x), (__x), 0, 0)
__HEDDLE_SURFACE(2D, "2d", "{%[x], %[y]}", (int __x, int __row), (__x, __row), __row, 0)
__HEDDLE_SURFACE(3D, "3d", "{%[x], %[y], %[z], %[z]}", (int __x, int __row, int __slice),
    (__x, __row, __slice), __row, __slice)
__HEDDLE_SURFACE(1DLayered, "a1d", "{%[z], %[x]}", (int __x, int __layer), (__x, __layer), 0, __layer)
__HEDDLE_SURFACE(2DLayered, "a2d", __HEDDLE_IN_LAYER, (int __x, int __row, int __layer),
    (__x, __row, __layer), __row, __layer)
__HEDDLE_SURFACE(Cubemap, "a2d", __HEDDLE_IN_LAYER, (int __x, int __row, int __face),
    (__x, __row, __face), __row, __face)
__HEDDLE_SURFACE(CubemapLayered, "a2d", __HEDDLE_IN_LAYER, (int __x, int __row, int __face),
    (__x, __row, __face), __row, __face)
/* clang-format on */

#undef __HEDDLE_BY_BOUNDARY
#undef __HEDDLE_AT
#undef __HEDDLE_READ
#undef __HEDDLE_WRITE
#undef __HEDDLE_BY_SIZE
#undef __HEDDLE_SURFACE
#undef __HEDDLE_IN_LAYER

#endif
