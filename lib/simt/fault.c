/* The messages of the faults that a block's own code raises. */
#include "simt/worker.h"

#include <cuda.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MESSAGE_BYTES sizeof(((hd_worker *)NULL)->fault_message)

static char *message_of(const hd_warp *warp)
{
    return hd_slot_of(warp)->worker->fault_message;
}

static void append(char *message, const char *format, va_list arguments)
{
    size_t used = strlen(message);
    vsnprintf(message + used, MESSAGE_BYTES - used, format, arguments);
}

void hd_warp_fault(hd_warp *warp, heddle_status status, const char *format, ...)
{
    va_list arguments;
    snprintf(message_of(warp), MESSAGE_BYTES, "warp %u: ", warp->index);
    va_start(arguments, format);
    append(message_of(warp), format, arguments);
    va_end(arguments);
    hd_warp_end_in_fault(warp, status);
}

void hd_thread_fault(hd_warp *warp, uint32_t thread, uint32_t location, heddle_status status,
                     const char *format, ...)
{
    const uint32_t *size = warp->block->size;
    const hd_ir_location *at = warp->block->locations ? &warp->block->locations[location] : NULL;
    char line[512] = "";
    if (at && at->file)
        snprintf(line, sizeof line, " at %.480s:%u", at->file, at->line);
    else if (at && at->ptx_line)
        snprintf(line, sizeof line, " at PTX line %u (-lineinfo gives the source line)",
                 at->ptx_line);
    snprintf(message_of(warp), MESSAGE_BYTES, "thread (%u,%u,%u)%s: ", thread % size[0],
             thread / size[0] % size[1], thread / size[0] / size[1], line);
    va_list arguments;
    va_start(arguments, format);
    append(message_of(warp), format, arguments);
    va_end(arguments);
    hd_warp_end_in_fault(warp, status);
}

void hd_thread_trap(hd_warp *warp, uint32_t thread, uint32_t location, heddle_status status)
{
    if (status == CUDA_ERROR_HARDWARE_STACK_ERROR)
        hd_thread_fault(warp, thread, location, status,
                        "its stack of %u bytes overflowed: the recursion is too deep, or "
                        "cudaLimitStackSize too low",
                        warp->block->local_bytes);
    hd_thread_fault(warp, thread, location, status, "%s",
                    status == CUDA_ERROR_INVALID_PC
                        ? "it called or jumped to no device code that fits; is the function "
                          "pointer, or the object with virtual functions, the host's?"
                        : "trap");
}
