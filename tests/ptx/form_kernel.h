/* The PTX of a kernel `forms(inputs, outputs)` that runs some forms, a thread for each sample. */
#ifndef HD_TESTS_PTX_FORM_KERNEL_H
#define HD_TESTS_PTX_FORM_KERNEL_H

#include "tests/ptx/forms.h"
#include "util/text.h"

enum { FORM_BLOCK_SIZE = 256 };

/* Both arrays are made of rows, with 64 bits for each sample. Form n has output rows 2n and 2n + 1.
 */
static inline size_t input_row(const value_type *type, unsigned source)
{
    return (size_t)(type - value_types) * MOST_SOURCES + source;
}

/* The carry that goes into a form is this source of the type `pred`. */
enum { CARRY_SOURCE = MOST_SOURCES - 1 };

void write_form_kernel(hd_text *ptx, const form *forms, size_t count);

#endif
