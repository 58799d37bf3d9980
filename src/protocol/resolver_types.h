/* The inputs, the state and the results of protocol/resolver.h. */
#pragma once

#include "color/display_profile.h"
#include "protocol/geometry.h"
#include "protocol/structure.h"
#include "protocol/texture.h"
#include "scene/output_format.h"

enum {
    TRIAL_MAX_TEXTURES = 4000,
    TRIAL_MAX_TEXTURE_MEBIBYTES = 4096,
};

/* The image that an item shows in this trial. */
typedef struct {
    const Item *item;
    const char *name; /* of the item, with the indices of its array element and step */
    int step_index;   /* ITEM_MOVIE: which of its images */
    const char *set;  /* NULL for the trial's stimulus */
    const char *const *where_values; /* one for each of item->where_columns, then NULL */
} ImageQuery;

/* Sets texture->image, which must stay valid until the next trial is resolved, and its source_id,
 * which is not negative. */
typedef bool (*ImageLoadFunc)(void *context, const ImageQuery *query, Texture *texture,
                              GError **error);

/* Sets *count to the number of an ITEM_MOVIE's images, or to -1 if that is not known. */
typedef bool (*ImageCountFunc)(void *context, const ImageQuery *query, int *count, GError **error);

/* What the display can show. */
typedef struct {
    DisplayGeometry geometry; /* of one eye's view, in which scenes are laid out */
    DisplayGeometry screen;   /* of the whole framebuffer */
    OutputFormat output_format;
    DisplayProfile profile;       /* of both eyes or, where they differ, of the left */
    DisplayProfile right_profile; /* for drawing only */
    int bits;                     /* of a drive level, after the encoding */
    int framebuffer_bits;
    int min_marker_frames; /* from one marker to the next, for the rig's pulses */
} DisplayModel;

typedef struct {
    const Protocol *protocol;
    const TrialKind *kind;
    TrialStructure structure;
    const DisplayModel *display;

    /* Draws as sittings of study formats 1 and 2 did: with `blend: replace`, `placement: pixel`,
     * dither only on request, hinted text and unfiltered images. */
    bool is_format_2;

    ImageLoadFunc load_image;
    ImageCountFunc count_images;
    void *context;
} ResolverConfig;

/* The unit in which the display quantizes a setting. */
typedef enum {
    MEASURE_FRAMES,
    MEASURE_WIDTH_PX,
    MEASURE_HEIGHT_PX,
    MEASURE_OFFSET_X_PX,
    MEASURE_OFFSET_Y_PX,
    MEASURE_NUMBER, /* of elements, say */
    MEASURE_CODES,  /* of the framebuffer, for a luminance without dither */
} Measure;

/* A setting that the display shows only in whole units. */
typedef struct {
    const NumberSetting *setting;
    Measure measure;
    double min_shown;
    const char *owner, *label; /* the item's or phase's name; and, say, "width_px", or NULL */
    bool is_in_schedule;       /* the duration of a phase */
    double requested, shown;
} QuantizedValue;

typedef enum {
    RESOLVE_QUANTIZATION, /* finds only `quantized`; needs no image or font */
    RESOLVE_UNCHECKED,    /* for a trial that has been shown */
    RESOLVE_ANY_ROUNDING, /* fails if the trial cannot be shown, but rounds any duration */
    RESOLVE_CHECKED,      /* also fails if rounding changes a duration by more than 10% */
} ResolveMode;

typedef struct OverlayStore OverlayStore;

typedef struct {
    ResolverConfig config;
    int first_slot; /* of the next trial's textures; the caller may change it */

    /* For the next trial's arrays and sequences. The caller sets them. */
    uint64_t element_seed;
    DrawMode draw_mode;

    /* The trial last resolved. The caller sets spec.level. */
    TrialSpec spec;
    GArray *textures;        /* Texture; that of index i belongs in slot first_slot + i */
    GArray *quantized;       /* QuantizedValue */
    GHashTable *image_sets;  /* the names of the sets that its items take images from */
    json_t *element_columns; /* by column, arrays of what was drawn for its elements */

    int64_t evaluation_count; /* of elements and their bounds, over all trials: a measure of work */

    /* Private to this directory. */
    ResolveMode mode;
    GError *error;         /* the first of this trial */
    GPtrArray *animations; /* of its phases */
    int64_t texture_bytes;
    GArray *sounds;         /* SoundCue */
    GHashTable *recordings; /* Waveform, by file name */
    GString *buffer;
    TextCache *texts;
    OverlayStore *overlays;
} Resolver;
