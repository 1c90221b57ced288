/* libcudart.so.12 is a thin layer over libcudart.so.13, so a process that loads both has one
 * runtime. The two export the same names, which only their symbol versions tell apart. */
#ifndef HD_CUDART_CUDA12_FORWARD_H
#define HD_CUDART_CUDA12_FORWARD_H

/* Makes the identifier hd_13_NAME, once declared, refer to CUDA 13's NAME. */
#define HD_BIND_13(name) __asm__(".symver hd_13_" #name ", " #name "@libcudart.so.13")

/* Exports CUDA 13's `target` as `name`. The loader resolves it, so a call costs nothing extra. */
#define HD_FORWARD(name, target)                                                         \
    void hd_13_##name##_target(void);                                                    \
    __asm__(".symver hd_13_" #name "_target, " #target "@libcudart.so.13");              \
    __attribute__((used, no_sanitize_address)) static void (*resolve_##name(void))(void) \
    {                                                                                    \
        return hd_13_##name##_target;                                                    \
    }                                                                                    \
    void name(void) __attribute__((ifunc("resolve_" #name)));

#endif
