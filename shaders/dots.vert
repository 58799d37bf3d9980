// One point for each dot or, with QUADS, one instance of a triangle strip.

layout(location = 0) in vec2 offset; // from the center of the field

uniform vec2 field_center;
uniform vec4 rotation; // Matrix2
uniform vec2 dot_radii;
uniform vec3 inks[2]; // of even-numbered and odd-numbered dots
uniform float opacity;

flat out vec4 disc; // the center in pixels from the top left, and the radii
flat out vec4 ink;  // and the opacity

void main()
{
    vec2 position = field_center + vec2(dot(rotation.xy, offset), dot(rotation.zw, offset));
    disc = vec4(position, dot_radii);
    // A pixel is touched if its center is within half a pixel of the dot.
    vec2 size = 2.0 * dot_radii + 1.0;
#ifdef QUADS
    ink = vec4((gl_InstanceID & 1) == 0 ? inks[0] : inks[1], opacity);
    position += (vec2(gl_VertexID & 1, gl_VertexID >> 1) - 0.5) * size;
#else
    ink = vec4((gl_VertexID & 1) == 0 ? inks[0] : inks[1], opacity);
    gl_PointSize = max(size.x, size.y);
#endif
    gl_Position = vec4((position / SCREEN_SIZE * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
