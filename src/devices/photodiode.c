#include "devices/photodiode.h"

#include "devices/byte_timer.h"

struct Photodiode {
    ByteTimer *bytes;
    int edge_count;
    int64_t times_ns[PHOTODIODE_MAX_EDGES];
};

Photodiode *photodiode_open(const char *port, int baud, GError **error)
{
    ByteTimer *bytes = byte_timer_open(port, baud, error);
    if (!bytes)
        return NULL;
    Photodiode *photodiode = g_new0(Photodiode, 1);
    photodiode->bytes = bytes;
    return photodiode;
}

void photodiode_close(Photodiode *photodiode)
{
    if (photodiode)
        byte_timer_close(photodiode->bytes);
    g_free(photodiode);
}

int photodiode_get_edges(Photodiode *photodiode, const int64_t **times_ns)
{
    TimedByte byte;
    while (photodiode->edge_count < PHOTODIODE_MAX_EDGES &&
           byte_timer_pop(photodiode->bytes, &byte))
        photodiode->times_ns[photodiode->edge_count++] = byte.time_ns;
    *times_ns = photodiode->times_ns;
    return photodiode->edge_count;
}
