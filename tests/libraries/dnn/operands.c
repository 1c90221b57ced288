#include "tests/libraries/dnn/operands.h"

#include "libraries/common/elements.h"

#include <math.h>

const cudnnDataType_t hd_test_types[] = {CUDNN_DATA_FLOAT, CUDNN_DATA_DOUBLE, CUDNN_DATA_HALF,
                                         CUDNN_DATA_BFLOAT16};

static cudaDataType element_of(const hd_operand *operand)
{
    static const cudaDataType types[] = {[CUDNN_DATA_FLOAT] = CUDA_R_32F,
                                         [CUDNN_DATA_DOUBLE] = CUDA_R_64F,
                                         [CUDNN_DATA_HALF] = CUDA_R_16F,
                                         [CUDNN_DATA_BFLOAT16] = CUDA_R_16BF};
    return types[operand->type];
}

static size_t bytes_of(const hd_operand *operand)
{
    return (size_t)operand->extent * hd_element_bytes(element_of(operand));
}

static char *place_of(const hd_operand *operand, void *memory, int index)
{
    size_t offset = 0;
    for (int axis = operand->rank - 1; axis >= 0; index /= operand->size[axis--])
        offset += (size_t)(index % operand->size[axis] * operand->stride[axis]);
    return (char *)memory + offset * hd_element_bytes(element_of(operand));
}

static void write_to(const hd_operand *operand, void *memory)
{
    memset(memory, 0xFF, bytes_of(operand));
    for (int i = 0; i < operand->count; i++)
        hd_store_element(place_of(operand, memory, i), element_of(operand), operand->values[i]);
}

void hd_write_operand(const hd_operand *operand)
{
    write_to(operand, operand->memory);
}

void hd_read_operand(const hd_operand *operand, double *to)
{
    for (int i = 0; i < operand->count; i++)
        to[i] =
            __real__ hd_load_element(place_of(operand, operand->memory, i), element_of(operand));
}

hd_operand hd_new_operand(cudnnDataType_t type, hd_test_layout layout, int rank, const int *size)
{
    hd_operand made = {type, rank, .count = 1, .extent = layout == HD_REVERSED ? 2 : 1};
    const bool has_gaps = layout == HD_FIRST_WITH_GAPS || layout == HD_LAST_WITH_GAPS,
               is_last = layout == HD_CHANNELS_LAST || layout == HD_LAST_WITH_GAPS;
    for (int i = 0; i < rank; i++) {
        const int axis = layout == HD_REVERSED       ? i
                         : !is_last || i == rank - 1 ? rank - 1 - i
                         : i                         ? rank - i
                                                     : 1;
        made.size[axis] = size[axis];
        made.stride[axis] = made.extent;
        made.extent = made.extent * size[axis] + has_gaps;
        made.count *= size[axis];
    }
    OK(cudnnCreateTensorDescriptor(&made.descriptor));
    OK(cudnnSetTensorNdDescriptor(made.descriptor, type, rank, made.size, made.stride));
    OK(cudaMallocManaged(&made.memory, bytes_of(&made), cudaMemAttachGlobal));
    made.values = calloc((size_t)made.count, sizeof *made.values);
    ck_assert_ptr_nonnull(made.values);
    /* A product of two such doubles does not fit in a float. */
    for (int i = 0; i < made.count; i++)
        made.values[i] = (double)lround(3.4 * hd_random()) * (type == CUDNN_DATA_DOUBLE ? 4097 : 1);
    hd_write_operand(&made);
    return made;
}

void hd_free_operand(hd_operand *operand)
{
    OK(cudnnDestroyTensorDescriptor(operand->descriptor));
    OK(cudaFree(operand->memory));
    free(operand->values);
}

void hd_prepare_result(hd_operand *operand, double beta)
{
    if (beta == 0)
        memset(operand->memory, 0xFF, bytes_of(operand));
    for (int i = 0; i < operand->count; i++)
        operand->values[i] *= beta;
}

void hd_check_operand(const hd_operand *operand, const char *what)
{
    const cudaDataType type = element_of(operand);
    char *expected = malloc(bytes_of(operand));
    ck_assert_ptr_nonnull(expected);
    OK(cudaDeviceSynchronize());
    write_to(operand, expected);
    for (int i = 0; i < operand->count; i++) {
        char *wanted_at = place_of(operand, expected, i);
        const char *got_at = place_of(operand, operand->memory, i);
        const double wanted = __real__ hd_load_element(wanted_at, type),
                     got = __real__ hd_load_element(got_at, type);
        if (got != wanted && !(isnan(got) && isnan(wanted)))
            ck_abort_msg("%s, in %s: element %d is %g, not %g", what, hd_type_name(type), i, got,
                         wanted);
        memcpy(wanted_at, got_at, hd_element_bytes(type)); /* for the signs of zeros */
    }
    ck_assert_msg(!memcmp(expected, operand->memory, bytes_of(operand)), "%s wrote in a gap", what);
    free(expected);
}

int hd_repeated_index(const hd_operand *small, const hd_operand *large, int index)
{
    int found = 0;
    for (int axis = large->rank - 1, stride = 1; axis >= 0; axis--) {
        found += index % large->size[axis] % small->size[axis] * stride;
        index /= large->size[axis];
        stride *= small->size[axis];
    }
    return found;
}
