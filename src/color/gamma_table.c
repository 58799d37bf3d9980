#include "color/gamma_table.h"

#include <glib.h>
#include <math.h>

void gamma_table_init_default(GammaTable *table)
{
    for (int i = 0; i < GAMMA_TABLE_SIZE; i++)
        table->drive[i] = (float)pow(i / (GAMMA_TABLE_SIZE - 1.0), 1 / 2.2);
}

double gamma_table_get_drive(const GammaTable *table, double luminance)
{
    double position = CLAMP(luminance, 0, 1) * (GAMMA_TABLE_SIZE - 1);
    int below = MIN((int)position, GAMMA_TABLE_SIZE - 2);
    return table->drive[below] +
           (position - below) * (table->drive[below + 1] - table->drive[below]);
}

double gamma_table_get_luminance(const GammaTable *table, double drive)
{
    int low = 0;
    int high = GAMMA_TABLE_SIZE - 1;
    if (drive <= table->drive[low] || drive >= table->drive[high])
        return drive > table->drive[low];
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (table->drive[middle] <= drive)
            low = middle;
        else
            high = middle;
    }
    double fraction = (drive - table->drive[low]) / (table->drive[high] - table->drive[low]);
    return (low + fraction) / (GAMMA_TABLE_SIZE - 1);
}

/* Returns whether the bit was clear. */
static bool set_bit(uint8_t *bits, long index)
{
    uint8_t mask = (uint8_t)(1U << index % 8);
    bool was_clear = !(bits[index / 8] & mask);
    bits[index / 8] |= mask;
    return was_clear;
}

int gamma_table_count_codes(const GammaTable *table, int bits, const uint16_t *luminances,
                            size_t count, int *luminance_count)
{
    uint8_t seen_luminances[(UINT16_MAX + 1) / 8] = {};
    uint8_t seen_codes[(UINT16_MAX + 1) / 8] = {};
    int code_count = 0;
    *luminance_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (set_bit(seen_luminances, luminances[i])) {
            double drive = gamma_table_get_drive(table, luminances[i] / (double)UINT16_MAX);
            code_count += set_bit(seen_codes, lround(CLAMP(drive, 0, 1) * ((1 << bits) - 1)));
            ++*luminance_count;
        }
    }
    return code_count;
}
