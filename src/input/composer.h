/* Turns the keysyms of presses into characters, with dead keys and Compose sequences. */
#pragma once

#include <stdint.h>

typedef struct Composer Composer;

Composer *composer_new(void);
void composer_free(Composer *composer);

/* The code point that the keysym types or completes; 0 for none, as within a sequence. */
uint32_t composer_feed_keysym(Composer *composer, uint32_t keysym);
