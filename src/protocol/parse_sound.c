#include "protocol/parse_sound.h"

#include "protocol/assets.h"
#include "protocol/parse_common.h"
#include "protocol/schema/items.h"
#include "sound/wav.h"

#define TIME_RULE(setting_name)                                                                    \
    {.name = (setting_name), .kind = QUANTITY_DURATION, .max = WAV_MAX_DURATION_S * 1000}

static const QuantityRule FREQUENCY = {
    .name = "sound.frequency", .is_frequency = true, .min = 10, .max = 20000};
static const QuantityRule AMPLITUDE = {.name = "sound.amplitude", .max = 100};
static const QuantityRule DURATION = TIME_RULE("sound.duration");
static const QuantityRule RAMP = TIME_RULE("sound.ramp");
static const QuantityRule DELAY = {.name = "sound.delay",
                                   .kind = QUANTITY_DURATION,
                                   .min = -WAV_MAX_DURATION_S * 1000,
                                   .max = WAV_MAX_DURATION_S * 1000};

static void parse_source(Protocol *protocol, SoundSettings *sound, ConfigNode node)
{
    bool is_mapping = config_is_mapping(node);
    ConfigNode file = is_mapping ? config_get_member(node, "file") : node;
    bool is_noise = is_mapping ? config_has_member(node, "noise")
                               : g_ascii_strcasecmp(config_get_text(node, ""), "noise") == 0;
    if (is_mapping && config_has_member(node, "frequency") + is_noise + (file.node != NULL) != 1)
        config_reject(node, "a sound needs one of 'frequency', 'noise: white' and 'file'");
    if (is_noise) {
        sound->kind = SOUND_NOISE;
        if (is_mapping)
            config_get_choice(config_get_member(node, "noise"), SOUND_NOISE_NAMES);
    } else if (file.node) {
        sound->kind = SOUND_RECORDING;
        sound->file = text_setting_compile(&protocol->compiler, file);
        assets_register(protocol, file, &sound->file, NULL);
    }
}

void parse_sound(Protocol *protocol, Item *item, ConfigNode settings)
{
    SoundSettings *sound = &item->sound;
    ConfigNode node = config_get_member(settings, "sound");
    ConfigNode details = config_is_mapping(node) ? node : (ConfigNode){.document = node.document};
    config_check_settings(details, &SOUND_SCHEMA, NULL);
    parse_source(protocol, sound, node);
    bool is_recording = sound->kind == SOUND_RECORDING;
    sound->frequency = parse_number_member(protocol, details, "frequency", &FREQUENCY, 0);
    sound->amplitude =
        parse_number_member(protocol, details, "amplitude", &AMPLITUDE, is_recording ? 1 : 0.2);
    sound->duration = parse_number_member(protocol, details, "duration", &DURATION, 0);
    sound->ramp = parse_number_member(protocol, details, "ramp", &RAMP, is_recording ? 0 : 5);
    sound->delay = parse_number_member(protocol, details, "delay", &DELAY, 0);
    sound->channel =
        parse_choice_member(protocol, details, "channel", SOUND_CHANNEL_NAMES, SOUND_CHANNEL_BOTH);
}

bool protocol_has_sounds(const Protocol *protocol)
{
    for (int i = 0; i < protocol->item_count; i++)
        if (protocol->items[i].kind == ITEM_SOUND)
            return true;
    return false;
}
