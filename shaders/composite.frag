// Draws one shape into the linear-light buffer; scene/shape.h defines the parameters.
//
// Variants: FIGURE, POLYGON, IMAGE, TEXT, and GABOR or NOISE or both. Without GENERAL a variant
// draws only gray, opaque, unrotated shapes without an aperture: boxes, sinusoids, white noise, and
// text on whole pixels. GENERAL with both GABOR and NOISE draws every pattern.

flat in vec4 box;           // left, top, width, height, in pixels from the top left
flat in vec4 rotation;      // Matrix2
flat in vec4 ink_color;     // color; the opacity of a figure's interior
flat in vec4 outline;       // color, width
flat in vec4 aperture;      // as evaluate_aperture takes it
flat in vec4 carrier;       // contrast, wave_x, wave_y, phase; for text, yz is atlas_origin
flat in vec4 cross_carrier; // angular_cycles, cross_wave_x, cross_wave_y, cross_phase
flat in vec4 envelope;      // inverse_sigma_x, inverse_sigma_y, noise_contrast, grain_px
flat in vec4 modifiers;     // opacity, contrast, stroke_px, the eye's shift in pixels
flat in ivec4 modes;        // blend, kind, carrier, has_noise_texture or is_atlas_region
flat in ivec4 indices;      // first vertex, vertex count, noise seed, is_dynamic

uniform sampler2D image;        // top row first
uniform samplerBuffer vertices; // of polygons

// As ShapeKind and CarrierKind.
const int SHAPE_ELLIPSE = 1;
const int SHAPE_CROSS = 2;
const int SHAPE_TEXT = 6;
const int CARRIER_SINE = 0;
const int CARRIER_SQUARE = 1;
const int CARRIER_RADIAL = 3;

const float TWO_PI = 6.2831853;

// A pixel, in the shape's unrotated axes.
struct Sample {
    ivec2 pixel;    // on the screen
    vec2 offset;    // of its top left corner from that of the box
    vec2 position;  // of its center from that of the box, right and down
    float coverage; // by the box
};

// Exact, after shrinking the box by `inset` on each side.
float cover_box(vec2 offset, float inset)
{
    vec2 overlap = clamp(min(offset + 1.0, box.zw - inset) - max(offset, inset), 0.0, 1.0);
    return overlap.x * overlap.y;
}

Sample locate_pixel()
{
    Sample point;
    point.pixel = get_pixel();
    point.offset = vec2(point.pixel) - box.xy;
    point.position = point.offset + 0.5 - box.zw / 2.0;
#ifdef GENERAL
    vec2 rotated = point.position;
    point.position = unrotate(rotated, rotation);
    point.offset += point.position - rotated;
#endif
    point.coverage = cover_box(point.offset, 0.0);
    return point;
}

#if defined(FIGURE)
float cover_figure(Sample point, float inset)
{
#ifdef GENERAL
    vec2 half_size = box.zw / 2.0 - inset;
    if (modes.y == SHAPE_ELLIPSE)
        return cover_ellipse(point.position, half_size);
    if (modes.y == SHAPE_CROSS) {
        vec2 bars = min(vec2(modifiers.z / 2.0 - inset), half_size);
        return cover_rectangle(point.position, vec2(half_size.x, bars.y)) +
               cover_rectangle(point.position, vec2(bars.x, half_size.y)) -
               cover_rectangle(point.position, bars);
    }
#endif
    return cover_box(point.offset, inset);
}

// The coverage by the whole figure, and by the part within its outline.
vec2 cover_with_outline(Sample point)
{
    return vec2(cover_figure(point, 0.0), cover_figure(point, outline.w));
}
#elif defined(POLYGON)
// The signed area of the unit square that lies to the left of the edge, between its ends' rows.
float integrate_edge(vec2 start, vec2 end)
{
    vec2 rows = clamp(vec2(start.y, end.y), 0.0, 1.0);
    if (rows.x == rows.y)
        return 0.0;
    vec2 columns = start.x + (end.x - start.x) * ((rows - start.y) / (end.y - start.y));
    float low = min(columns.x, columns.y);
    float high = max(columns.x, columns.y);
    vec2 inside = clamp(vec2(low, high), 0.0, 1.0);
    float middle = (inside.x + inside.y) / 2.0;
    float integral = (inside.y - inside.x) * middle + max(high - max(low, 1.0), 0.0);
    return (rows.y - rows.x) * (high - low < 1e-4 ? middle : integral / (high - low));
}

