/* The loops of tiles.c, which includes this for each REAL type. */

/* A few channels of one tap, whose weights stay in registers. */
HD_INLINE void NAMED(add_channels)(const hd_dnn_depthwise *terms, int64_t rows, const REAL *x,
                                   int64_t pitch, REAL *y, REAL *w, int count)
{
    const int64_t leading = terms->output.leading;
    REAL held[VECTOR];
#define EACH(statement) _Pragma("omp simd") for (int i = 0; i < count; i++) statement
    EACH(held[i] = w[i]);
    if (!terms->adds_to_weights) {
        for (int64_t row = 0; row < rows; row++, x += pitch, y += leading)
            EACH(y[i] += held[i] * x[i]);
        return;
    }
    for (int64_t row = 0; row < rows; row++, x += pitch, y += leading)
        EACH(held[i] += x[i] * y[i]);
    EACH(w[i] = held[i]);
#undef EACH
}

HD_FOR_EACH_LEVEL
static void NAMED(add_rows)(const void *context, hd_dnn_tile piece, hd_gemm_block input)
{
    const hd_dnn_depthwise *terms = context;
    const int64_t channels = terms->window->tensor.size[1];
    REAL *y = (REAL *)terms->output.first + (piece.row - terms->tile.row) * terms->output.leading;
    for (int64_t column = 0, channel = piece.column % channels, count; column < piece.columns;
         column += count) {
        const REAL *x = (const REAL *)input.first + column;
        REAL *w = (REAL *)terms->weights + piece.column + column;
        count = HD_MIN(HD_MIN(channels - channel, piece.columns - column), VECTOR);
        if (count == VECTOR)
            NAMED(add_channels)(terms, piece.rows, x, input.leading, y + channel, w, VECTOR);
        else
            NAMED(add_channels)(terms, piece.rows, x, input.leading, y + channel, w, (int)count);
        channel = channel + count == channels ? 0 : channel + count;
    }
}

/* The piece is a whole tile. */
HD_FOR_EACH_LEVEL
static void NAMED(add_columns)(const void *context, hd_dnn_tile piece, hd_gemm_block input)
{
    const hd_dnn_depthwise *terms = context;
    const int64_t taps = hd_dnn_taps(terms->window);
    for (int64_t column = 0; column < piece.columns; column++) {
        const REAL *x = (const REAL *)input.first + column * input.leading;
        REAL *y = (REAL *)terms->output.first +
                  (piece.column + column) / taps * terms->output.leading,
             *w = (REAL *)terms->weights + piece.column + column, sum = 0;
        const REAL weight = *w;
        if (terms->adds_to_weights) {
#pragma omp simd reduction(+ : sum)
            for (int64_t i = 0; i < piece.rows; i++)
                sum += x[i] * y[i];
            *w += sum;
        } else {
#pragma omp simd
            for (int64_t i = 0; i < piece.rows; i++)
                y[i] += weight * x[i];
        }
    }
}

HD_FOR_EACH_LEVEL
static void NAMED(fuse)(const hd_dnn_fusion *fusion, hd_dnn_tile tile, hd_gemm_block sums,
                        double alpha, hd_gemm_block z, const double *bias)
{
    const int64_t lines = sums.transposed ? tile.rows : tile.columns,
                  count = sums.transposed ? tile.columns : tile.rows;
    const REAL factor = (REAL)alpha, z_factor = (REAL)fusion->z_factor;
    for (int64_t line = 0; line < lines; line++) {
        REAL *y = (REAL *)sums.first + line * sums.leading;
#define EACH(value) _Pragma("omp simd") for (int64_t i = 0; i < count; i++) y[i] = (value)
        if (sums.transposed)
            EACH(factor * y[i] + (REAL)bias[i]);
        else
            EACH(factor * y[i] + (REAL)bias[line]);
        if (z.first)
            EACH(y[i] + z_factor * ((const REAL *)z.first)[line * z.leading + i]);
        if (fusion->rectifies && fusion->keeps_nan)
            EACH(y[i] < 0 ? 0 : y[i]);
        else if (fusion->rectifies)
            EACH(y[i] > 0 ? y[i] : 0);
    }
}

#undef EACH
#undef REAL
#undef NAMED
