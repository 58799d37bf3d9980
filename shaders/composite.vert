// One instance for each shape, as a triangle strip. The attributes are the fields of ShapeInstance,
// and composite.frag describes them. GABOR_ARRAY converts them for gabor_array.frag.

layout(location = 0) in vec4 in_box;
layout(location = 1) in vec4 in_rotation;
layout(location = 2) in vec4 in_ink;
layout(location = 3) in vec4 in_outline;
layout(location = 4) in vec4 in_aperture;
layout(location = 5) in vec4 in_carrier;
layout(location = 6) in vec4 in_cross_carrier;
layout(location = 7) in vec4 in_envelope;
layout(location = 8) in vec4 in_modifiers;
layout(location = 9) in ivec4 in_modes;
layout(location = 10) in ivec4 in_indices;

uniform vec3 background;

flat out vec4 box, rotation, ink_color, outline, aperture, carrier, cross_carrier, envelope, modifiers;
flat out ivec4 modes, indices;

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
#if defined(GENERAL) || defined(GABOR_ARRAY)
    // A pixel is touched if its center is within half a pixel of the box.
    vec2 offset = (corner - 0.5) * (in_box.zw + 1.25);
    vec2 position =
        in_box.xy + in_box.zw / 2.0 + vec2(dot(in_rotation.xy, offset), dot(in_rotation.zw, offset));
#else
    vec2 position = mix(floor(in_box.xy), ceil(in_box.xy + in_box.zw), corner);
#endif
    gl_Position = vec4((position / SCREEN_SIZE * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);

#ifdef GABOR_ARRAY
    box = vec4(in_box.xy + in_box.zw / 2.0, in_box.zw / 2.0 + 0.5);
    rotation = in_rotation;
    ink_color = vec4(background * in_ink.rgb * (in_modifiers.x * in_modifiers.y * in_carrier.x), 0.0);
    carrier = in_carrier * vec4(0.0, 1.0, -1.0, 1.0) / 6.2831853;
    envelope = -0.72134752 * in_envelope * in_envelope;
#else
    box = in_box;
    rotation = in_rotation;
    ink_color = in_ink;
    outline = in_outline;
    aperture = in_aperture;
    carrier = in_carrier;
    cross_carrier = in_cross_carrier;
    envelope = in_envelope;
    modifiers = in_modifiers;
    modes = in_modes;
    indices = in_indices;
#endif
}
