/* Finds the images and lays out the texts of elements, and lists their textures; private to this
 * directory. */
#pragma once

#include "protocol/item_scope.h"

/* Before the element's shape is built: sets the source of `texture`, and what the element needs to
 * know of it. False after an error, which goes to resolver->error, or if there is nothing to draw.
 */
bool resolve_texture_source(const ItemScope *scope, Element *element, Texture *texture);

/* After that: adds textures at the sizes that the element needs, and completes its shape. */
bool resolve_texture_levels(const ItemScope *scope, Element *element, const Texture *source,
                            GError **error);

/* The number of images of an ITEM_MOVIE, or -1 if that is not known. */
int resolve_movie_length(const ItemScope *scope);

/* NULL for the default font, and after an error. */
const Font *resolve_font(const ItemScope *scope, GError **error);

/* Returns the slot of a texture of this trial. An equal one is added only once. */
int resolver_add_texture(Resolver *resolver, const Texture *texture);
