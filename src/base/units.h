/* Durations and lengths as people write them in settings: a number and its unit. */
#pragma once

typedef struct {
    double amount;
    bool in_frames; /* otherwise milliseconds */
} Duration;

typedef enum { LENGTH_PIXELS, LENGTH_DEGREES, LENGTH_MILLIMETERS } LengthUnit;

typedef struct {
    double amount;
    LengthUnit unit;
} Length;

typedef struct {
    const char *name;
    double scale;
    int kind; /* a LengthUnit; or whether a duration is in frames */
} Unit;

/* Each ends with {}. */
extern const Unit DURATION_UNITS[], LENGTH_UNITS[];

/* "100 ms", "1.5 s", "30 min", "30 days" or "6 frames"; never negative. */
bool duration_parse(const char *text, Duration *duration);

/* "64 px", "1 deg", "3 arcmin", "20 arcsec", "56 cm" or "400 mm". Zero needs no unit. */
bool length_parse(const char *text, Length *length);
