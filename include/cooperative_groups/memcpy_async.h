// Copies that a group shares out. Each thread finishes its share at once, so to wait for a copy is
// to wait for the group.
#ifndef _COOPERATIVE_GROUPS_MEMCPY_ASYNC
#define _COOPERATIVE_GROUPS_MEMCPY_ASYNC
#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

#include <cooperative_groups.h>

namespace cooperative_groups
{
namespace __details
{

template <class _Unit, class _Group>
__HEDDLE_INTRINSIC void __copy_units(const _Group &__group, void *__to, const void *__from,
                                     size_t __bytes)
{
#pragma nounroll
    for (size_t __i = __group.thread_rank(); __i < __bytes / sizeof(_Unit); __i += __group.size())
        ((_Unit *)__to)[__i] = ((const _Unit *)__from)[__i];
}

} // namespace __details

template <class _Group, class _Element, class _Size>
__HEDDLE_INTRINSIC void memcpy_async(const _Group &__group, _Element *__to, const _Element *__from,
                                     const _Size &__bytes)
{
    if (((size_t)__to | (size_t)__from | (size_t)__bytes) % sizeof(unsigned) == 0)
        __details::__copy_units<unsigned>(__group, __to, __from, (size_t)__bytes);
    else
        __details::__copy_units<char>(__group, __to, __from, (size_t)__bytes);
}

// Copies as many elements as both sides have.
template <class _Group, class _Element, class _ToCount, class _FromCount>
__HEDDLE_INTRINSIC void memcpy_async(const _Group &__group, _Element *__to,
                                     const _ToCount &__to_count, const _Element *__from,
                                     const _FromCount &__from_count)
{
    size_t __count = min((size_t)__to_count, (size_t)__from_count);
    cooperative_groups::memcpy_async(__group, __to, __from, __count * sizeof(_Element));
}

template <class _Group> __HEDDLE_INTRINSIC void wait(const _Group &__group)
{
    __group.sync();
}

template <unsigned Stages, class _Group> __HEDDLE_INTRINSIC void wait_prior(const _Group &__group)
{
    __group.sync();
}

} // namespace cooperative_groups

#endif
#endif
