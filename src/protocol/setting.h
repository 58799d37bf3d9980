/* Typed settings of a protocol: each is a constant, or a template that is evaluated for each trial.
 * Compiling reports errors to the node's document. Evaluating reports them to the caller, with the
 * setting's location; if *error is already set it is kept, so a run of calls needs one check. */
#pragma once

#include "formats/config.h"
#include "protocol/template.h"

enum { PROTOCOL_MAX_EXPRESSIONS = 2000 };

/* Owns what compiled settings refer to. */
typedef struct {
    FieldTable *fields;
    GHashTable *templates; /* by their text */
    GStringChunk *strings;
    bool has_fields;      /* false for a protocol of study format 1, where `$` is only text */
    int expression_count; /* of `${`, in the distinct templates */
    int level_use_count;  /* of the settings so far that depend on the level */
} SettingCompiler;

typedef struct {
    const char *location;     /* "file:line:column"; NULL if the file omits the setting */
    const Template *template; /* NULL for a constant */
} SettingSource;

static inline bool setting_depends_on_level(SettingSource source)
{
    return source.template && template_depends_on_level(source.template);
}

/* Takes over `cause`, and prefixes it with the setting's location. */
void setting_keep_first_error(SettingSource source, GError *cause, GError **error);

typedef enum { QUANTITY_NUMBER, QUANTITY_LENGTH, QUANTITY_DURATION } QuantityKind;

typedef struct {
    double amount;
    LengthUnit length_unit; /* QUANTITY_LENGTH */
    bool in_frames;         /* QUANTITY_DURATION; otherwise milliseconds */
} Quantity;

/* The values that a setting accepts. */
typedef struct {
    const char *name;
    double min, max;
    QuantityKind kind;
    bool excludes_min;
    bool is_rate;      /* a length in each second, whose unit may end in "/s" */
    bool is_frequency; /* a number that may end in "Hz" */
} QuantityRule;

bool quantity_check_limits(Quantity quantity, const QuantityRule *rule, GError **error);

typedef struct {
    SettingSource source;
    const QuantityRule *rule;
    bool is_scaled; /* the template is a number, and `value` is the unit that follows it */
    Quantity value;
} NumberSetting;

/* `rule` must outlive the setting. The default is in pixels or milliseconds. */
NumberSetting number_setting_compile(SettingCompiler *compiler, ConfigNode node,
                                     const QuantityRule *rule, double default_amount);

/* After an error the amount is 1. */
Quantity number_setting_evaluate(const NumberSetting *setting, GError **error);

/* Without the rule's limits; the amount is NAN if there is no value. */
Quantity number_setting_evaluate_unchecked(const NumberSetting *setting);

typedef struct {
    SettingSource source;
    const char *value; /* of a constant; NULL if the file omits the setting */
} TextSetting;

TextSetting text_setting_compile(SettingCompiler *compiler, ConfigNode node);

/* The constant, or else `buffer`'s contents; "" after an error. */
const char *text_setting_evaluate(const TextSetting *setting, bool allows_empty, GString *buffer,
                                  GError **error);

/* One of a list of words, in any letter case; or a truth value, as 0 or 1. */
typedef struct {
    SettingSource source;
    const char *const *words; /* ended by NULL; itself NULL for a truth value */
    int value;
} ChoiceSetting;

/* `words` must outlive the setting. */
ChoiceSetting choice_setting_compile(SettingCompiler *compiler, ConfigNode node,
                                     const char *const *words, int default_index);

/* The word's index, or the default for an empty field. */
int choice_setting_evaluate(const ChoiceSetting *setting, GError **error);
