/* A session's conditions: rows of fields that take the place of stimuli. They come from files and
 * from the protocol itself. A file's text is embedded in the protocol's text, as comments at its
 * end, so that a stored session is complete and an edit to the file is an edit to the protocol. */
#pragma once

#include "base/json.h"
#include "formats/config.h"
#include "protocol/target.h"

enum {
    CONDITIONS_MAX_ROWS = 100000, /* in a session */
    /* In all the entries under `sessions`. Conditions count each time that they are named. */
    CONDITIONS_MAX_TOTAL_ROWS = 1000000,
    CONDITIONS_MAX_TOTAL_VALUES = 10000000,
    CONDITIONS_MAX_TOTAL_MEBIBYTES = 256, /* of values and their column names */
};

typedef struct Conditions Conditions;

/* Reads the conditions of one protocol, and owns them. */
typedef struct ConditionsReader ConditionsReader;

/* Copies both texts, and borrows the map's arrays. Files are relative to `directory`; one that
 * `protocol_text` embeds is read from there. */
ConditionsReader *conditions_reader_new(const char *protocol_text, const char *directory,
                                        KeyMap key_map);
void conditions_reader_free(ConditionsReader *reader);

/* Reads the value of a `conditions` setting; an absent one gives one row without fields. The right
 * answers are in the folded `target_column` or, if that is NULL, in any column "target". Returns
 * NULL after rejecting it in its document. The result has at least one row, and every target is
 * known to the key map. It points into the document. */
const Conditions *conditions_reader_parse(ConditionsReader *reader, ConfigNode sources,
                                          const char *target_column);

/* The protocol's text with the files read so far. Valid until the next parse. */
const char *conditions_reader_get_protocol_text(const ConditionsReader *reader);

int conditions_get_row_count(const Conditions *conditions);

/* The folded names of all columns but "target", ending with NULL. */
const char *const *conditions_get_columns(const Conditions *conditions);

/* The stimulus set that stores these rows: "conditions-" and 12 digits of their hash. */
const char *conditions_get_set_name(const Conditions *conditions);

/* "file:line" of the row, for messages. */
const char *conditions_get_location(const Conditions *conditions, int row);

/* The row's right answer, as target_normalize gives it; NULL if it has none. */
const char *conditions_get_target(const Conditions *conditions, int row);

/* The value as typed, also for "target"; "" for an empty cell; NULL if there is no such column. */
const char *conditions_get_value(const Conditions *conditions, int row, const char *column);

/* Whether any row has a right answer. */
bool conditions_have_targets(const Conditions *conditions);

/* A new object for Stimulus.fields: without a file's empty cells, and with "target" only if that
 * column differs from the row's right answer. */
json_t *conditions_get_stored_fields(const Conditions *conditions, int row);
