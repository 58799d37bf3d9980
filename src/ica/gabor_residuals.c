/* Let v be the Gabor at unit amplitude, and d its derivative by the phase. Each column of the
 * Jacobian is v or d times a polynomial in x and y. So the Gram matrix follows from the moments of
 * the products of v, d and the residual r, which takes a third of the arithmetic and never stores
 * the Jacobian. SIMD lanes are adjacent columns of the patch, so x is constant in the inner loops.
 */
#include "ica/gabor_residuals.h"

#include "ica/gaussian.h"
#include "linalg/simd_math.h"

enum { MAX_SIZE = GABOR_MAX_PATCH_SIZE, MAX_DEGREE = 4 };

typedef enum { FACTOR_V, FACTOR_D, FACTOR_R, FACTOR_COUNT } Factor;
enum { PRODUCT_VV, PRODUCT_DV, PRODUCT_DD, PRODUCT_RV, PRODUCT_RD, PRODUCT_RR, PRODUCT_COUNT };

static const int PRODUCT_OF_FACTORS[FACTOR_COUNT][FACTOR_COUNT] = {
    {PRODUCT_VV, PRODUCT_DV, PRODUCT_RV},
    {PRODUCT_DV, PRODUCT_DD, PRODUCT_RD},
    {PRODUCT_RV, PRODUCT_RD, PRODUCT_RR},
};

/* The highest total degree in x and y that the Gram matrix needs. */
static const int PRODUCT_DEGREES[PRODUCT_COUNT] = {4, 3, 2, 2, 1, 0};

/* The sum over pixels of a product times x^i y^j, as [product][i][j], for each lane. */
typedef f32x8 Moments[PRODUCT_COUNT][MAX_DEGREE + 1][MAX_DEGREE + 1];

/* The envelope's inverse covariance matrix. */
typedef struct {
    double xx, xy, yy;
} PrecisionMatrix;

/* What depends on only one coordinate of a pixel. */
typedef struct {
    float offset_powers[MAX_DEGREE + 1][MAX_SIZE]; /* of the distance from the center */
    float cosines[MAX_SIZE], sines[MAX_SIZE];      /* of the carrier; 0 in the padding */
} AxisTables;

typedef struct {
    AxisTables x, y;
    float xx, xy, yy, amplitude;
} GaborTables;

static PrecisionMatrix compute_precision_matrix(const double *v, double max_sigma)
{
    double min_precision = 1 / (max_sigma * max_sigma);
    return (PrecisionMatrix){
        .xx = v[FIT_ENVELOPE_XX] * v[FIT_ENVELOPE_XX] + min_precision,
        .xy = v[FIT_ENVELOPE_XX] * v[FIT_ENVELOPE_XY],
        .yy = v[FIT_ENVELOPE_XY] * v[FIT_ENVELOPE_XY] + v[FIT_ENVELOPE_YY] * v[FIT_ENVELOPE_YY] +
              min_precision,
    };
}

/* `phase` is the carrier's at index 0. */
ALWAYS_INLINE void fill_axis_tables(AxisTables *tables, int size, double center, double wavenumber,
                                    double phase)
{
    for (int first = 0; first < size; first += SIMD_WIDTH) {
        f32x8 indices = (f32x8){0, 1, 2, 3, 4, 5, 6, 7} + (float)first;
        f32x8 cosines = indices * (float)wavenumber + (float)phase;
        f32x8 sines = cosines;
        f32x8_apply(cosf, &cosines);
        f32x8_apply(sinf, &sines);
        f32x8_at(tables->cosines + first) = f32x8_mask(indices < (float)size, cosines);
        f32x8_at(tables->sines + first) = f32x8_mask(indices < (float)size, sines);
        f32x8 power = (f32x8){} + 1;
        UNROLL_LOOP
        for (int degree = 0; degree <= MAX_DEGREE; degree++, power *= indices - (float)center)
            f32x8_at(tables->offset_powers[degree] + first) = power;
    }
}

