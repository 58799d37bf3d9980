/* The grid's levels are evenly spaced on their axis and are the thresholds too, so on the grid a
 * function's value depends only on the difference of two indices. That keeps the table small. A
 * Weibull function on a linear axis is the exception. */
#include "adaptive/quest.h"

#include <math.h>

enum { MAX_CACHED_LEVELS = 2 * PROCEDURE_MAX_VALUES };

typedef struct {
    double p_correct, entropy; /* of the answer */
} Likelihood;

/* One level's likelihoods: for a shape and a threshold, data[shape * stride + threshold]. */
typedef struct {
    const Likelihood *data;
    ptrdiff_t stride;
} LikelihoodView;

struct Quest {
    const Procedure *procedure;
    double chance;
    int level_count, shape_count; /* a shape is a slope and a lapse rate */
    Likelihood *grid_table; /* [shape_count][2 level_count - 1], by threshold index - level index */
    GHashTable *off_grid;   /* Likelihood [shape_count][level_count], by level */
    double *posterior;      /* [shape_count][level_count] */
};

static double compute_binary_entropy(double p)
{
    return p > 0 && p < 1 ? -p * log(p) - (1 - p) * log1p(-p) : 0;
}

/* The fraction of its rise that a function has made at `level`. */
static double compute_rise(const Procedure *procedure, double slope, double level, double threshold)
{
    if (procedure_has_normal_function(procedure)) {
        double distance =
            procedure->axis == AXIS_LOG ? log10(fmax(level, 0) / threshold) : level - threshold;
        return erfc(-distance / slope * M_SQRT1_2) / 2;
    }
    if (procedure->axis == AXIS_DB)
        return -expm1(-exp10(slope * (level - threshold) / 20));
    return level > 0 ? -expm1(-pow(level / threshold, slope)) : 0;
}

static Likelihood compute_likelihood(const Quest *self, int shape, double level, double threshold)
{
    const Procedure *procedure = self->procedure;
    double slope = procedure->slopes[shape / procedure->lapse_count];
    double lapse = procedure->lapses[shape % procedure->lapse_count];
    double floor = procedure->pse_response ? lapse : self->chance;
    double p = floor + (1 - floor - lapse) * compute_rise(procedure, slope, level, threshold);
    /* Never certain, so that no answer can rule out every function. */
    double p_correct = CLAMP(p, 1e-12, 1 - 1e-12);
    return (Likelihood){.p_correct = p_correct, .entropy = compute_binary_entropy(p_correct)};
}

Quest *quest_new(const Procedure *procedure, double chance)
{
    int level_count = procedure->count;
    int shape_count = procedure->slope_count * procedure->lapse_count;
    int function_count = shape_count * level_count;
    Quest *self = g_new(Quest, 1);
    *self = (Quest){
        .procedure = procedure,
        .chance = isnan(procedure->chance) ? chance : procedure->chance,
        .level_count = level_count,
        .shape_count = shape_count,
        .grid_table = g_new(Likelihood, 2 * (size_t)function_count),
        .off_grid = g_hash_table_new_full(g_double_hash, g_double_equal, g_free, g_free),
        .posterior = g_new(double, function_count),
    };
    const double *grid = procedure->values;
    Likelihood *likelihood = self->grid_table;
    for (int shape = 0; shape < shape_count; shape++)
        for (int difference = 1 - level_count; difference < level_count; difference++)
            *likelihood++ = compute_likelihood(self, shape, grid[MAX(-difference, 0)],
                                               grid[MAX(difference, 0)]);
    for (int i = 0; i < function_count; i++)
        self->posterior[i] = 1.0 / function_count;
    return self;
}

void quest_free(Quest *quest)
{
    if (!quest)
        return;
    g_hash_table_unref(quest->off_grid);
    g_free(quest->grid_table);
    g_free(quest->posterior);
    g_free(quest);
}

/* The level's index for `grid_table`, or -1 if that does not apply. */
static int find_grid_index(const Procedure *procedure, double level)
{
    if (procedure->axis == AXIS_LINEAR && !procedure->pse_response)
        return -1;
    /* The log has six digits of a level. */
    for (int i = 0; i < procedure->count; i++)
        if (fabs(level - procedure->values[i]) <= 1e-5 * fabs(level))
            return i;
    return -1;
}

/* Valid until the next call. */
static LikelihoodView get_likelihoods(Quest *self, double level)
{
    const double *grid = self->procedure->values;
    int index = find_grid_index(self->procedure, level);
    if (index >= 0)
        return (LikelihoodView){.data = self->grid_table + (self->level_count - 1 - index),
                                .stride = 2 * self->level_count - 1};
    Likelihood *table = g_hash_table_lookup(self->off_grid, &level);
    if (!table) {
        if (g_hash_table_size(self->off_grid) == MAX_CACHED_LEVELS)
            g_hash_table_remove_all(self->off_grid);
        int function_count = self->shape_count * self->level_count;
        table = g_new(Likelihood, function_count);
        for (int i = 0; i < function_count; i++)
            table[i] =
                compute_likelihood(self, i / self->level_count, level, grid[i % self->level_count]);
        g_hash_table_insert(self->off_grid, g_memdup2(&level, sizeof level), table);
    }
    return (LikelihoodView){.data = table, .stride = self->level_count};
}

/* The mutual information of the answer and the function, by which the entropy is expected to fall.
 */
static double compute_information(Quest *self, double level)
{
    LikelihoodView view = get_likelihoods(self, level);
    double p_correct = 0;
    double conditional_entropy = 0;
    const double *weight = self->posterior;
    for (int shape = 0; shape < self->shape_count; shape++) {
        const Likelihood *row = view.data + shape * view.stride;
        for (int threshold = 0; threshold < self->level_count; threshold++, weight++) {
            p_correct += *weight * row[threshold].p_correct;
            conditional_entropy += *weight * row[threshold].entropy;
        }
    }
    return compute_binary_entropy(p_correct) - conditional_entropy;
}

double quest_choose_level(Quest *quest, const GArray *showable)
{
    const Procedure *procedure = quest->procedure;
    double best_level = NAN;
    double previous_level = NAN;
    double max_information = -INFINITY;
    for (int i = 0; i < quest->level_count; i++) {
        double level = procedure_round_level(procedure, showable, procedure->values[i]);
        if (level == previous_level)
            continue;
        previous_level = level;
        double information = compute_information(quest, level);
        if (information > max_information) {
            max_information = information;
            best_level = level;
        }
    }
    return best_level;
}

void quest_update(Quest *quest, double level, bool is_correct)
{
    LikelihoodView view = get_likelihoods(quest, level);
    int function_count = quest->shape_count * quest->level_count;
    double total = 0;
    for (int i = 0; i < function_count; i++) {
        double p =
            view.data[i / quest->level_count * view.stride + i % quest->level_count].p_correct;
        quest->posterior[i] *= is_correct ? p : 1 - p;
        total += quest->posterior[i];
    }
    for (int i = 0; i < function_count; i++)
        quest->posterior[i] /= total;
}
