// What C++ needs of its library, for a freestanding source. Part of heddle/device/c_library.h.
#ifndef HEDDLE_DEVICE_LANGUAGE_H
#define HEDDLE_DEVICE_LANGUAGE_H

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

typedef __builtin_va_list va_list;
#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_end(list) __builtin_va_end(list)

namespace std
{
#ifndef __HEDDLE_NO_INITIALIZER_LIST__
#define __NV_BUILTIN_INITIALIZER_LIST 1
// The compiler fills the two members.
template <class _Element> class initializer_list
{
    const _Element *__first;
    size_t __count;

  public:
    typedef _Element value_type;
    typedef const _Element &reference, &const_reference, *iterator, *const_iterator;
    typedef size_t size_type;

    __device__ constexpr initializer_list() noexcept : __first(nullptr), __count(0) {}
    __device__ constexpr size_t size() const noexcept { return __count; }
    __device__ constexpr iterator begin() const noexcept { return __first; }
    __device__ constexpr iterator end() const noexcept { return __first + __count; }
};
#endif

#ifndef __HEDDLE_NO_MOVE_FORWARD__
#define __NV_BUILTIN_MOVE_FORWARD 1
template <class _Type>
__device__ constexpr __remove_reference_t(_Type) &&move(_Type &&__value) noexcept
{
    return static_cast<__remove_reference_t(_Type) &&>(__value);
}

template <class _Type>
__device__ constexpr _Type &&forward(__remove_reference_t(_Type) &__value) noexcept
{
    return static_cast<_Type &&>(__value);
}

template <class _Type>
__device__ constexpr _Type &&forward(__remove_reference_t(_Type) &&__value) noexcept
{
    return static_cast<_Type &&>(__value);
}
#endif
} // namespace std

#endif