// Relative to the pixel's center.
vec2 fetch_vertex(int index, vec2 position)
{
    return texelFetch(vertices, indices.x + index).xy * box.zw - position;
}

// The first is exact. The outline holds the points within its width of an edge.
vec2 cover_with_outline(Sample point)
{
    float area = 0.0;
    float distance_squared = 1e12;
    bool is_inside = false;
    vec2 start = fetch_vertex(indices.y - 1, point.position);
    for (int i = 0; i < indices.y; i++) {
        vec2 end = fetch_vertex(i, point.position);
        vec2 edge = end - start;
        area += integrate_edge(start + 0.5, end + 0.5);
        vec2 nearest = start + edge * clamp(-dot(start, edge) / max(dot(edge, edge), 1e-12), 0.0, 1.0);
        distance_squared = min(distance_squared, dot(nearest, nearest));
        if ((start.y > 0.0) != (end.y > 0.0) && (start.x * edge.y > start.y * edge.x) == (edge.y > 0.0))
            is_inside = !is_inside;
        start = end;
    }
    float coverage = min(abs(area), 1.0);
    float depth = is_inside ? sqrt(distance_squared) : -sqrt(distance_squared);
    return vec2(coverage, outline.w > 0.0 ? clamp(depth - outline.w + 0.5, 0.0, coverage) : coverage);
}
#endif

// Premultiplied by its alpha. A gray texture has equal channels and an alpha of 1.
vec4 fetch_texel(ivec2 index)
{
    vec4 texel = texelFetch(image, clamp(index, ivec2(0), textureSize(image, 0) - 1), 0);
#ifdef GENERAL
    return vec4(texel.rgb * texel.a, texel.a);
#else
    return vec4(texel.rrr, 1.0);
#endif
}

// Interpolated here, because texture units use only 8 bits of weight.
vec4 sample_bilinear(vec2 offset)
{
    vec2 position = (offset + 0.5) * vec2(textureSize(image, 0)) / box.zw - 0.5;
    ivec2 first = ivec2(floor(position));
    vec2 weight = position - floor(position);
    vec4 upper = mix(fetch_texel(first), fetch_texel(first + ivec2(1, 0)), weight.x);
    vec4 lower = mix(fetch_texel(first + ivec2(0, 1)), fetch_texel(first + ivec2(1, 1)), weight.x);
    return mix(upper, lower, weight.y);
}

// GLSL guarantees a cosine's accuracy only from -pi to pi.
float cosine_of_turns(float turns)
{
    return cos(TWO_PI * (turns - round(turns)));
}

// The sign of that cosine, averaged over `width` turns. Beyond half a turn it fades to 0.
float square_wave_of_turns(float turns, float width)
{
    return clamp((0.5 - 2.0 * abs(turns - round(turns))) / max(width, 1e-6), -1.0, 1.0);
}

// `position` is right and up.
float evaluate_carrier(vec2 position)
{
    float turns = (dot(position, carrier.yz) + carrier.w) / TWO_PI;
#if defined(GENERAL) && defined(NOISE)
    int kind = modes.z;
    vec2 phases = vec2(turns, (dot(position, cross_carrier.yz) + cross_carrier.w) / TWO_PI);
    vec2 widths = vec2(length(carrier.yz), length(cross_carrier.yz)) / TWO_PI;
    if (kind >= CARRIER_RADIAL) {
        // The ratio of the two waves makes the spokes even where pixels are not square.
        vec2 scaled = carrier.y * carrier.z > 0.0 ? position * vec2(1.0, carrier.z / carrier.y) : position;
        float angle = scaled == vec2(0.0) ? 0.0 : atan(scaled.y, scaled.x);
        phases = vec2(length(position * carrier.yz) + carrier.w, cross_carrier.x * angle + cross_carrier.w) / TWO_PI;
        widths = vec2(max(abs(carrier.y), abs(carrier.z)), abs(cross_carrier.x) / max(length(position), 1e-3)) / TWO_PI;
    }
    if (kind == CARRIER_RADIAL)
        return cosine_of_turns(phases.x) * cosine_of_turns(phases.y);
    if (kind != CARRIER_SINE)
        return square_wave_of_turns(phases.x, widths.x) *
               (kind == CARRIER_SQUARE ? 1.0 : square_wave_of_turns(phases.y, widths.y));
#endif
    return cosine_of_turns(turns);
}

