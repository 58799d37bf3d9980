#include "color/display_profile.h"

void display_profile_init_gray(DisplayProfile *profile, const GammaTable *table)
{
    if (table)
        profile->gray = *table;
    else
        gamma_table_init_default(&profile->gray);
    profile->has_gun_tables = false;
    for (int gun = 0; gun < GUN_COUNT; gun++)
        profile->guns[gun] = profile->gray;
    profile->colorimetry = colorimetry_create_assumed();
}
