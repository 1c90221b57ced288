// What heddle-cc includes first with --freestanding: the names that NVRTC's sources find declared.
#ifndef HEDDLE_FREESTANDING_H
#define HEDDLE_FREESTANDING_H

#define __HEDDLE_FREESTANDING__

// A program may declare these functions again, and clang wants it to name the same sides.
#ifdef __HEDDLE_DEVICE_BY_DEFAULT__
#pragma clang force_cuda_host_device begin
#endif
#include <cuda_runtime.h>
#ifdef __HEDDLE_DEVICE_BY_DEFAULT__
#pragma clang force_cuda_host_device end
#endif
#include <heddle/device/allocation.h>

// Libraries take these for signs of a host's compiler and its headers, and test them before
// __CUDACC_RTC__.
#undef __clang__
#undef __CUDA__
#undef __GNUC__
#undef __GNUG__
#undef CUDA_VERSION
#undef __linux__
#undef __unix__
#undef linux
#undef unix

// NVRTC gives none of these warnings, and its libraries do not silence them for an unknown
// compiler.
#pragma clang diagnostic ignored "-Wc++17-extensions"
#pragma clang diagnostic ignored "-Wc++20-extensions"
#pragma clang diagnostic ignored "-Wc++23-extensions"
#pragma clang diagnostic ignored "-Wc++26-extensions"
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#pragma clang diagnostic ignored "-Wunknown-attributes"
#pragma clang diagnostic ignored "-Wuser-defined-literals"

#endif
