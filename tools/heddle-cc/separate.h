/* Separate compilation, with the host's linker in the place of a device linker.
 *
 * Each object leaves a record in one section, and heddle/device/linked.h registers the records of
 * an executable or shared library as one module. Each device symbol is mirrored by a host symbol,
 * NAME.device, so the linker takes the right members from archives and reports what is undefined
 * or defined twice. */
#ifndef HD_CC_SEPARATE_H
#define HD_CC_SEPARATE_H

/* Edits the host assembly that clang made under -fgpu-rdc around `ptx`. */
const char *hd_cc_make_linkable(const char *assembly, const char *ptx);

#endif
