/* A Vector3 as a JSON array, in which NAN is null. */
#pragma once

#include "base/json.h"
#include "color/matrix3.h"

static inline json_t *vector3_to_json(Vector3 vector)
{
    return json_pack("[ooo]", json_real_or_null(vector.v[0]), json_real_or_null(vector.v[1]),
                     json_real_or_null(vector.v[2]));
}

static inline Vector3 vector3_from_json(const json_t *array)
{
    Vector3 vector;
    for (size_t i = 0; i < 3; i++) {
        const json_t *value = json_array_get(array, i);
        vector.v[i] = json_is_number(value) ? json_number_value(value) : NAN;
    }
    return vector;
}
