// The __nv_atomic functions, which take a memory order and a scope. Each is a relaxed operation
// between the fences that its order calls for.
#ifndef HEDDLE_DEVICE_ORDERED_ATOMICS_H
#define HEDDLE_DEVICE_ORDERED_ATOMICS_H

#include <heddle/device/synchronization.h>

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};

enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

#define __HEDDLE_ORDER int __order, int __scope = __NV_THREAD_SCOPE_SYSTEM

__HEDDLE_INTRINSIC void __nv_atomic_thread_fence(__HEDDLE_ORDER)
{
    if (__order == __NV_ATOMIC_RELAXED)
        return;
    if (__scope <= __NV_THREAD_SCOPE_BLOCK)
        __threadfence_block();
    else if (__scope <= __NV_THREAD_SCOPE_DEVICE)
        __threadfence();
    else
        __threadfence_system();
}

namespace __heddle
{
// Fences the block of code that it lives in.
class __fenced
{
    int __order_, __scope_;

  public:
    __HEDDLE_INTRINSIC __fenced(int __order, int __scope) : __order_(__order), __scope_(__scope)
    {
        if (__order >= __NV_ATOMIC_RELEASE)
            __nv_atomic_thread_fence(__order, __scope);
    }
    __HEDDLE_INTRINSIC ~__fenced()
    {
        if (__order_ != __NV_ATOMIC_RELEASE)
            __nv_atomic_thread_fence(__order_, __scope_);
    }
};

template <class _Type> struct __operand {
    typedef __remove_cv(_Type) __type;
};
} // namespace __heddle

#define __HEDDLE_GENERIC template <class _Type> __HEDDLE_INTRINSIC
#define __HEDDLE_VALUE typename __heddle::__operand<_Type>::__type

__HEDDLE_GENERIC void __nv_atomic_load(_Type *__address, __HEDDLE_VALUE *__result, __HEDDLE_ORDER)
{
    __heddle::__fenced __fences(__order, __scope);
    __atomic_load(__address, __result, __ATOMIC_RELAXED);
}

__HEDDLE_GENERIC void __nv_atomic_store(_Type *__address, __HEDDLE_VALUE *__value, __HEDDLE_ORDER)
{
    __heddle::__fenced __fences(__order, __scope);
    __atomic_store(__address, __value, __ATOMIC_RELAXED);
}

__HEDDLE_GENERIC void __nv_atomic_exchange(_Type *__address, __HEDDLE_VALUE *__value,
                                           __HEDDLE_VALUE *__result, __HEDDLE_ORDER)
{
    __heddle::__fenced __fences(__order, __scope);
    __atomic_exchange(__address, __value, __result, __ATOMIC_RELAXED);
}

__HEDDLE_GENERIC bool __nv_atomic_compare_exchange(_Type *__address, __HEDDLE_VALUE *__expected,
                                                   __HEDDLE_VALUE *__value, bool, int __on_success,
                                                   __HEDDLE_ORDER)
{
    __heddle::__fenced __failing(__order, __scope), __succeeding(__on_success, __scope);
    return __atomic_compare_exchange(__address, __expected, __value, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

__HEDDLE_GENERIC __HEDDLE_VALUE __nv_atomic_load_n(_Type *__address, __HEDDLE_ORDER)
{
    __HEDDLE_VALUE __result;
    __nv_atomic_load(__address, &__result, __order, __scope);
    return __result;
}

__HEDDLE_GENERIC void __nv_atomic_store_n(_Type *__address, __HEDDLE_VALUE __value, __HEDDLE_ORDER)
{
    __nv_atomic_store(__address, &__value, __order, __scope);
}

__HEDDLE_GENERIC __HEDDLE_VALUE __nv_atomic_exchange_n(_Type *__address, __HEDDLE_VALUE __value,
                                                       __HEDDLE_ORDER)
{
    __HEDDLE_VALUE __result;
    __nv_atomic_exchange(__address, &__value, &__result, __order, __scope);
    return __result;
}

__HEDDLE_GENERIC bool __nv_atomic_compare_exchange_n(_Type *__address, __HEDDLE_VALUE *__expected,
                                                     __HEDDLE_VALUE __value, bool __weak,
                                                     int __on_success, __HEDDLE_ORDER)
{
    return __nv_atomic_compare_exchange(__address, __expected, &__value, __weak, __on_success,
                                        __order, __scope);
}

#define __HEDDLE_UPDATE(operation)                                                          \
    __HEDDLE_GENERIC __HEDDLE_VALUE __nv_atomic_fetch_##operation(                          \
        _Type *__address, __HEDDLE_VALUE __value, __HEDDLE_ORDER)                           \
    {                                                                                       \
        __heddle::__fenced __fences(__order, __scope);                                      \
        return __atomic_fetch_##operation(__address, __value, __ATOMIC_RELAXED);            \
    }                                                                                       \
    __HEDDLE_GENERIC void __nv_atomic_##operation(_Type *__address, __HEDDLE_VALUE __value, \
                                                  __HEDDLE_ORDER)                           \
    {                                                                                       \
        __nv_atomic_fetch_##operation(__address, __value, __order, __scope);                \
    }
__HEDDLE_UPDATE(add)
__HEDDLE_UPDATE(sub)
__HEDDLE_UPDATE(and)
__HEDDLE_UPDATE(or)
__HEDDLE_UPDATE(xor)
__HEDDLE_UPDATE(min)
__HEDDLE_UPDATE(max)

#undef __HEDDLE_ORDER
#undef __HEDDLE_GENERIC
#undef __HEDDLE_VALUE
#undef __HEDDLE_UPDATE

#endif
