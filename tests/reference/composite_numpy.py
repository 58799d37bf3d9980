"""Composites scene/shape.h's shapes in NumPy, with no code of the product.

Edges are found by testing a grid of points within each pixel, where the product has formulas.
A shape is a dict of Shape's fields.
"""

from enum import IntEnum

import numpy as np
from scipy.ndimage import map_coordinates

from reference.render_numpy import sample_noise

Kind = IntEnum("Kind", "BOX ELLIPSE CROSS ARROW POLYGON IMAGE TEXT PATTERN DOTS", start=0)
Blend = IntEnum("Blend", "OVER ADD MULTIPLY REPLACE", start=0)
Eye = IntEnum("Eye", "BOTH LEFT RIGHT", start=0)
Aperture = IntEnum("Aperture", "NONE CIRCLE GAUSSIAN COSINE", start=0)
Carrier = IntEnum("Carrier", "SINE SQUARE CHECKERBOARD RADIAL RADIAL_SQUARE", start=0)


class Fields(dict):
    def __missing__(self, key):
        return 0


def is_in_polygon(x, y, vertices):
    """By the winding number, as a sum of angles."""
    relative = (vertices @ [1, 1j])[:, None] - (x + 1j * y).ravel()
    angles = np.angle(np.roll(relative, 1, 0) * relative.conj())
    return (abs(angles.sum(0)) > np.pi).reshape(x.shape)


def measure_edge_distance(x, y, vertices):
    points, corners = x + 1j * y, vertices @ [1, 1j]
    distances = []
    for start, end in zip(corners, np.roll(corners, 1), strict=True):
        along = np.clip(((points - start) / (end - start)).real, 0, 1)
        distances.append(abs(start + along * (end - start) - points))
    return np.min(distances, 0)


def list_vertices(shape):
    width, height = shape["box"][2:]
    if shape["kind"] == Kind.POLYGON:
        return np.reshape(shape["points"], (-1, 2)) * [width, height]
    neck, shaft = width / 2 - shape["head_px"], shape["stroke_px"] / 2
    upper = np.array([[-width / 2, shaft], [neck, shaft], [neck, height / 2]])
    return np.vstack([upper, [width / 2, 0], upper[::-1] * [1, -1]])


def is_in_figure(shape, x, y, inset):
    half_width, half_height = np.array(shape["box"][2:]) / 2 - inset
    in_box = (abs(x) < half_width) & (abs(y) < half_height)
    match shape["kind"]:
        case Kind.ELLIPSE:
            return in_box & (np.hypot(x / half_width, y / half_height) < 1)
        case Kind.CROSS:
            return in_box & (np.minimum(abs(x), abs(y)) < shape["stroke_px"] / 2 - inset)
        case Kind.ARROW | Kind.POLYGON:
            vertices = list_vertices(shape)
            inside = is_in_polygon(x, y, vertices)
            return inside & (measure_edge_distance(x, y, vertices) > inset) if inset else inside
    return in_box


