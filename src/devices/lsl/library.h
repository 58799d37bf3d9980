/* The part of liblsl's C interface that is used. The library is loaded at run time, because Debian
 * does not package it. Its times are seconds on CLOCK_MONOTONIC. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct LslInfoHandle LslInfoHandle;
typedef struct LslInletHandle LslInletHandle;
typedef struct LslOutletHandle LslOutletHandle;

enum { LSL_FORMAT_STRING = 3 };
enum { LSL_ERROR_TIMEOUT = -1 };

/* Each member is the function of that name after `lsl_`. */
typedef struct {
    LslInfoHandle *(*create_streaminfo)(const char *name, const char *type, int32_t channel_count,
                                        double rate_hz, int format, const char *source_id);
    void (*destroy_streaminfo)(LslInfoHandle *info);
    const char *(*get_name)(LslInfoHandle *info);
    const char *(*get_type)(LslInfoHandle *info);
    const char *(*get_hostname)(LslInfoHandle *info);
    int32_t (*get_channel_count)(LslInfoHandle *info);
    int (*get_channel_format)(LslInfoHandle *info);
    int32_t (*resolve_all)(LslInfoHandle **found, uint32_t capacity, double duration_s);

    LslInletHandle *(*create_inlet)(LslInfoHandle *info, int32_t buffer_s, int32_t chunk_size,
                                    int32_t recovers);
    void (*destroy_inlet)(LslInletHandle *inlet);
    void (*open_stream)(LslInletHandle *inlet, double timeout_s, int32_t *status);
    double (*time_correction)(LslInletHandle *inlet, double timeout_s, int32_t *status);
    double (*pull_sample_d)(LslInletHandle *inlet, double *values, int32_t capacity,
                            double timeout_s, int32_t *status);

    LslOutletHandle *(*create_outlet)(LslInfoHandle *info, int32_t chunk_size, int32_t buffer_s);
    void (*destroy_outlet)(LslOutletHandle *outlet);
    int32_t (*have_consumers)(LslOutletHandle *outlet);
    int32_t (*push_sample_strt)(LslOutletHandle *outlet, const char **values, double time_s);
} LslLibrary;

/* The library stays loaded. Fails with ERROR_UNSUPPORTED, and says how to install it. */
bool lsl_library_load(LslLibrary *library, GError **error);
