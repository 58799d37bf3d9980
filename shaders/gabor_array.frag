// Adds one of a crowded scene's sinusoidal Gabors to the linear-light buffer, with the blend function
//     buffer = color.rgb + buffer.
// The result is within 1e-5 of the contrast of composite.frag's, and a software renderer takes
// half as long over it.

flat in vec4 box;       // the center; half the size, plus half a pixel
flat in vec4 rotation;  // Matrix2
flat in vec4 ink_color; // the amplitude
flat in vec4 carrier;   // unused; turns a pixel rightward and downward; turns at the center
flat in vec4 envelope;  // the window's log2 at one pixel along each axis

// A least-squares polynomial, within 2e-6.
float approximate_cosine_of_turns(float turns)
{
    float x = turns - round(turns);
    x *= x;
    return 0.9999992 + x * (-19.738981 + x * (64.928662 +
           x * (-85.271649 + x * (58.790550 + x * -21.071117))));
}

void main()
{
    vec2 pixel_center = vec2(gl_FragCoord.x, SCREEN_SIZE.y - gl_FragCoord.y);
    vec2 position = unrotate(pixel_center - box.xy, rotation);
    vec2 overlap = clamp(box.zw - abs(position), 0.0, 1.0);
    float window = overlap.x * overlap.y * exp2(dot(position * position, envelope.xy));
    float wave = approximate_cosine_of_turns(dot(position, carrier.yz) + carrier.w);
    color = vec4(ink_color.rgb * (window * wave), 0.0);
}
