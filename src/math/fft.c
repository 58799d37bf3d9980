#include "math/fft.h"

#include <kiss_fftnd.h>

struct FftPlan {
    int size;
    kiss_fftnd_cfg forward, inverse;
};

FftPlan *fft_plan_new(int size)
{
    int sizes[] = {size, size};
    FftPlan *plan = g_new(FftPlan, 1);
    *plan = (FftPlan){.size = size,
                      .forward = kiss_fftnd_alloc(sizes, 2, 0, NULL, NULL),
                      .inverse = kiss_fftnd_alloc(sizes, 2, 1, NULL, NULL)};
    return plan;
}

void fft_plan_free(FftPlan *plan)
{
    kiss_fft_free(plan->forward);
    kiss_fft_free(plan->inverse);
    g_free(plan);
}

int fft_get_fast_size(int size)
{
    return kiss_fft_next_fast_size(size);
}

void fft_forward(FftPlan *plan, float complex *values)
{
    kiss_fftnd(plan->forward, (kiss_fft_cpx *)values, (kiss_fft_cpx *)values);
}

void fft_inverse(FftPlan *plan, float complex *values)
{
    kiss_fftnd(plan->inverse, (kiss_fft_cpx *)values, (kiss_fft_cpx *)values);
    int area = plan->size * plan->size;
    for (int i = 0; i < area; i++)
        values[i] /= (float)area;
}
