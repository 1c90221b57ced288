/* What heddle-cc must know of the host's toolchain. An architecture defines these strings:
 *
 *   HD_MULTIARCH                    the folder of its libraries under Debian's /usr/lib
 *   HD_TOOLKIT_TARGET               its folder under the CUDA toolkit's targets/
 *   HD_ASSEMBLY_AFTER_CALLEE        what follows the name in clang's call of a library's function
 *
 * And these lines of assembly, whose arguments are labels. They are formats for printf, so an
 * argument may hold a conversion; each stands once, and in the order given.
 *
 *   HD_ASSEMBLY_OPEN(path)          begins a function that calls dlopen(path, RTLD_LAZY)
 *   HD_ASSEMBLY_LOOK_UP(name, slot) in it, stores what dlsym finds in that library
 *   HD_ASSEMBLY_FINISH              ends it
 *   HD_ASSEMBLY_JUMP_THROUGH(slot)  a whole function, which goes on at the address in the slot
 *   HD_ASSEMBLY_RETURN              a whole function, which does nothing
 */
#ifndef HD_ARCH_TOOLCHAIN_H
#define HD_ARCH_TOOLCHAIN_H

#include "arch/host/toolchain.h"

#endif
