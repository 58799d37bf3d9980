// The blend function is
//     buffer = color.rgb + transmission * buffer.
// A gray buffer takes the transmission from color.a, which a software renderer blends faster.

// As BlendMode.
const int OVER = 0;
const int ADD = 1;
const int MULTIPLY = 2;

uniform vec3 background;

#ifdef GENERAL
layout(location = 0, index = 1) out vec4 transmission;
#endif

// `ink` is the shape's color and `gain` its factor under MULTIPLY, both premultiplied by `alpha`.
// `coverage` is that of its whole box.
void write_fragment(int blend, vec3 ink, vec3 gain, float alpha, float coverage)
{
    vec3 added = vec3(0.0);
    vec3 kept = vec3(1.0);
    if (blend == OVER) {
        added = ink;
        kept = vec3(1.0 - alpha);
    } else if (blend == ADD) {
        added = ink - alpha * background;
    } else if (blend == MULTIPLY) {
        kept = 1.0 - alpha + gain;
    } else {
        added = ink + (coverage - alpha) * background;
        kept = vec3(1.0 - coverage);
    }
    color = vec4(added, kept.r);
#ifdef GENERAL
    transmission = vec4(kept, 1.0);
#endif
}
