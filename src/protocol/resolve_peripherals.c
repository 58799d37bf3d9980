#include "protocol/resolve_peripherals.h"

#include "base/clock.h"
#include "protocol/quantize.h"

static uint8_t resolve_marker(Resolver *self, const NumberSetting *setting)
{
    const Template *template = setting->source.template;
    const Field *field = template ? template_get_sole_field(template) : NULL;
    if (field && field->text && !*field->text)
        return 0;
    double code = number_setting_evaluate(setting, &self->error).amount;
    if (code != floor(code))
        resolver_reject(self, "%s: marker is %g; expected a whole number from 0 to 255",
                        setting->source.location, code);
    return (uint8_t)code;
}

static FixationWindow resolve_window(Resolver *self, const FixationSettings *settings)
{
    FixationWindow window = {};
    window.center.x = resolver_measure(self, &settings->at.x, MEASURE_OFFSET_X_PX, 1);
    window.center.y = resolver_measure(self, &settings->at.y, MEASURE_OFFSET_Y_PX, 1);
    window.radius_x = resolver_measure(self, &settings->radius, MEASURE_OFFSET_X_PX, 1);
    window.radius_y = resolver_measure(self, &settings->radius, MEASURE_OFFSET_Y_PX, 1);
    window.blink_ns = resolver_measure_time_ns(self, &settings->blink);
    window.grace_ns = resolver_measure_time_ns(self, &settings->grace);
    window.hold_ns = resolver_measure_time_ns(self, &settings->hold);
    return window;
}

void resolve_phase_peripherals(Resolver *resolver, const PhaseSpec *spec, Phase *phase)
{
    phase->marker = resolve_marker(resolver, &spec->marker);
    phase->fixation =
        spec->fixation ? resolve_window(resolver, spec->fixation) : (FixationWindow){};
    if (!phase->until_fixation)
        return;
    /* The hold begins after the first flip, and must be seen before the last frame is drawn. */
    int64_t period_ns = resolver->config.display->geometry.period_ns;
    if (!spec->fixation)
        resolver_reject(resolver, "%s: 'until: fixation' needs a 'fixation' in the phase",
                        spec->location);
    else if (phase->fixation.hold_ns > (phase->min_frames - 2) * period_ns)
        resolver_reject(resolver,
                        "%s: the phase would time out before fixation has been held for %g ms; "
                        "lengthen its duration, or shorten fixation.hold",
                        spec->location, ns_to_ms(phase->fixation.hold_ns));
}

static void check_interval(Resolver *self, const Phase *first, const Phase *second, int frames)
{
    const DisplayModel *display = self->config.display;
    if (first && second->marker && frames < display->min_marker_frames)
        resolver_reject(self,
                        "%s: the markers of '%s' and '%s' are %.1f ms apart, but a pulse and its "
                        "gap take %.1f ms; shorten the rig file's pulse_width",
                        self->config.kind->location, first->name, second->name,
                        ns_to_ms(frames * display->geometry.period_ns),
                        ns_to_ms(display->min_marker_frames * display->geometry.period_ns));
}

void resolve_check_marker_intervals(Resolver *resolver)
{
    const TrialSpec *spec = &resolver->spec;
    const Phase *previous = NULL;
    int frames = 0;
    for (const Phase *phase = spec->phases; phase < spec->phases + spec->phase_count; phase++) {
        check_interval(resolver, previous, phase, frames);
        if (phase->marker) {
            previous = phase;
            frames = 0;
        }
        frames += phase->min_frames;
    }
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        check_interval(resolver, previous, &spec->feedback[outcome], frames);
}
