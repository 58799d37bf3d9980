/* QUEST+ (Watson 2017), with a flat prior over a procedure's grid of psychometric functions, which
 * docs/designs.md lists. Private to this directory. */
#pragma once

#include "adaptive/procedure.h"

typedef struct Quest Quest;

Quest *quest_new(const Procedure *procedure, double chance);
void quest_free(Quest *quest);

/* Of the showable levels nearest to the grid's, the one whose answer is expected to leave the least
 * entropy. */
double quest_choose_level(Quest *quest, const GArray *showable);

/* `level` need not be on the grid. */
void quest_update(Quest *quest, double level, bool is_correct);
