// The fraction of a pixel that a figure covers. The pixel is the unit square centered on
// `position`, in the figure's own axes, and the figure is centered on the origin.

// As ApertureKind.
const int APERTURE_CIRCLE = 1;
const int APERTURE_GAUSSIAN = 2;
const int APERTURE_COSINE = 3;

// From the screen's axes to the figure's. `rotation` is a Matrix2 whose determinant is 1.
vec2 unrotate(vec2 offset, vec4 rotation)
{
    return vec2(rotation.w * offset.x - rotation.y * offset.y,
                rotation.x * offset.y - rotation.z * offset.x);
}

// Exact.
float cover_rectangle(vec2 position, vec2 half_size)
{
    vec2 overlap =
        clamp(min(position + 0.5, half_size) - max(position - 0.5, -half_size), 0.0, 1.0);
    return overlap.x * overlap.y;
}

// Integrates the ellipse's chords over the pixel by four-point Gauss-Legendre quadrature. The
// chords cross the edge at the steeper angle, which keeps the error to about 1% at any size.
float cover_ellipse(vec2 position, vec2 radii)
{
    const vec4 NODES = vec4(0.06943184, 0.33000948, 0.66999052, 0.93056816);
    const vec4 WEIGHTS = vec4(0.17392742, 0.32607258, 0.32607258, 0.17392742);
    vec2 folded = abs(position);
    vec2 normal = folded * radii.yx * radii.yx;
    vec4 axes = normal.x >= normal.y ? vec4(folded, radii) : vec4(folded.yx, radii.yx);
    vec2 radius = max(axes.zw, 1e-6);
    float first = max(axes.y - 0.5, -radius.y);
    float span = max(min(axes.y + 0.5, radius.y) - first, 0.0);
    vec4 rows = (first + span * NODES) * (1.0 / radius.y);
    vec4 half_chords = radius.x * sqrt(max(1.0 - rows * rows, 0.0));
    vec4 overlaps = clamp(min(half_chords, axes.x + 0.5) + min(half_chords, 0.5 - axes.x), 0.0, 1.0);
    return span * dot(overlaps, WEIGHTS);
}

// `aperture` is the radii, the ramp's fraction of them, and the kind.
float evaluate_aperture(vec2 position, vec4 aperture)
{
    int kind = int(aperture.w);
    vec2 scaled = position / aperture.xy;
    float radius_squared = dot(scaled, scaled);
    if (kind == APERTURE_CIRCLE)
        return cover_ellipse(position, aperture.xy);
    if (kind == APERTURE_GAUSSIAN)
        return exp(-radius_squared / 2.0);
    if (kind == APERTURE_COSINE)
        return 0.5 - 0.5 * cos(3.14159265 * clamp((1.0 - sqrt(radius_squared)) / aperture.z, 0.0, 1.0));
    return 1.0;
}
