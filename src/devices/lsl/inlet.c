#include "devices/lsl/inlet.h"

#include "base/clock.h"
#include "devices/lsl/library.h"

#include <math.h>

enum { MAX_STREAMS = 256, BUFFER_S = 60 };

/* The search lasts this long even after a match, so that a second match is noticed. */
static constexpr double SEARCH_DURATION_S = 1;
static constexpr double CONNECT_TIMEOUT_S = 5;

struct LslInlet {
    LslLibrary library;
    LslInletHandle *handle;
    int channel_count;
    double *values;
    double clock_offset_s;
};

static bool matches_query(const LslLibrary *library, LslInfoHandle *info, const LslQuery *query)
{
    if (query->host && g_ascii_strcasecmp(library->get_hostname(info), query->host) != 0)
        return false;
    return query->name ? g_str_equal(library->get_name(info), query->name)
                       : g_ascii_strcasecmp(library->get_type(info), query->type) == 0;
}

static char *describe_streams(const LslLibrary *library, LslInfoHandle **streams, int count)
{
    GString *text = g_string_new(count ? "" : "none");
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s'%s' (type %s, host %s)", i ? ", " : "",
                               library->get_name(streams[i]), library->get_type(streams[i]),
                               library->get_hostname(streams[i]));
    return g_string_free(text, false);
}

static LslInfoHandle *select_stream(const LslLibrary *library, LslInfoHandle **streams, int count,
                                    const LslQuery *query, GError **error)
{
    LslInfoHandle *match = NULL;
    int match_count = 0;
    for (int i = 0; i < count; i++) {
        if (matches_query(library, streams[i], query)) {
            match = streams[i];
            match_count++;
        }
    }
    if (match_count == 1)
        return match;
    g_autofree char *found = describe_streams(library, streams, count);
    fail_with_code(error, match_count ? ERROR_CONFLICT : ERROR_NOT_FOUND,
                   "%d LSL streams have the %s '%s'%s%s; %s. Streams found: %s", match_count,
                   query->name ? "name" : "type", query->name ? query->name : query->type,
                   query->host ? " on the host " : "", query->host ? query->host : "",
                   match_count ? "choose one with 'stream' and 'host'"
                               : "start the device's LSL connector",
                   found);
    return NULL;
}

static bool connect_stream(LslInlet *self, LslInfoHandle *info, GError **error)
{
    const LslLibrary *library = &self->library;
    if (library->get_channel_format(info) == LSL_FORMAT_STRING)
        return fail(error, "the LSL stream '%s' has strings; expected numbers",
                    library->get_name(info));
    self->channel_count = library->get_channel_count(info);
    self->values = g_new(double, (size_t)self->channel_count);
    /* liblsl's own recovery would not find a restarted connector that has no source id. */
    self->handle = library->create_inlet(info, BUFFER_S, 1, false);
    int32_t status = 0;
    if (self->handle)
        self->clock_offset_s = library->time_correction(self->handle, CONNECT_TIMEOUT_S, &status);
    if (self->handle && !status)
        library->open_stream(self->handle, CONNECT_TIMEOUT_S, &status);
    if (!self->handle || status)
        return fail_with_code(error, ERROR_DEVICE,
                              "cannot connect to the LSL stream '%s' (liblsl status %d); a "
                              "firewall must allow TCP and UDP ports 16571 to 16604",
                              library->get_name(info), status);
    return true;
}

LslInlet *lsl_inlet_open(const LslQuery *query, GError **error)
{
    g_autoptr(LslInlet) self = g_new0(LslInlet, 1);
    const LslLibrary *library = &self->library;
    if (!lsl_library_load(&self->library, error))
        return NULL;
    LslInfoHandle *streams[MAX_STREAMS];
    int count = library->resolve_all(streams, MAX_STREAMS, SEARCH_DURATION_S);
    count = MAX(count, 0);
    LslInfoHandle *info = select_stream(library, streams, count, query, error);
    bool is_connected = info && connect_stream(self, info, error);
    for (int i = 0; i < count; i++)
        library->destroy_streaminfo(streams[i]);
    return is_connected ? g_steal_pointer(&self) : NULL;
}

void lsl_inlet_close(LslInlet *inlet)
{
    if (!inlet)
        return;
    if (inlet->handle)
        inlet->library.destroy_inlet(inlet->handle);
    g_free(inlet->values);
    g_free(inlet);
}

int lsl_inlet_get_channel_count(const LslInlet *inlet)
{
    return inlet->channel_count;
}

/* The bounds keep a sum of two results within int64_t, whatever the sender stamps. */
static int64_t seconds_to_ns(double seconds)
{
    return llround(fmin(fmax(seconds, -4e9), 4e9) * NS_PER_S);
}

LslPullStatus lsl_inlet_pull(LslInlet *inlet, int64_t timeout_ns, LslSample *sample)
{
    const LslLibrary *library = &inlet->library;
    int32_t status = 0;
    double time_s = library->pull_sample_d(inlet->handle, inlet->values, inlet->channel_count,
                                           (double)timeout_ns / NS_PER_S, &status);
    if (status && status != LSL_ERROR_TIMEOUT)
        return LSL_PULL_LOST;
    if (time_s == 0)
        return LSL_PULL_TIMED_OUT;
    double offset_s = library->time_correction(inlet->handle, 0, &status);
    if (!status)
        inlet->clock_offset_s = offset_s;
    *sample = (LslSample){.values = inlet->values,
                          .source_time_ns = seconds_to_ns(time_s),
                          .clock_offset_ns = seconds_to_ns(inlet->clock_offset_s)};
    return LSL_PULL_SAMPLE;
}
