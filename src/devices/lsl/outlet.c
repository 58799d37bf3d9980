#include "devices/lsl/outlet.h"

#include "base/clock.h"
#include "base/realtime.h"
#include "devices/lsl/library.h"

/* liblsl keeps a hundred samples of an irregular stream for each second of its buffer. */
enum { BUFFER_S = 360 };

/* liblsl has no flush, and destroying an outlet drops what it has not sent. */
static constexpr int64_t LINGER_NS = 250 * NS_PER_MS;

struct LslOutlet {
    LslLibrary library;
    LslOutletHandle *handle;
};

LslOutlet *lsl_outlet_open(const char *name, GError **error)
{
    LslLibrary library;
    if (!lsl_library_load(&library, error))
        return NULL;
    /* With a constant source id, a recorder reconnects by itself to the next sitting. */
    g_autofree char *source_id = g_strdup_printf("tachisto:%s:%s", g_get_host_name(), name);
    LslInfoHandle *info =
        library.create_streaminfo(name, "Markers", 1, 0, LSL_FORMAT_STRING, source_id);
    /* liblsl's threads inherit it. They answer the recorder's clock probes, and share locks with
     * whoever pushes, so other programs must not delay them. */
    realtime_set_priority(PRIORITY_NETWORK);
    LslOutletHandle *handle = info ? library.create_outlet(info, 1, BUFFER_S) : NULL;
    realtime_set_priority(PRIORITY_NORMAL);
    if (info)
        library.destroy_streaminfo(info);
    if (!handle) {
        fail_with_code(error, ERROR_DEVICE, "liblsl cannot create the outlet '%s'", name);
        return NULL;
    }
    LslOutlet *outlet = g_new(LslOutlet, 1);
    *outlet = (LslOutlet){.library = library, .handle = handle};
    return outlet;
}

void lsl_outlet_close(LslOutlet *outlet)
{
    if (!outlet)
        return;
    if (lsl_outlet_has_consumer(outlet))
        clock_sleep_until(clock_now_ns() + LINGER_NS);
    outlet->library.destroy_outlet(outlet->handle);
    g_free(outlet);
}

bool lsl_outlet_has_consumer(const LslOutlet *outlet)
{
    return outlet->library.have_consumers(outlet->handle);
}

bool lsl_outlet_push(LslOutlet *outlet, int code, int64_t time_ns)
{
    char text[16];
    g_snprintf(text, sizeof text, "%d", code);
    const char *values[] = {text};
    return outlet->library.push_sample_strt(outlet->handle, values, (double)time_ns / NS_PER_S) ==
           0;
}
