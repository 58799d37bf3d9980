/* The analyses of a protocol that lists none. docs/analyses.md gives the rules. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/pooling.h"

/* A new list, whose names belong to the input. Some of its analyses may prove impossible. */
AnalysisList *default_analyses_choose(const AnalysisInput *input, Pooling pooling);
