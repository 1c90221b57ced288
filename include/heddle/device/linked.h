// Registers the separately compiled device code of an executable or shared library as one module.
// heddle-cc gives each object a record, and a constructor that calls __heddle_register_linked.
#ifndef HEDDLE_DEVICE_LINKED_H
#define HEDDLE_DEVICE_LINKED_H
#ifndef __CUDA_ARCH__

#include <stdlib.h>

#pragma GCC visibility push(hidden)
namespace __heddle
{

struct __fatbin_wrapper {
    unsigned __magic, __version;
    const void *__image;
    const void **__members; // in version 2: the images to link, then null
};

struct __linked_record {
    const __fatbin_wrapper *__wrapper;
    void (*__register_symbols)(void **__handle); // or null
};

// The linker defines the bounds of the records' section.
extern const __linked_record __first_record[] asm("__start_heddle_linked") __attribute__((weak));
extern const __linked_record __records_end[] asm("__stop_heddle_linked") __attribute__((weak));

#pragma GCC visibility push(default)
void **__begin_module(const __fatbin_wrapper *) asm("__cudaRegisterFatBinary");
void __end_module(void **) asm("__cudaRegisterFatBinaryEnd");
void __remove_module(void **) asm("__cudaUnregisterFatBinary");
#pragma GCC visibility pop

extern "C" inline __attribute__((used)) void __heddle_register_linked()
{
    alignas(8) static const unsigned __empty_fatbin[4] = {0xBA55ED50, 1 | 16 << 16, 0, 0};
    static __fatbin_wrapper __wrapper = {0x466243B1, 2, __empty_fatbin, nullptr};
    static void **__handle;
    size_t __count = __records_end - __first_record;
    if (__wrapper.__members || !(__wrapper.__members = (const void **)calloc(__count + 1, 8)))
        return;
    for (size_t __i = 0; __i < __count; __i++)
        __wrapper.__members[__i] = __first_record[__i].__wrapper->__image;
    __handle = __begin_module(&__wrapper);
    for (size_t __i = 0; __i < __count; __i++)
        if (__first_record[__i].__register_symbols)
            __first_record[__i].__register_symbols(__handle);
    __end_module(__handle);
    atexit([] {
        __remove_module(__handle);
        free(__wrapper.__members);
    });
}

} // namespace __heddle
#pragma GCC visibility pop

#endif
#endif
