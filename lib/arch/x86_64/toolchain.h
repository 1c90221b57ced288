/* See arch/toolchain.h. */
#define HD_MULTIARCH "x86_64-linux-gnu"
#define HD_TOOLKIT_TARGET "x86_64-linux"
#define HD_ASSEMBLY_AFTER_CALLEE "@PLT"

/* The library's handle stays in rbx. */
#define HD_ASSEMBLY_OPEN(path)                       \
    "\tpushq %%rbx\n\tleaq " path "(%%rip), %%rdi\n" \
    "\tmovl $1, %%esi\n\tcallq dlopen@PLT\n\tmovq %%rax, %%rbx\n"
#define HD_ASSEMBLY_LOOK_UP(name, slot)                    \
    "\tmovq %%rbx, %%rdi\n\tleaq " name "(%%rip), %%rsi\n" \
    "\tcallq dlsym@PLT\n\tmovq %%rax, " slot "(%%rip)\n"
#define HD_ASSEMBLY_FINISH "\tpopq %%rbx\n\tretq\n"
#define HD_ASSEMBLY_JUMP_THROUGH(slot) "\tjmpq *" slot "(%%rip)\n"
#define HD_ASSEMBLY_RETURN "\tretq\n"
