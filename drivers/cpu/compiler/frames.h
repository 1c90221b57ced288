/* How much stack compiled code needs, from the record that LLVM leaves in the object file. */
#ifndef HD_JIT_FRAMES_H
#define HD_JIT_FRAMES_H

#include "drivers/cpu/protocol.h"
#include "image/bytes.h"

#include <llvm-c/TargetMachine.h>

/* Has the machine write that record. In frames_option.cc. */
void hd_jit_record_frames(LLVMTargetMachineRef machine);

/* Sets the reply's frame_bytes and call_bytes. Fails unless the object, which was made from
 * `module`, has the size of each of the kernel's functions. */
bool hd_jit_read_frames(hd_bytes object, LLVMModuleRef module, hd_jit_reply *reply);

#endif