class ShapeSampler:
    """One shape in one eye's view. Arrays are [row, column, sample] or [row, column, gun]."""

    def __init__(self, shape, scene, eye, size, images, sample_count):
        self.shape, self.scene, self.images = shape, scene, images
        self.background = np.round(np.array(scene["background"]) * 65535) / 65535
        self.shift = shape["disparity_px"] / (2 if eye == Eye.LEFT else -2)
        self.size = np.array(shape["box"][2:])
        center = shape["box"][:2] + self.size / 2 + [self.shift, 0]
        rows, columns = np.indices(size[::-1])[..., None] + 0.5
        self.screen_centers = columns - center[0], rows - center[1]
        # A Fibonacci lattice, which unlike a square grid is even along every edge's direction.
        steps = np.arange(sample_count) + 0.5
        self.screen_points = (
            self.screen_centers[0] + steps / sample_count - 0.5,
            self.screen_centers[1] + steps * (5**0.5 - 1) / 2 % 1 - 0.5,
        )
        self.centers = self.rotate(*self.screen_centers, -shape["rotation"])
        self.points = self.rotate(*self.screen_points, -shape["rotation"])
        x, y = self.points
        self.coverage = self.average((abs(x) < self.size[0] / 2) & (abs(y) < self.size[1] / 2))

    def rotate(self, x, y, angle):
        """Clockwise on the glass, where a pixel is `aspect` times as wide as it is high."""
        aspect = self.scene["pixel_aspect_ratio"] or 1
        rotated = (x * aspect + 1j * y) * np.exp(1j * angle)
        return rotated.real / aspect, rotated.imag

    @staticmethod
    def average(samples):
        return samples.mean(-1, keepdims=True)

    def evaluate_aperture(self):
        shape = self.shape
        if not shape["aperture.kind"]:
            return 1
        is_circle = shape["aperture.kind"] == Aperture.CIRCLE
        x, y = self.points if is_circle else self.centers
        radius = np.hypot(x / shape["aperture.radius_x"], y / shape["aperture.radius_y"])
        if is_circle:
            return self.average(radius < 1)
        if shape["aperture.kind"] == Aperture.GAUSSIAN:
            return np.exp(-(radius**2) / 2)
        ramp = shape["aperture.ramp_fraction"]
        return np.cos(np.pi / 2 * np.clip((radius - 1 + ramp) / ramp, 0, 1)) ** 2

    def sample_figure(self):
        shape = self.shape
        outer = self.average(is_in_figure(shape, *self.points, 0))
        inner = self.average(is_in_figure(shape, *self.points, shape["outline_px"]))
        fill = 0 * inner if shape["is_hollow"] else inner
        ink = fill * shape["color"] + (outer - inner) * shape["outline_color"]
        return ink, outer - inner + fill

    def sample_texture(self):
        texels = np.atleast_3d(self.images[self.shape["slot"]]) / 65535
        if self.shape["kind"] == Kind.TEXT:
            texels = np.dstack([np.ones_like(texels) * self.shape["color"], texels])
        alpha = texels[..., 3:] if texels.shape[2] == 4 else np.ones_like(texels[..., :1])
        premultiplied = np.dstack([texels[..., :3] * alpha * np.ones(3), alpha])
        x, y = (self.centers[i][..., 0] / self.size[i] + 0.5 for i in range(2))
        coordinates = y * texels.shape[0] - 0.5, x * texels.shape[1] - 0.5
        planes = premultiplied.transpose(2, 0, 1)
        sampled = np.dstack(
            [map_coordinates(p, coordinates, order=1, mode="nearest") for p in planes]
        )
        return self.coverage * sampled[..., :3], self.coverage * sampled[..., 3:]

    def evaluate_carrier(self, pattern):
        kind = pattern["carrier"]
        is_sinusoid = kind in (Carrier.SINE, Carrier.RADIAL)
        x, down = self.centers if is_sinusoid else self.points
        y = -down
        u = pattern["wave_x"] * x + pattern["wave_y"] * y
        v = pattern["cross_wave_x"] * x + pattern["cross_wave_y"] * y
        if kind in (Carrier.RADIAL, Carrier.RADIAL_SQUARE):
            u = np.hypot(pattern["wave_x"] * x, pattern["wave_y"] * y)
            v = pattern["angular_cycles"] * np.arctan2(y, x)
        carrier = np.cos(u + pattern["phase"])
        if kind not in (Carrier.SINE, Carrier.SQUARE):
            carrier = carrier * np.cos(v + pattern["cross_phase"])
        return carrier if is_sinusoid else self.average(np.sign(carrier))

    def sample_cells(self, pattern, whole_shift):
        """For an unrotated shape, or one turned by a multiple of 90 degrees on whole pixels."""
        corner = np.array(self.shape["box"][:2]) % 1 + self.size / 2 + [self.shift - whole_shift, 0]
        x, y = (
            ((self.centers[i] + corner[i]) // pattern["grain_px"]).astype(int) for i in range(2)
        )
        if pattern["has_noise_texture"]:
            texels = self.images[self.shape["slot"]]
            return (texels[y % texels.shape[0], x % texels.shape[1]] - 32768) / 4096
        seed = pattern["seed"] + pattern["is_dynamic"] * self.scene["noise_seed"]
        cells = np.arange(max(x.max(), y.max()) + 1)
        return sample_noise(cells, cells, seed)[y.clip(0), x.clip(0)]

    def sample_pattern(self):
        """Its light relative to the background, and its alpha."""
        pattern = Fields({k.removeprefix("pattern."): v for k, v in self.shape.items()})
        x, y = self.centers
        scaled = np.hypot(x * pattern["inverse_sigma_x"], y * pattern["inverse_sigma_y"])
        window = np.exp(-(scaled**2) / 2)
        contrast = pattern["contrast"] * window * self.evaluate_carrier(pattern)
        alpha = self.coverage * (window if self.shape["blend"] == Blend.OVER else 1)
        if pattern["noise_contrast"]:
            whole, fraction = divmod(self.shift, 1)
            noise = (1 - fraction) * self.sample_cells(pattern, whole)
            noise += fraction * self.sample_cells(pattern, whole + 1)
            contrast, alpha = contrast + pattern["noise_contrast"] * noise, self.coverage
        return alpha + self.coverage * contrast * self.shape["color"], alpha

    def sample_dots(self):
        shape = self.shape
        for index, point in enumerate(np.reshape(shape["points"], (-1, 2))):
            center = self.rotate(*point, shape["rotation"])
            x = 2 * (self.screen_points[0] - center[0]) / shape["dot.width"]
            y = 2 * (self.screen_points[1] - center[1]) / shape["dot.height"]
            radius = np.maximum(abs(x), abs(y)) if shape["dot.is_square"] else np.hypot(x, y)
            color = np.array(shape["color"])
            if shape["dot.is_bipolar"] and index % 2:
                color = 2 * self.background - color
            alpha = self.average(radius < 1)
            yield alpha * color, alpha

    def draw(self, view):
        shape, background = self.shape, self.background
        is_pattern = shape["kind"] == Kind.PATTERN
        if is_pattern:
            layers = [self.sample_pattern()]
        elif shape["kind"] == Kind.DOTS:
            layers = self.sample_dots()
        else:
            is_texture = shape["kind"] in (Kind.IMAGE, Kind.TEXT)
            layers = [self.sample_texture() if is_texture else self.sample_figure()]
        opacity = 1 - shape["transparency"]
        weight = opacity * self.evaluate_aperture()
        neutral = 1 if is_pattern else background
        for full_value, full_alpha in layers:
            difference = (1 - shape["attenuation"]) * (full_value - full_alpha * neutral)
            value, alpha = weight * (full_alpha * neutral + difference), weight * full_alpha
            ink = value * background if is_pattern else value
            match shape["blend"]:
                case Blend.OVER:
                    view = ink + (1 - alpha) * view
                case Blend.ADD:
                    view = view + ink - alpha * background
                case Blend.MULTIPLY:
                    view = view * (1 - alpha + value)
                case Blend.REPLACE:
                    covered = opacity * self.coverage
                    view = ink + (covered - alpha) * background + (1 - covered) * view
        return view


def composite_scene(scene, eye, size, images=(), sample_count=144):
    """Returns [row, column, gun]. `size` is the width and the height."""
    view = np.ones((*size[::-1], 3)) * np.round(np.array(scene["background"]) * 65535) / 65535
    for shape in map(Fields, scene["shapes"]):
        if shape["eye"] in (Eye.BOTH, eye):
            view = ShapeSampler(shape, Fields(scene), eye, size, images, sample_count).draw(view)
    return view
