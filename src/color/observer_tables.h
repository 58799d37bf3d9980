/* The standard observers' spectral sensitivities, in energy units. The values are those that the
 * Colour & Vision Research Laboratory (cvrl.org) tabulates, as distributed in colour-science. */
#pragma once

enum { OBSERVER_FIRST_NM = 380, OBSERVER_STEP_NM = 5, OBSERVER_ROW_COUNT = 81 };

typedef double ObserverTable[OBSERVER_ROW_COUNT][3];

/* L, M and S for 2 degrees, with peaks of 1: Stockman and Sharpe (2000), adopted as CIE 170-1. */
extern const ObserverTable CONE_FUNDAMENTALS;

/* The CIE 1931 2-degree color-matching functions, which colorimeters implement. */
extern const ObserverTable CIE_1931_OBSERVER;

/* Luminance as a sum of the L and M fundamentals (the CIE 2015 2-degree function). */
static constexpr double LUMINANCE_WEIGHT_L = 0.6899027;
static constexpr double LUMINANCE_WEIGHT_M = 0.3483219;
