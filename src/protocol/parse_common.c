#include "protocol/parse_common.h"

#include "base/text.h"

static const QuantityRule POSITION = OFFSET_RULE("a position");

const char *parse_folded_text(Protocol *protocol, ConfigNode node)
{
    g_autofree char *folded = text_fold(config_get_text(node, ""));
    return g_string_chunk_insert_const(protocol->compiler.strings, folded);
}

void *parse_allocate(Protocol *protocol, int count, size_t size)
{
    void *memory = g_malloc0_n((size_t)count, size);
    g_ptr_array_add(protocol->allocations, memory);
    return memory;
}

void parse_field_list(Protocol *protocol, FieldList fields, ConfigNode list)
{
    int count = config_count_limited(list, PROTOCOL_MAX_LISTED_FIELDS, "fields");
    for (int i = 0; i < count; i++)
        fields[i] = parse_folded_text(protocol, config_get_item(list, i));
}

PositionSetting parse_position(Protocol *protocol, ConfigNode pair)
{
    if (pair.node && config_count_items(pair) != 2)
        config_reject(pair, "expected a position such as [0 px, 4 px]: right, then up");
    SettingCompiler *compiler = &protocol->compiler;
    PositionSetting position;
    position.x = number_setting_compile(compiler, config_get_item(pair, 0), &POSITION, 0);
    position.y = number_setting_compile(compiler, config_get_item(pair, 1), &POSITION, 0);
    return position;
}

NumberSetting parse_number_member(Protocol *protocol, ConfigNode mapping, const char *key,
                                  const QuantityRule *rule, double default_amount)
{
    return number_setting_compile(&protocol->compiler, config_get_member(mapping, key), rule,
                                  default_amount);
}

ChoiceSetting parse_choice_member(Protocol *protocol, ConfigNode mapping, const char *key,
                                  const char *const *words, int default_index)
{
    return choice_setting_compile(&protocol->compiler, config_get_member(mapping, key), words,
                                  default_index);
}