/* Writes each factor's pixels in the SIMD_WIDTH columns from `first`, as [row][factor]. */
ALWAYS_INLINE void compute_factors(f32x8 (*factors)[FACTOR_COUNT], const GaborTables *tables,
                                   const GaborTarget *target, int first)
{
    f32x8 x = f32x8_at(tables->x.offset_powers[1] + first);
    f32x8 constant = tables->xx * x * x, slope = 2 * tables->xy * x;
    f32x8 cosine = f32x8_at(tables->x.cosines + first), sine = f32x8_at(tables->x.sines + first);
    float yy = tables->yy, amplitude = tables->amplitude;
    int size = target->size;
    for (int row = 0; row < size; row++) {
        float y = tables->y.offset_powers[1][row];
        float row_cosine = tables->y.cosines[row], row_sine = tables->y.sines[row];
        f32x8 envelope = constant + y * (slope + yy * y);
        f32x8_apply_gaussian(&envelope);
        f32x8 v = envelope * (cosine * row_cosine - sine * row_sine);
        factors[row][FACTOR_V] = v;
        factors[row][FACTOR_D] = envelope * (-sine * row_cosine - cosine * row_sine);
        factors[row][FACTOR_R] = amplitude * v - f32x8_at(target->values[row] + first);
    }
}

/* Adds the moments of the product of two factors in the SIMD_WIDTH columns from `first`. */
ALWAYS_INLINE void accumulate_moments(Moments moments, f32x8 (*factors)[FACTOR_COUNT], Factor left,
                                      Factor right, const GaborTables *tables, int size, int first)
{
    int product = PRODUCT_OF_FACTORS[left][right];
    int degree = PRODUCT_DEGREES[product];
    f32x8 sums[MAX_DEGREE + 1] = {};
    for (int row = 0; row < size; row++) {
        f32x8 value = factors[row][left] * factors[row][right];
        sums[0] += value;
        UNROLL_LOOP
        for (int j = 1; j <= degree; j++)
            sums[j] += value * tables->y.offset_powers[j][row];
    }
    UNROLL_LOOP
    for (int i = 0; i <= degree; i++) {
        UNROLL_LOOP
        for (int j = 0; i + j <= degree; j++) {
            f32x8 term = sums[j] * f32x8_at(tables->x.offset_powers[i] + first);
            if (first > 0)
                term += moments[product][i][j];
            moments[product][i][j] = term;
        }
    }
}

/* The monomials that the columns of [J r] are made of: a factor times x^i y^j. */
enum { V, V_X, V_Y, V_XX, V_XY, V_YY, D, D_X, D_Y, R, MONOMIAL_COUNT };
static const struct {
    Factor factor;
    int i, j;
} MONOMIALS[MONOMIAL_COUNT] = {
    [V] = {.factor = FACTOR_V},
    [V_X] = {.factor = FACTOR_V, .i = 1},
    [V_Y] = {.factor = FACTOR_V, .j = 1},
    [V_XX] = {.factor = FACTOR_V, .i = 2},
    [V_XY] = {.factor = FACTOR_V, .i = 1, .j = 1},
    [V_YY] = {.factor = FACTOR_V, .j = 2},
    [D] = {.factor = FACTOR_D},
    [D_X] = {.factor = FACTOR_D, .i = 1},
    [D_Y] = {.factor = FACTOR_D, .j = 1},
    [R] = {.factor = FACTOR_R},
};

/* Writes the inner product of each pair of monomials. */
SIMD_DISPATCH static void compute_inner_products(double products[MONOMIAL_COUNT][MONOMIAL_COUNT],
                                                 const double *v, const GaborTarget *target)
{
    int size = target->size;
    PrecisionMatrix precision = compute_precision_matrix(v, target->max_sigma);
    GaborTables tables;
    tables.xx = (float)precision.xx;
    tables.xy = (float)precision.xy;
    tables.yy = (float)precision.yy;
    tables.amplitude = (float)v[FIT_AMPLITUDE];
    fill_axis_tables(&tables.x, size, v[FIT_CENTER_X], v[FIT_WAVENUMBER_X],
                     v[FIT_PHASE] - v[FIT_WAVENUMBER_X] * target->origin_x);
    fill_axis_tables(&tables.y, size, v[FIT_CENTER_Y], v[FIT_WAVENUMBER_Y],
                     -v[FIT_WAVENUMBER_Y] * target->origin_y);

    alignas(32) Moments moments;
    alignas(32) f32x8 factors[MAX_SIZE][FACTOR_COUNT];
    g_assert(size > 0);
    for (int first = 0; first < size; first += SIMD_WIDTH) {
        compute_factors(factors, &tables, target, first);
        UNROLL_LOOP
        for (Factor left = 0; left < FACTOR_COUNT; left++) {
            UNROLL_LOOP
            for (Factor right = 0; right <= left; right++)
                accumulate_moments(moments, factors, left, right, &tables, size, first);
        }
    }
    UNROLL_LOOP
    for (int a = 0; a < MONOMIAL_COUNT; a++) {
        UNROLL_LOOP
        for (int b = 0; b <= a; b++) {
            int product = PRODUCT_OF_FACTORS[MONOMIALS[a].factor][MONOMIALS[b].factor];
            int i = MONOMIALS[a].i + MONOMIALS[b].i, j = MONOMIALS[a].j + MONOMIALS[b].j;
            products[a][b] = products[b][a] = f32x8_sum(&moments[product][i][j]);
        }
    }
}

