#include "protocol/variables.h"

#include "base/random.h"
#include "base/random_streams.h"

#include <math.h>
#include <string.h>

/* A longer range of integers is too slow to list for each trial. */
enum { MAX_LISTED_INTEGERS = 10000 };

/* One variable that is being evaluated. *error keeps the first failure. */
typedef struct {
    const Variable *variable;
    GString *text;
    VariableDraw draw;
    Random random;
    GError **error;
} Evaluation;

void variables_clear(VariableList *list)
{
    for (int i = 0; i < list->count; i++) {
        g_free(list->variables[i].values.entries);
        g_free(list->variables[i].excluded.entries);
        g_free(list->variables[i].replacements);
        g_string_free(list->texts[i], true);
    }
    g_free(list->variables);
    g_free(list->texts);
}

const Variable *variables_find(const VariableList *list, const char *name)
{
    for (int i = 0; i < list->count; i++)
        if (g_str_equal(list->variables[i].field->name, name))
            return &list->variables[i];
    return NULL;
}

G_GNUC_PRINTF(2, 3) static void reject(const Evaluation *self, const char *format, ...)
{
    if (*self->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail(self->error, "%s: the variable '%s': %s", self->variable->location,
         self->variable->field->name, cause);
}

static int evaluate_integer(const Evaluation *self, const NumberSetting *setting)
{
    double number = number_setting_evaluate(setting, self->error).amount;
    if (fabs(number - round(number)) > 1e-9)
        reject(self, "%s is %g, but must be a whole number", setting->rule->name, number);
    return (int)lround(number);
}

static void assign_entry(const Evaluation *self, size_t index)
{
    const Variable *variable = self->variable;
    field_set_text(variable->field, NULL);
    field_set_text(variable->field, text_setting_evaluate(&variable->values.entries[index], true,
                                                          self->text, self->error));
}

static void assign_text(const Evaluation *self, const char *text)
{
    field_set_text(self->variable->field, g_string_assign(self->text, text)->str);
}

static size_t draw_index(Evaluation *self, size_t count)
{
    if (!self->variable->is_without_replacement)
        return random_below(&self->random, count);
    size_t slot_index = (size_t)self->draw.slot_index;
    uint64_t seed = random_derive_seed(self->draw.session_seed, STREAM_VARIABLES, 0);
    g_autofree int *cycle = random_permutation(
        random_stream(seed, self->variable->field->name, slot_index / count), (int)count);
    return (size_t)cycle[slot_index % count];
}

/* Returns false if none is left. A list of several words excludes each of them. */
static bool remove_excluded(const Evaluation *self, GPtrArray *candidates)
{
    for (int splits = 0; splits < 2; splits++) {
        g_autoptr(GPtrArray) excluded =
            value_list_evaluate(&self->variable->excluded, splits, self->error);
        for (unsigned i = candidates->len; i-- > 0;)
            if (g_ptr_array_find_with_equal_func(excluded, candidates->pdata[i], g_str_equal, NULL))
                g_ptr_array_remove_index(candidates, i);
    }
    if (candidates->len == 0)
        reject(self, "no value is left to draw");
    return candidates->len > 0;
}

static void draw_candidate(Evaluation *self, GPtrArray *candidates)
{
    if (remove_excluded(self, candidates))
        assign_text(self, candidates->pdata[draw_index(self, candidates->len)]);
}

static void draw_choice(Evaluation *self)
{
    const Variable *variable = self->variable;
    if (variable->excluded.entry_count == 0) {
        assign_entry(self, draw_index(self, (size_t)variable->values.entry_count));
        return;
    }
    g_autoptr(GPtrArray) candidates = value_list_evaluate(&variable->values, false, self->error);
    draw_candidate(self, candidates);
}

static void draw_integer(Evaluation *self)
{
    const Variable *variable = self->variable;
    int min = evaluate_integer(self, &variable->parameters[0]);
    int max = evaluate_integer(self, &variable->parameters[1]);
    if (min > max)
        reject(self, "its minimum is %d, above its maximum of %d", min, max);
    else if (max - min >= MAX_LISTED_INTEGERS &&
             (variable->excluded.entry_count || variable->is_without_replacement))
        reject(self, "'exclude' and 'replacement' take a range of at most %d integers",
               MAX_LISTED_INTEGERS);
    if (*self->error)
        return;
    if (variable->excluded.entry_count == 0) {
        int drawn = min + (int)draw_index(self, (size_t)(max - min) + 1);
        int end = self->draw.mode == DRAW_MINIMUM ? min : max;
        field_set_number(variable->field, self->draw.mode == DRAW_AT_RANDOM ? drawn : end);
        return;
    }
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    for (int value = min; value <= max; value++)
        g_ptr_array_add(candidates, g_strdup_printf("%d", value));
    draw_candidate(self, candidates);
}

static void draw_real(Evaluation *self)
{
    const Variable *variable = self->variable;
    double first = number_setting_evaluate(&variable->parameters[0], self->error).amount;
    double second = number_setting_evaluate(&variable->parameters[1], self->error).amount;
    double value = self->draw.mode == DRAW_MINIMUM ? first : second;
    if (variable->kind == VARIABLE_NORMAL)
        value = first + second * random_normal(&self->random);
    else if (first > second)
        reject(self, "its minimum is %g, above its maximum of %g", first, second);
    else if (self->draw.mode == DRAW_AT_RANDOM)
        value = first + (second - first) * random_uniform(&self->random);
    field_set_number(variable->field, value);
}

/* Once the candidates are used up they are shuffled again, and none comes twice in a row. */
static GPtrArray *sample_elements(Evaluation *self, GPtrArray *candidates, unsigned count)
{
    GPtrArray *elements = g_ptr_array_new_full(count + 1, g_free);
    for (unsigned i = 0; i < count; i++) {
        unsigned index = i % candidates->len;
        bool skips_last = index == 0 && i > 0 && candidates->len > 1;
        size_t chosen = index + random_below(&self->random, candidates->len - index - skips_last);
        char *element = candidates->pdata[chosen];
        candidates->pdata[chosen] = candidates->pdata[index];
        candidates->pdata[index] = element;
        g_ptr_array_add(elements, g_strdup(element));
    }
    return elements;
}

static bool check_index(const Evaluation *self, int index, unsigned count)
{
    if ((unsigned)index >= count)
        reject(self, "the index is %d, but the list has %u elements, numbered from 0", index,
               count);
    return !*self->error;
}

static void apply_replacement(const Evaluation *self, const Replacement *replacement,
                              GPtrArray *elements)
{
    const char *value = text_setting_evaluate(&replacement->value, true, self->text, self->error);
    if (!*value)
        return;
    int index = evaluate_integer(self, &replacement->index);
    if (strchr(value, ' '))
        reject(self, "'%s' has a space, which separates the elements of a list", value);
    if (!check_index(self, index, elements->len))
        return;
    g_free(elements->pdata[index]);
    elements->pdata[index] = g_strdup(value);
}

static void draw_sample(Evaluation *self)
{
    const Variable *variable = self->variable;
    g_autoptr(GPtrArray) candidates = value_list_evaluate(&variable->values, true, self->error);
    unsigned count = (unsigned)evaluate_integer(self, &variable->parameters[0]);
    if (!remove_excluded(self, candidates) || *self->error)
        return;
    g_autoptr(GPtrArray) elements =
        sample_elements(self, candidates, count ? count : candidates->len);
    for (int i = 0; i < variable->replacement_count; i++)
        apply_replacement(self, &variable->replacements[i], elements);
    g_ptr_array_add(elements, NULL);
    g_autofree char *text = g_strjoinv(" ", (char **)elements->pdata);
    assign_text(self, text);
}

static void compute_variable(const Evaluation *self)
{
    const Variable *variable = self->variable;
    if (variable->kind == VARIABLE_COMPUTED) {
        assign_entry(self, 0);
        return;
    }
    int index = evaluate_integer(self, &variable->parameters[0]);
    if (variable->values.entry_count > 1) {
        if (check_index(self, index, (unsigned)variable->values.entry_count))
            assign_entry(self, (size_t)index);
        return;
    }
    g_autoptr(GPtrArray) elements = value_list_evaluate(&variable->values, true, self->error);
    if (check_index(self, index, elements->len))
        assign_text(self, elements->pdata[index]);
}

static void evaluate_variable(Evaluation *self)
{
    switch (self->variable->kind) {
    case VARIABLE_UNIFORM:
    case VARIABLE_NORMAL:
        draw_real(self);
        break;
    case VARIABLE_INTEGER:
        draw_integer(self);
        break;
    case VARIABLE_CHOICE:
        draw_choice(self);
        break;
    case VARIABLE_SAMPLE:
        draw_sample(self);
        break;
    case VARIABLE_SELECT:
    case VARIABLE_COMPUTED:
        compute_variable(self);
        break;
    }
}

bool variables_draw(const VariableList *list, VariableDraw draw, GError **error)
{
    GError *failure = NULL;
    uint64_t seed = list->count ? random_derive_seed(draw.seed, STREAM_VARIABLES, 0) : 0;
    for (int i = 0; i < list->count; i++)
        field_set_text(list->variables[i].field, NULL);
    for (int i = 0; i < list->count; i++) {
        const Variable *variable = &list->variables[i];
        const char *pinned = json_get_string(draw.pinned, variable->field->name);
        if (pinned)
            field_set_text(variable->field, pinned);
        else if (!variable->field->depends_on_level && !failure)
            evaluate_variable(&(Evaluation){.variable = variable,
                                            .text = list->texts[i],
                                            .draw = draw,
                                            .random = random_stream(seed, variable->field->name, 0),
                                            .error = &failure});
    }
    return error_propagate(error, failure);
}

bool variables_update(const VariableList *list, bool has_level, GError **error)
{
    GError *failure = NULL;
    for (int i = 0; i < list->count && !failure; i++) {
        const Variable *variable = &list->variables[i];
        if (variable_is_computed(variable) && (has_level || !variable->field->depends_on_level))
            compute_variable(
                &(Evaluation){.variable = variable, .text = list->texts[i], .error = &failure});
    }
    return error_propagate(error, failure);
}
