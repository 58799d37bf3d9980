/* The Gaussian of the Gabor and log-Gabor fits. It is inline, because a call of libm's vector
 * function would spill the caller's accumulators. */
#pragma once

#include "linalg/simd.h"

/* Replaces each squared distance d² by exp(-d²/2), with a relative error under 2e-6. The result is
 * at least exp(-20), so that products of a few are not subnormal, which is slow. */
ALWAYS_INLINE void f32x8_apply_gaussian(f32x8 *values)
{
    /* Adding this rounds to an integer, which is left in the low bits of the mantissa. */
    constexpr float ROUNDING_OFFSET = 0x1.8p23F;
    constexpr int MANTISSA_BITS = 23;
    const f32x8 limit = (f32x8){} + 40;
    f32x8 exponent = f32x8_select(*values < limit, *values, limit) * (float)(-0.5 / G_LN2);
    f32x8 rounded = exponent + ROUNDING_OFFSET;
    f32x8 x = exponent - (rounded - ROUNDING_OFFSET);
    /* 2^x, interpolated at the Chebyshev nodes of -0.5 to 0.5. */
    f32x8 power =
        ((((0.00133908634F * x + 0.00967603192F) * x + 0.0555035711F) * x + 0.240221075F) * x +
         0.693147188F) *
            x +
        1.00000008F;
    typedef uint32_t u32x8 __attribute__((vector_size(sizeof(f32x8))));
    *values = (f32x8)((u32x8)power + ((u32x8)rounded << MANTISSA_BITS));
}
