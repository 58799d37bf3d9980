/* The sections of a calibration's report that only a color calibration has. */
#pragma once

#include "calibration/calibration.h"
#include "plot/html.h"

void color_report_add_guns(HtmlDocument *document, const ColorCalibration *color);
void color_report_add_verification(HtmlDocument *document, const Verification *verification);
