/* Whether a display's pixels and codes can show a shape, on the background alone, as it is
 * specified. Each uses only the scene's background and dither. */
#pragma once

#include "protocol/resolver_types.h"

/* Whether it stays within the gamut, and the pixels sample its carrier. */
bool visibility_check_range(const Shape *shape, const Scene *scene, GError **error);

/* Whether it is meant to differ from the background. */
bool visibility_is_intended(const Shape *shape, const Scene *scene);

/* Whether it then gets codes of its own. An image is checked only if `texture` is not NULL. */
bool visibility_check_codes(const Shape *shape, const Texture *texture, const Scene *scene,
                            const DisplayModel *display, GError **error);

/* Both checks. */
bool visibility_check_shape(const Shape *shape, const Texture *texture, const Scene *scene,
                            const DisplayModel *display, GError **error);
