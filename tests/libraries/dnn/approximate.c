#include "tests/libraries/dnn/approximate.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

cudnnHandle_t hd_handle;
cudaStream_t hd_stream;

static uint64_t digest; /* of all the results so far */

void hd_start_dnn(void)
{
    OK(cudnnCreate(&hd_handle));
    hd_stream = hd_new_stream(0);
    OK(cudnnSetStream(hd_handle, hd_stream));
}

double *hd_new_doubles(int count)
{
    return hd_new_managed((size_t)count, sizeof(double));
}

void hd_round_operand(hd_operand *operand)
{
    hd_write_operand(operand);
    hd_read_operand(operand, operand->values);
}

hd_operand *hd_fractions(cudnnDataType_t type, int layout, int rank, const int *size, double spread)
{
    hd_operand *made = hd_new_managed(1, sizeof *made);
    *made = hd_new_operand(type, (hd_test_layout)(layout % HD_TEST_LAYOUTS), rank, size);
    free(made->values);
    made->values = hd_new_doubles(made->count);
    for (int i = 0; i < made->count; i++)
        made->values[i] = spread * hd_random();
    hd_round_operand(made);
    return made;
}

hd_operand *hd_fractions_like(const hd_operand *model, int layout)
{
    return hd_fractions(model->type, layout, model->rank, model->size, 1);
}

/* One rounding for the narrow types, which compute in wider ones, and several for the others. */
static double tolerance_of(const hd_operand *operand)
{
    switch (operand->type) {
    case CUDNN_DATA_DOUBLE: return 1e-13;
    case CUDNN_DATA_FLOAT: return 3e-6;
    case CUDNN_DATA_HALF: return 0x1p-10;
    default: return 0x1p-7;
    }
}

/* Returns the values that it had. */
static double *take_results(hd_operand *operand, const char *what)
{
    double *const before = operand->values;
    OK(cudaDeviceSynchronize());
    operand->values = hd_new_doubles(operand->count);
    hd_read_operand(operand, operand->values);
    hd_check_operand(operand, what);
    for (int i = 0; i < operand->count; i++) {
        uint64_t bits;
        memcpy(&bits, operand->values + i, sizeof bits);
        digest = (digest ^ digest >> 29 ^ bits) * 1000003;
    }
    return before;
}

void hd_check_near(hd_operand *operand, double alpha, const double *results, const char *what)
{
    double *const wanted = take_results(operand, what), most = 0;
    for (int i = 0; i < operand->count; i++) {
        wanted[i] += alpha * results[i];
        most = fmax(most, fabs(wanted[i]));
    }
    for (int i = 0; i < operand->count; i++)
        if (!(fabs(operand->values[i] - wanted[i]) <= tolerance_of(operand) * most))
            ck_abort_msg("%s, in type %d: element %d is %.15g, not %.15g", what, operand->type, i,
                         operand->values[i], wanted[i]);
}

double hd_weighted_sum(const hd_operand *weights, const double *results)
{
    long double sum = 0;
    for (int i = 0; i < weights->count; i++)
        sum += (long double)weights->values[i] * results[i];
    return (double)sum;
}

void hd_check_gradient(hd_operand *gradient, double alpha, hd_operand *argument, hd_loss *loss,
                       const void *layer, const char *what)
{
    const double step = 1e-6, *const before = take_results(gradient, what);
    double *const centre = argument->values, *const above = hd_new_doubles(argument->count),
                  *const below = hd_new_doubles(argument->count);
    for (int trial = 0; trial < 2; trial++) {
        double got = 0, squares = 0;
        for (int i = 0; i < argument->count; i++) {
            const double direction = hd_random() < 0 ? -1 : 1;
            above[i] = centre[i] + step * direction;
            below[i] = centre[i] - step * direction;
            got += direction * (gradient->values[i] - before[i]);
            squares += gradient->values[i] * gradient->values[i];
        }
        argument->values = above;
        const double higher = loss(layer);
        argument->values = below;
        const double wanted = alpha * (higher - loss(layer)) / (2 * step);
        argument->values = centre;
        /* Rounding errors of both signs add up as the gradient's length does. */
        if (!(fabs(got - wanted) <= 3 * fmax(tolerance_of(gradient), 1e-7) * sqrt(squares)))
            ck_abort_msg("%s, in type %d: a derivative is %.12g, not %.12g", what, gradient->type,
                         got, wanted);
    }
}

void hd_check_any_workers(void (*test)(int), int row)
{
    uint64_t *const digests =
        mmap(NULL, 2 * sizeof *digests, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(digests != MAP_FAILED);
    for (int i = 0; i < 2; i++) {
        const pid_t child = fork();
        ck_assert_int_ge(child, 0);
        if (!child) {
            OK(setenv("HEDDLE_THREADS", i ? "3" : "1", 1));
            hd_start_dnn();
            test(row);
            digests[i] = digest;
            _exit(0);
        }
        int status;
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        ck_assert_int_eq(status, 0);
    }
    ck_assert_uint_ne(digests[0], 0);
    ck_assert_uint_eq(digests[0], digests[1]);
}
