// A rectangle of whole pixels: one instance of a triangle strip, or one point for a small square.

layout(location = 0) in ivec4 quad; // left, top, right, bottom, in pixels from the top left
layout(location = 1) in float is_point;

// Passed on as attributes, since Mesa's software renderer loads a uniform again for each pixel.
uniform vec3 fill_color;
uniform uint dither_seed;
flat out vec3 fill;
flat out uint seed;

void main()
{
    fill = fill_color;
    seed = dither_seed;
    vec2 corner = is_point != 0.0 ? vec2(0.5) : vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 position = mix(vec2(quad.xy), vec2(quad.zw), corner);
    gl_Position = vec4((position / SCREEN_SIZE * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    gl_PointSize = float(quad.z - quad.x);
}
