/* What Heddle gives a program that asks for a cubin: a fatbin in an ELF file.
 *
 * It is ELF because clients test for that, and it knows its own size. The file is for no machine,
 * so NVIDIA's driver can only refuse it or find the PTX. */
#ifndef HD_IMAGE_CUBIN_H
#define HD_IMAGE_CUBIN_H

#include "image/bytes.h"

/* `cubin` starts empty. */
void hd_cubin_write(hd_text *cubin, hd_bytes fatbin);

/* Gives all from the fatbin's start onwards, for hd_fatbin_open to judge. False for any other
 * image, of which it reads nothing past a zero byte, so the size may be unknown. */
bool hd_cubin_find_fatbin(hd_bytes image, hd_bytes *fatbin);

#endif
