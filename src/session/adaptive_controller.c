#include "session/adaptive_controller.h"

#include "base/random.h"
#include "base/random_streams.h"

#include <string.h>

struct AdaptiveController {
    AdaptiveConfig config;
    GTree *tracks;          /* by "procedure", or "procedure: field value, field value" */
    GArray *correct_totals; /* int: the running total before any trial, and after each */
    int block;
    GHashTable *active_tracks; /* those that must finish for the block or the session to end */
};

static int compare_names(const void *first, const void *second, [[maybe_unused]] void *context)
{
    return strcmp(first, second);
}

/* Creates the track if it is new. NULL if no procedure has that name. */
static GTreeNode *find_track(AdaptiveController *self, const char *name)
{
    const SessionSpec *spec = self->config.spec;
    GTreeNode *node = g_tree_lookup_node(self->tracks, name);
    size_t length = strcspn(name, ":");
    for (int i = 0; !node && i < spec->procedure_count; i++) {
        const Procedure *procedure = &spec->procedures[i];
        if (strlen(procedure->name) != length || strncmp(name, procedure->name, length) != 0)
            continue;
        uint64_t seed = random_derive_seed(self->config.seed, name, 0);
        node = g_tree_insert_node(self->tracks, g_strdup(name),
                                  track_new(procedure, self->config.chance, seed));
    }
    return node;
}

AdaptiveController *adaptive_controller_new(const AdaptiveConfig *config)
{
    AdaptiveController *self = g_new(AdaptiveController, 1);
    *self = (AdaptiveController){
        .config = *config,
        .active_tracks = g_hash_table_new(NULL, NULL),
        .tracks = g_tree_new_full(compare_names, NULL, g_free, (GDestroyNotify)track_free),
        .correct_totals = g_array_set_size(g_array_new(false, true, sizeof(int)), 1),
    };
    return self;
}

void adaptive_controller_free(AdaptiveController *controller)
{
    if (!controller)
        return;
    g_hash_table_unref(controller->active_tracks);
    g_tree_unref(controller->tracks);
    g_array_unref(controller->correct_totals);
    g_free(controller);
}

/* Each block of slots has every procedure once, in an unpredictable order. */
static const Procedure *choose_procedure(const AdaptiveConfig *config, int slot)
{
    int count = config->spec->procedure_count;
    Random random =
        random_stream(config->seed, STREAM_TRACK_INTERLEAVING, (uint64_t)((slot - 1) / count));
    g_autofree int *order = random_permutation(random, count);
    return &config->spec->procedures[order[(slot - 1) % count]];
}

const Track *adaptive_controller_choose_track(AdaptiveController *controller,
                                              TrialMetadata *metadata)
{
    const AdaptiveConfig *config = &controller->config;
    g_autoptr(GString) name = g_string_new(choose_procedure(config, metadata->slot)->name);
    for (int i = 0; config->spec->tracks_by[i]; i++) {
        const Field *field =
            field_table_find(config->protocol->compiler.fields, config->spec->tracks_by[i]);
        /* The target's spellings are one track. */
        bool is_target = g_str_equal(field->name, "target") && !config->spec->target_column;
        const char *value = is_target ? config->protocol->target->text : field->text;
        g_string_append_printf(name, "%s %s %s", i == 0 ? ":" : ",", field->name,
                               value ? value : "");
    }
    GTreeNode *node = find_track(controller, name->str);
    metadata->track = g_tree_node_key(node);
    return g_tree_node_value(node);
}

static bool are_tracks_finished(const AdaptiveController *self)
{
    GHashTableIter iterator;
    void *track = NULL;
    g_hash_table_iter_init(&iterator, self->active_tracks);
    while (g_hash_table_iter_next(&iterator, &track, NULL))
        if (!track_is_finished(track))
            return false;
    return true;
}

static bool has_tracks_for_each_block(const SessionSpec *spec)
{
    for (const char *const *name = spec->order.blocks_by; *name; name++)
        if (!g_strv_contains(spec->tracks_by, *name))
            return false;
    return spec->order.blocks_by[0] != NULL;
}

static Answer get_answer(const Procedure *procedure, const TrialResult *result)
{
    if (!procedure->pse_response)
        return result->correct < 0 ? ANSWER_NONE : (Answer)result->correct;
    if (!result->response)
        return ANSWER_NONE;
    return g_str_equal(result->response, procedure->pse_response) ? ANSWER_CORRECT : ANSWER_WRONG;
}

AdaptiveProgress adaptive_controller_update(AdaptiveController *controller,
                                            const TrialResult *result, int block)
{
    bool is_by_block = has_tracks_for_each_block(controller->config.spec);
    if (is_by_block && block != controller->block)
        g_hash_table_remove_all(controller->active_tracks);
    controller->block = block;
    GTreeNode *node = result->track ? find_track(controller, result->track) : NULL;
    if (node) {
        Track *track = g_tree_node_value(node);
        track_update(track, result->level, get_answer(track_get_procedure(track), result));
        g_hash_table_add(controller->active_tracks, track);
    }
    GArray *totals = controller->correct_totals;
    int total = g_array_index(totals, int, totals->len - 1) + (result->correct == 1);
    g_array_append_val(totals, total);
    if (adaptive_controller_meets_criterion(controller))
        return ADAPTIVE_END_SESSION;
    if (!node || !are_tracks_finished(controller))
        return ADAPTIVE_CONTINUE;
    return is_by_block ? ADAPTIVE_END_BLOCK : ADAPTIVE_END_SESSION;
}

bool adaptive_controller_meets_criterion(const AdaptiveController *controller)
{
    Criterion criterion = controller->config.spec->criterion;
    const int *totals = (const int *)controller->correct_totals->data;
    int last = (int)controller->correct_totals->len - 1;
    return criterion.trial_count > 0 && last >= criterion.trial_count &&
           totals[last] - totals[last - criterion.trial_count] >= criterion.correct_count;
}
