#include "color/matrix3.h"

Vector3 vector3_add_scaled(Vector3 base, double factor, Vector3 step)
{
    for (int i = 0; i < 3; i++)
        base.v[i] += factor * step.v[i];
    return base;
}

Vector3 vector3_scale(Vector3 vector, double factor)
{
    return vector3_add_scaled((Vector3){}, factor, vector);
}

double vector3_dot(Vector3 first, Vector3 second)
{
    return first.v[0] * second.v[0] + first.v[1] * second.v[1] + first.v[2] * second.v[2];
}

bool vector3_equals(Vector3 first, Vector3 second)
{
    return first.v[0] == second.v[0] && first.v[1] == second.v[1] && first.v[2] == second.v[2];
}

Vector3 vector3_from_scalar(double value)
{
    return (Vector3){{value, value, value}};
}

Vector3 vector3_from_rgb(Rgb rgb)
{
    return (Vector3){{rgb.r, rgb.g, rgb.b}};
}

Rgb vector3_to_rgb(Vector3 vector)
{
    return (Rgb){.r = (float)vector.v[0], .g = (float)vector.v[1], .b = (float)vector.v[2]};
}

Vector3 matrix3_apply(const Matrix3 *matrix, Vector3 vector)
{
    Vector3 product = {};
    for (int i = 0; i < 3; i++)
        product = vector3_add_scaled(product, vector.v[i], matrix->columns[i]);
    return product;
}

static double compute_determinant(const Matrix3 *matrix)
{
    const double *a = matrix->columns[0].v;
    const double *b = matrix->columns[1].v;
    const double *c = matrix->columns[2].v;
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* Cramer's rule. */
Vector3 matrix3_solve(const Matrix3 *matrix, Vector3 vector)
{
    double determinant = compute_determinant(matrix);
    Vector3 solution;
    for (int i = 0; i < 3; i++) {
        Matrix3 replaced = *matrix;
        replaced.columns[i] = vector;
        solution.v[i] = compute_determinant(&replaced) / determinant;
    }
    return solution;
}