void gabor_target_compute_gram_matrix(GramMatrix gram, const double *parameters,
                                      const void *context)
{
    const GaborTarget *target = context;
    double products[MONOMIAL_COUNT][MONOMIAL_COUNT];
    compute_inner_products(products, parameters, target);

    const double *v = parameters;
    PrecisionMatrix precision = compute_precision_matrix(v, target->max_sigma);
    double a = v[FIT_AMPLITUDE];
    double xx = -a * v[FIT_ENVELOPE_XX], xy = -a * v[FIT_ENVELOPE_XY];
    /* Each column of [J r] is a weighted sum of up to two monomials. */
    const struct {
        int monomial;
        double weight;
    } columns[FIT_PARAMETER_COUNT + 1][2] = {
        [FIT_CENTER_X] = {{V_X, a * precision.xx}, {V_Y, a * precision.xy}},
        [FIT_CENTER_Y] = {{V_X, a * precision.xy}, {V_Y, a * precision.yy}},
        [FIT_ENVELOPE_XX] = {{V_XX, xx}, {V_XY, xy}},
        [FIT_ENVELOPE_XY] = {{V_XY, xx}, {V_YY, xy}},
        [FIT_ENVELOPE_YY] = {{V_YY, -a * v[FIT_ENVELOPE_YY]}},
        [FIT_WAVENUMBER_X] = {{D_X, a}, {D, a * (v[FIT_CENTER_X] - target->origin_x)}},
        [FIT_WAVENUMBER_Y] = {{D_Y, a}, {D, a * (v[FIT_CENTER_Y] - target->origin_y)}},
        [FIT_AMPLITUDE] = {{V, 1}},
        [FIT_PHASE] = {{D, a}},
        [FIT_PARAMETER_COUNT] = {{R, 1}},
    };
    UNROLL_LOOP
    for (int i = 0; i <= FIT_PARAMETER_COUNT; i++) {
        double row[MONOMIAL_COUNT];
        for (int m = 0; m < MONOMIAL_COUNT; m++)
            row[m] = columns[i][0].weight * products[columns[i][0].monomial][m] +
                     columns[i][1].weight * products[columns[i][1].monomial][m];
        UNROLL_LOOP
        for (int j = 0; j <= i; j++)
            gram[i][j] = columns[j][0].weight * row[columns[j][0].monomial] +
                         columns[j][1].weight * row[columns[j][1].monomial];
    }
}

Gabor gabor_target_convert_parameters(const GaborTarget *target, const double *parameters)
{
    const double *v = parameters;
    /* The eigenvectors of the precision matrix are the envelope's axes. */
    PrecisionMatrix precision = compute_precision_matrix(v, target->max_sigma);
    double mean_eigenvalue = (precision.xx + precision.yy) / 2;
    double half_difference = hypot((precision.xx - precision.yy) / 2, precision.xy);
    double k_x = remainder(v[FIT_WAVENUMBER_X], 2 * M_PI);
    double k_y = remainder(v[FIT_WAVENUMBER_Y], 2 * M_PI);
    return gabor_canonicalize((Gabor){
        .amplitude = v[FIT_AMPLITUDE],
        .x = v[FIT_CENTER_X],
        .y = v[FIT_CENTER_Y],
        .sigma_w = 1 / sqrt(mean_eigenvalue + half_difference),
        .sigma_h = fmin(target->max_sigma, 1 / sqrt(mean_eigenvalue - half_difference)),
        .psi = atan2(-2 * precision.xy, precision.xx - precision.yy) / 2,
        .frequency = hypot(k_x, k_y) / (2 * M_PI),
        .theta = atan2(-k_y, k_x),
        .phase = v[FIT_PHASE] + k_x * (v[FIT_CENTER_X] - target->origin_x) +
                 k_y * (v[FIT_CENTER_Y] - target->origin_y),
    });
}
