// Fills the linear-light buffer with the background.

void main()
{
    color = vec4(background, 1.0);
}
