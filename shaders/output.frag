// The output pass for one eye's view: from linear light, through the calibration, to the
// framebuffer's codes.
// Variants: FILL reads one drive level in place of the view; GRAY reads one channel; DITHER.
// From the rig: MAX_CODE; STEREO, ROWS, ANAGLYPH, CROSSTALK; PSEUDO_GRAY, MONO_PLUS, COLOR_PLUS.

uniform sampler2D linear_light;
uniform sampler2D other_light; // the other eye's view
uniform int row_parity;
uniform vec3 background;
uniform vec2 crosstalk; // the weights of this view's and the other's difference from the background
uniform vec3 luminance_weights;
uniform vec3 anaglyph_gains;

// Texel i holds the drive levels of entries i and i + 1. Each view has a row for red, green, blue
// and gray.
uniform sampler2D table;

// Constants where they can be, since a software renderer loads a uniform for every few pixels.
#ifdef STEREO
uniform int first_table_row;
uniform ivec3 view_mapping; // a texel is (x, 1) * the pixel from the bottom left + (y, z)
#else
const int first_table_row = 0;
const ivec3 view_mapping = ivec3(1, 0, 0);
#endif

flat in vec3 fill; // drive levels
flat in uint seed; // of the dither

// The guns that are raised by one code, and in w the fraction of a gray step that this gives. In
// order of that fraction.
uniform vec4 gray_steps[8];

#if defined(PSEUDO_GRAY) || defined(MONO_PLUS)
#define GRAY_ENCODING
#endif

float apply_calibration(float light, int row)
{
    int interval_count = textureSize(table, 0).x;
    float position = clamp(light, 0.0, 1.0) * float(interval_count);
    int index = min(int(position), interval_count - 1);
    vec2 drives = texelFetch(table, ivec2(index, first_table_row + row), 0).rg;
    return mix(drives.x, drives.y, position - float(index));
}

vec3 read_light(int column)
{
    ivec2 texel = ivec2(view_mapping.x * column, gl_FragCoord.y) + view_mapping.yz;
    vec3 light = texelFetch(linear_light, texel, 0).rgb;
#ifdef CROSSTALK
    vec3 other = texelFetch(other_light, texel, 0).rgb;
    light = background + crosstalk.x * (light - background) + crosstalk.y * (other - background);
#endif
    return light;
}

vec3 compute_drive(vec3 light)
{
#if defined(GRAY)
    return vec3(apply_calibration(light.g, 3));
#elif defined(GRAY_ENCODING)
    return vec3(apply_calibration(dot(light, luminance_weights), 3));
#else
#ifdef ANAGLYPH
    light = dot(light, luminance_weights) * anaglyph_gains;
#endif
    return vec3(apply_calibration(light.r, 0), apply_calibration(light.g, 1),
                apply_calibration(light.b, 2));
#endif
}

// Rounds up if the fraction of a step is at least 1 - threshold.
vec3 quantize(vec3 drive, float threshold)
{
#ifdef PSEUDO_GRAY
    // The bias keeps a whole code whole, so that a calibration patch can drive one gun.
    vec3 codes = floor(drive * MAX_CODE + 1e-3);
    float fraction = drive.g * MAX_CODE - codes.g;
    vec3 raised = vec3(0.0);
    for (int i = 1; i < 8; i++)
        if (fraction >= mix(gray_steps[i].w, gray_steps[i - 1].w, threshold))
            raised = gray_steps[i].rgb;
    return min(codes + raised, MAX_CODE);
#else
    return min(floor(drive * MAX_CODE + threshold), MAX_CODE);
#endif
}

vec3 encode(vec3 codes, int column)
{
#if defined(MONO_PLUS) || defined(COLOR_PLUS)
    vec3 high = floor(codes / 256.0);
    vec3 low = codes - 256.0 * high;
#ifdef MONO_PLUS
    return vec3(high.g, low.g, 0.0) / 255.0;
#else
    return ((column & 1) == 0 ? high : low) / 255.0;
#endif
#else
    return codes * (1.0 / MAX_CODE);
#endif
}

void main()
{
    ivec2 pixel = get_pixel();
    int column = pixel.x;
#ifdef ROWS
    if (row_parity >= 0 && (pixel.y & 1) != row_parity)
        discard;
#endif
#ifdef COLOR_PLUS
    pixel.x &= ~1;
#endif
#ifdef FILL
    vec3 drive = fill;
#else
    vec3 drive = compute_drive(read_light(pixel.x));
#endif
#ifdef DITHER
    // Noisy-bit dithering (Allard and Faubert 2008) rounds up with the probability of the fraction.
    // The threshold has twelve bits, so that adding it to a 10-bit code is exact in a float. The
    // guns share it, so that gray stays gray.
    float threshold = (float(int(hash_cell(pixel, seed) >> 20)) + 0.5) / 4096.0;
#else
    float threshold = 0.5;
#endif
    color = vec4(encode(quantize(drive, threshold), column), 1.0);
}
