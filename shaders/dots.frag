// Draws one dot into the linear-light buffer. Without GENERAL it is gray and round, has no
// aperture, and blends by OVER.

flat in vec4 disc, ink;

uniform vec2 field_center;
uniform vec4 rotation;
uniform vec4 aperture;
uniform bool is_square;
uniform int blend;

void main()
{
    vec2 pixel_center = vec2(gl_FragCoord.x, SCREEN_SIZE.y - gl_FragCoord.y);
    vec2 position = pixel_center - disc.xy;
#ifdef GENERAL
    float alpha = is_square ? cover_rectangle(position, disc.zw) : cover_ellipse(position, disc.zw);
    alpha *= ink.a * evaluate_aperture(unrotate(pixel_center - field_center, rotation), aperture);
    write_fragment(blend, alpha * ink.rgb, alpha * ink.rgb, alpha, alpha);
#else
    float alpha = ink.a * cover_ellipse(position, disc.zw);
    write_fragment(OVER, alpha * ink.rgb, alpha * ink.rgb, alpha, alpha);
#endif
}
