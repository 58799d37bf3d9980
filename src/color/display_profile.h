/* What a calibration says about a display: how to linearize it, and the light of its guns. */
#pragma once

#include "color/colorimetry.h"
#include "color/gamma_table.h"

typedef struct {
    GammaTable gray;            /* for equal drive on the three guns */
    bool has_gun_tables;        /* the guns were measured; otherwise each of `guns` is `gray` */
    GammaTable guns[GUN_COUNT]; /* from a gun's fraction to its drive level */
    Colorimetry colorimetry;
} DisplayProfile;

/* For a gray calibration. With NULL, for an uncalibrated display, the table is the default. */
void display_profile_init_gray(DisplayProfile *profile, const GammaTable *table);
