// Shared by the fragment shaders. The renderer defines SCREEN_SIZE, MAX_CODE and the names that
// select a variant. Variants are compiled apart because a software renderer runs both sides of
// every branch.

layout(location = 0) out vec4 color;

// Column and row, from the top left.
ivec2 get_pixel()
{
    return ivec2(gl_FragCoord.x, SCREEN_SIZE.y - gl_FragCoord.y);
}

// The finalizer of MurmurHash3: each input bit affects every output bit.
uint mix_bits(uint bits)
{
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6Bu;
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35u;
    return bits ^ (bits >> 16);
}

uint hash_cell(ivec2 cell, uint seed)
{
    return mix_bits(mix_bits(uint(cell.y) << 16 | uint(cell.x)) ^ seed);
}
