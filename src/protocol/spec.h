/* A protocol as it is compiled from its file (docs/protocols.md) into typed settings.
 * protocol/resolver.h evaluates them for one trial. All text belongs to the Protocol. A `location`
 * is the "file:line:column" of a part, for messages. */
#pragma once

#include "adaptive/procedure.h"
#include "protocol/conditions.h"
#include "protocol/design.h"
#include "protocol/item_spec.h"
#include "protocol/response_settings.h"
#include "protocol/setting.h"
#include "protocol/simulation_settings.h"
#include "protocol/variables.h"
#include "trial/trial.h"

enum {
    PROTOCOL_MAX_PROCEDURES = 16,
    PROTOCOL_MAX_SESSIONS = 1000,
    PROTOCOL_MAX_TRIALS = 100000, /* in one session */
};

typedef struct {
    PositionSetting at;
    NumberSetting radius;
    NumberSetting blink, grace, hold; /* as in FixationWindow */
} FixationSettings;

typedef enum { UNTIL_RESPONSE, UNTIL_FIXATION } Until;

/* An entry of a phase's `show`. */
typedef struct {
    TextSetting name;
    int item; /* its index, if the name is constant */
} ShowEntry;

typedef struct {
    const char *name;     /* as the file has it */
    const char *location; /* NULL for feedback that the file omits */
    TextSetting name_setting;
    bool depends_on_level;
    NumberSetting duration, max_duration; /* the second only if it is jittered */
    bool is_jittered;
    bool is_unlimited;         /* it has `until` and no duration */
    bool until_response;       /* in some trials at least */
    ChoiceSetting until;       /* an Until, or -1 */
    ChoiceSetting is_stimulus; /* a boolean, or -1 to follow from the items */
    ShowEntry *shown;
    int item_count;
    const ColorSetting *background; /* NULL for the protocol's */
    PositionSetting shift;
    NumberSetting jiggle;
    NumberSetting marker;
    const FixationSettings *fixation; /* or NULL */
} PhaseSpec;

struct TrialKind {
    const char *name, *location;
    bool is_page; /* its one phase has the items of a page of instructions */
    PhaseSpec *phases;
    int phase_count;
    ResponseSettings *responses; /* in the order of their windows; an implicit one is last */
    int response_count;
};

typedef struct {
    int correct_count, trial_count; /* both 0 if there is none */
} Criterion;

typedef struct {
    const char *name, *location;
    const TrialKind *trial;
    const char *set;              /* "$observer" in it stands for the observer's code */
    const Conditions *conditions; /* the rows that make up the set, or NULL for a set of images */
    int trials;                   /* or 0, and then: */
    int repetitions;              /* of each combination of the balanced fields */
    FieldList balance;
    const char *target_column; /* case-folded, or NULL */
    OrderSettings order;
    ExternalCommand external;
    Procedure *procedures;
    int procedure_count;
    FieldList tracks_by; /* each combination of these has its own track of each procedure */
    Criterion criterion; /* ends the session once so many of the last trials are correct */

    const char *repeats; /* the earlier session of which it is a second pass, or NULL */
    bool same_order;     /* as in that session */
    bool practice;
    bool reuse;      /* stimuli that the observer has seen may be shown */
    bool make_up;    /* void trials are repeated */
    int break_every; /* trials; 0 for no breaks */
    PageList instructions;
    int scanner_pulse_count; /* to wait for at its start and after each pause */
} SessionSpec;

typedef struct AssetStore AssetStore;

struct Protocol {
    const char *name;
    const char *text; /* the file without its `analyses`, and with the files that it names */
    const char *file_path, *file_text; /* absolute; and as it was read */
    FieldList tabulate;                /* the report has a table of accuracy by each */
    ColorSetting background;
    bool has_markers;
    bool records_gaze; /* even where nothing else needs it */
    bool dither;
    bool is_dither_explicit;                     /* otherwise `dither` is the default */
    const char *responses[RESPONSE_MAX_CHOICES]; /* of the top-level `keys`, case-folded */
    int response_keys[RESPONSE_MAX_CHOICES];
    int response_count;
    Item *items;
    int item_count;
    TrialKind *trial_kinds;
    int trial_kind_count;
    PhaseSpec feedback[OUTCOME_COUNT];
    SessionSpec *sessions; /* with each `count` expanded */
    int session_count;
    ProtocolCounterbalance counterbalance;
    SimulationSettings simulation;

    /* The values of the fields are those of the trial that is being resolved, so one thread at a
     * time may resolve a protocol's trials. */
    SettingCompiler compiler;
    Field *level;
    /* Of the main response, unless that has its own. It is the variable `target`, or else a field
     * that no setting can name: a column of that name need not hold the right answer. */
    Field *target;
    VariableList variables;

    ConfigDocument *document;
    ConditionsReader *conditions_reader;
    AssetStore *assets;
    GPtrArray *allocations;
};

/* The name of the set that the session shows to that observer. The caller frees it. */
char *protocol_get_set_name(const SessionSpec *spec, const char *observer);

/* That observer's session of that number, from 1 to session_count. */
const SessionSpec *protocol_get_session(const Protocol *protocol, int number, int observer_number);

/* In any letter case; NULL if there is none. */
const SessionSpec *protocol_find_session(const Protocol *protocol, const char *name);

KeyMap protocol_get_key_map(const Protocol *protocol);

static inline const ColorSetting *phase_get_background(const Protocol *protocol,
                                                       const PhaseSpec *phase)
{
    return phase->background ? phase->background : &protocol->background;
}

/* Each returns an index, or -1. */
int protocol_find_response(const Protocol *protocol, const char *name);
int protocol_find_item(const Protocol *protocol, const char *name);

bool protocol_has_random_elements(const Protocol *protocol);

/* Whether a trial of that kind may have noise, jitter or jiggle before its feedback. */
bool protocol_trial_is_random(const Protocol *protocol, const TrialKind *kind);
