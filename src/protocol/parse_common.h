/* What the parts of the protocol compiler share. Errors go to protocol->document. */
#pragma once

#include "protocol/spec.h"

static constexpr double MAX_LENGTH = 1e7;
static constexpr double MAX_ANGLE = 1e9;
static constexpr double MAX_DURATION_MS = 600000;

/* Initializers of a QuantityRule. */
#define LENGTH_RULE(text) {.name = (text), .kind = QUANTITY_LENGTH, .max = MAX_LENGTH}
#define POSITIVE_LENGTH_RULE(text)                                                                 \
    {.name = (text), .kind = QUANTITY_LENGTH, .max = MAX_LENGTH, .excludes_min = true}
#define OFFSET_RULE(text)                                                                          \
    {.name = (text), .kind = QUANTITY_LENGTH, .min = -MAX_LENGTH, .max = MAX_LENGTH}
#define ANGLE_RULE(text) {.name = (text), .min = -MAX_ANGLE, .max = MAX_ANGLE}
#define DURATION_RULE(text)                                                                        \
    {.name = (text), .kind = QUANTITY_DURATION, .max = MAX_DURATION_MS, .excludes_min = true}

/* A case-folded copy that lives as long as the protocol. */
const char *parse_folded_text(Protocol *protocol, ConfigNode node);

/* Zeroed memory that lives as long as the protocol. */
void *parse_allocate(Protocol *protocol, int count, size_t size);

void parse_field_list(Protocol *protocol, FieldList fields, ConfigNode list);
PositionSetting parse_position(Protocol *protocol, ConfigNode pair);

/* Each compiles the member `key` of `mapping`, as protocol/setting.h describes. */
NumberSetting parse_number_member(Protocol *protocol, ConfigNode mapping, const char *key,
                                  const QuantityRule *rule, double default_amount);
ChoiceSetting parse_choice_member(Protocol *protocol, ConfigNode mapping, const char *key,
                                  const char *const *words, int default_index);

static inline bool config_has_member(ConfigNode mapping, const char *key)
{
    return config_get_member(mapping, key).node != NULL;
}
