#include "rig/check_audio.h"

#include "base/clock.h"
#include "devices/audio/loopback.h"
#include "math/statistics.h"

#include <math.h>

static constexpr double MAX_LAG_ERROR_MS = 0.5;
static constexpr double MAX_LAG_SD_MS = 0.2;

void check_audio_device(CheckResults *results, const AudioConfig *config, const AudioInfo *info)
{
    const char *remedy = "connect the output to an input, name that in the rig file's "
                         "audio.capture, and run 'tachisto check' to measure audio.lag";
    if (!info->is_hardware)
        remedy = "a sound server may add a delay that it does not report; name the card in the rig "
                 "file's audio.device, such as hw:0";
    CheckResult *result = check_results_add(
        results, "audio", check_pass_or(CHECK_WARN, info->is_hardware && config->has_lag), remedy,
        "'%s' is %s at %d Hz, with %.2f ms of jitter; its lag is %s", config->device,
        info->is_hardware ? "a sound card" : "a sound server or plugin", info->rate_hz,
        ns_to_ms(info->jitter_ns), config->has_lag ? "stated" : "unmeasured");
    check_result_add_figure(result, "jitter_ms", ns_to_ms(info->jitter_ns));
    check_result_add_figure(result, "lead_ms", ns_to_ms(info->lead_ns));
}

static void report_lags(CheckResults *results, const AudioConfig *config,
                        const LoopbackResult *loopback)
{
    double error_ms = statistics_compute_mean(loopback->lags_ms, loopback->count);
    double sd_ms = statistics_compute_sd(loopback->lags_ms, loopback->count);
    double lag_ms = error_ms + ns_to_ms(config->lag_ns);
    g_autofree char *remedy =
        sd_ms > MAX_LAG_SD_MS
            ? g_strdup("the lag varies; name a sound card in the rig file's audio.device")
            : g_strdup_printf("put 'lag: %.2f ms' in the rig file's 'audio'", lag_ms);
    bool passed = fabs(error_ms) <= MAX_LAG_ERROR_MS && sd_ms <= MAX_LAG_SD_MS;
    CheckResult *result = check_results_add(
        results, "audio-lag", check_pass_or(CHECK_FAIL, passed), remedy,
        "sound lags the driver's times by %.2f ms (SD %.2f); the rig file allows for %.2f ms",
        lag_ms, sd_ms, ns_to_ms(config->lag_ns));
    check_result_add_figure(result, "lag_ms", lag_ms);
    check_result_add_figure(result, "sd_ms", sd_ms);
}

static void check_lag(CheckResults *results, const AudioConfig *config, AudioPlayer *player)
{
    const char *remedy = "connect the output to the input of audio.capture, and unmute both";
    g_autoptr(GError) error = NULL;
    LoopbackResult loopback;
    if (!loopback_measure(player, config->capture, &loopback, &error))
        check_results_add(results, "audio-lag", CHECK_FAIL, remedy, "%s", error->message);
    else if (loopback.count < LOOPBACK_BURST_COUNT)
        check_results_add(results, "audio-lag", CHECK_FAIL, remedy,
                          "%d of %d noise bursts were recorded", loopback.count,
                          LOOPBACK_BURST_COUNT);
    else
        report_lags(results, config, &loopback);
}

void check_audio(CheckResults *results, const AudioConfig *config)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(AudioPlayer) player = audio_player_open(config, &error);
    if (!player) {
        check_results_add(results, "audio", CHECK_FAIL, "correct the rig file's 'audio'", "%s",
                          error->message);
        return;
    }
    check_audio_device(results, config, audio_player_get_info(player));
    if (config->capture)
        check_lag(results, config, player);
}