// Box and Muller's transform of the two halves of the cell's hash.
float sample_normal(ivec2 cell)
{
    uint bits = hash_cell(cell, uint(indices.z));
    vec2 uniforms = (vec2(bits >> 16, bits & 0xFFFFu) + 0.5) / 65536.0;
    return sqrt(max(0.0, -2.0 * log(uniforms.x))) * cosine_of_turns(uniforms.y);
}

// In standard deviations. `position` is in pixels from the first cell's top left corner.
float sample_cell(vec2 position)
{
    // Integer division is slow in software.
    vec2 cell = floor(position / envelope.w);
#ifdef GENERAL
    if (modes.w != 0) {
        vec2 size = vec2(textureSize(image, 0));
        uint shift = indices.w != 0 ? mix_bits(uint(indices.z)) : 0u;
        cell += floor(vec2(shift & 0xFFFFu, shift >> 16) / 65536.0 * size);
        ivec2 index = ivec2(cell - size * floor((cell + 0.5) / size));
        return (texelFetch(image, index, 0).r * 65535.0 - NOISE_TEXEL_ZERO) / NOISE_TEXELS_PER_SD;
    }
#endif
    return sample_normal(ivec2(cell));
}

// Cells lie on whole pixels, and a pixel is sampled at its center, away from their edges.
float sample_noise(Sample point)
{
#ifdef GENERAL
    // A fraction of a pixel of disparity mixes two columns, rather than round to either.
    float shift = modifiers.w;
    vec2 position = point.offset + fract(box.xy - vec2(shift, 0.0) + 1e-3) + vec2(fract(shift), 0.0) + 0.5;
    return mix(sample_cell(position), sample_cell(position - vec2(1.0, 0.0)), fract(shift));
#else
    return sample_cell(vec2(point.pixel) - floor(box.xy) + 0.5);
#endif
}

// Returns the pattern's light relative to the background, premultiplied by `alpha`.
vec3 evaluate_pattern(Sample point, out float alpha)
{
    alpha = 1.0;
    float gabor = 0.0;
    float normal = 0.0;
#ifdef GABOR
    vec2 position = point.position * vec2(1.0, -1.0);
    vec2 scaled = position * envelope.xy;
    float window = exp(-dot(scaled, scaled) / 2.0);
    gabor = window * evaluate_carrier(position);
    if (modes.x == OVER)
        alpha = window;
#endif
#ifdef NOISE
    normal = sample_noise(point);
    if (envelope.z != 0.0)
        alpha = 1.0;
#endif
#ifdef GENERAL
    return alpha + ink_color.rgb * (modifiers.y * (carrier.x * gabor + envelope.z * normal));
#else
    return vec3(alpha + carrier.x * gabor + envelope.z * normal);
#endif
}

void main()
{
    Sample point = locate_pixel();
    float coverage = point.coverage;
    float alpha = coverage;
    vec3 ink;
#if defined(FIGURE) || defined(POLYGON)
    vec2 covered = cover_with_outline(point);
    ink = covered.y * ink_color.rgb + (covered.x - covered.y) * outline.rgb;
#ifdef GENERAL
    alpha = covered.x - covered.y * (1.0 - ink_color.a);
#endif
#elif defined(IMAGE) && defined(GENERAL)
    vec4 texel = modes.w != 0 ? fetch_texel(ivec2(round(point.offset) + carrier.yz))
                              : sample_bilinear(point.offset);
    if (modes.y == SHAPE_TEXT)
        texel = texel.r * ink_color;
    ink = coverage * texel.rgb;
    alpha *= texel.a;
#elif defined(IMAGE)
    ink = coverage * sample_bilinear(point.offset).rgb;
#elif defined(TEXT)
    alpha = fetch_texel(point.pixel - ivec2(box.xy) + ivec2(carrier.yz)).r;
    ink = alpha * ink_color.rgb;
#else
    vec3 relative = evaluate_pattern(point, alpha);
    ink = coverage * (background * relative);
    alpha *= coverage;
#endif

#if (defined(GABOR) || defined(NOISE)) && defined(GENERAL)
    vec3 gain = coverage * relative;
#elif defined(GABOR) || defined(NOISE)
    vec3 gain = 1.0 / max(background, 1e-6) * ink;
#else
#ifdef GENERAL
    ink += (modifiers.y - 1.0) * (ink - alpha * background);
#endif
    vec3 gain = ink;
#endif

#ifdef GENERAL
    float opacity = modifiers.x * evaluate_aperture(point.position, aperture);
    write_fragment(modes.x, opacity * ink, opacity * gain, opacity * alpha, modifiers.x * coverage);
#else
    write_fragment(modes.x, ink, gain, alpha, coverage);
#endif
}
