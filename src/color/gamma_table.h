/* The lookup table that linearizes a display. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { GAMMA_TABLE_SIZE = 1024 };

/* Drive levels from 0 to 1, for evenly spaced luminances from the minimum to the maximum. The
 * shader interpolates linearly between them. */
typedef struct {
    float drive[GAMMA_TABLE_SIZE];
} GammaTable;

/* For an uncalibrated display: the inverse of a power law with gamma 2.2. */
void gamma_table_init_default(GammaTable *table);

/* `luminance` is a fraction of the range, and is clamped to [0, 1]. */
double gamma_table_get_drive(const GammaTable *table, double luminance);

/* Its inverse: 0 below the table's first drive level, and 1 above its last. */
double gamma_table_get_luminance(const GammaTable *table, double drive);

/* The number of distinct codes that a framebuffer of `bits` (at most 16) receives for
 * luminances[count], without dithering. Sets *luminance_count to the number of distinct inputs. */
int gamma_table_count_codes(const GammaTable *table, int bits, const uint16_t *luminances,
                            size_t count, int *luminance_count);
