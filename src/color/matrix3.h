/* Three-dimensional vectors and matrices, for conversions between color spaces. */
#pragma once

#include "color/gun.h"

typedef struct {
    double v[3];
} Vector3;

typedef struct {
    Vector3 columns[3];
} Matrix3;

/* base + factor * step */
Vector3 vector3_add_scaled(Vector3 base, double factor, Vector3 step);
Vector3 vector3_scale(Vector3 vector, double factor);
double vector3_dot(Vector3 first, Vector3 second);
bool vector3_equals(Vector3 first, Vector3 second);
Vector3 vector3_from_scalar(double value);
Vector3 vector3_from_rgb(Rgb rgb);
Rgb vector3_to_rgb(Vector3 vector);

Vector3 matrix3_apply(const Matrix3 *matrix, Vector3 vector);

/* The x for which matrix * x = vector; not finite if the matrix is singular. */
Vector3 matrix3_solve(const Matrix3 *matrix, Vector3 vector);
