"""Draws a protocol's items in NumPy from docs/items.md, with no code of the product.

An item is its mapping in the protocol, with numbers for its settings and pixels for its lengths.
Upright boxes, images and text are exact. At any other edge, the pixel is marked as uncertain: the
tests of the compositor cover antialiasing.
"""

import numpy as np
from scipy.fft import next_fast_len
from scipy.ndimage import binary_dilation, map_coordinates

from reference import render_numpy
from reference.composite_numpy import is_in_polygon, measure_edge_distance

EDGE_PX = 0.8  # just over half of a pixel's diagonal
# Cairo flattens curves and finds coverage to 8 bits, so light at a glyph's edge may be off by this.
GLYPH_EDGE_TOLERANCE = 0.005


def is_pattern(item):
    return "gabor" in item or "noise" in item


def is_image(item):
    return "image" in item or "random_image" in item or "images" in item.get("sequence", {})


def rotate_clockwise(point, degrees):
    """`point` is right + 1j * up."""
    return point * np.exp(-1j * np.radians(degrees))


def is_filtered(noise):
    return "band" in noise or "exponent" in noise


def list_outline(item, size):
    """The vertices of a shape with straight edges, as right + 1j * up."""
    width, height = size / 2
    thickness = item.get("line_width", 2 * height / 3 if item["shape"] == "arrow" else 2) / 2
    if item["shape"] == "cross":
        quadrant = np.array([width + 1j * thickness, thickness * (1 + 1j), thickness + 1j * height])
        upper = np.concatenate([quadrant, -quadrant[::-1].conj()])
        return np.concatenate([upper, -upper])
    if item["shape"] == "arrow":
        neck = width - item.get("head_length", min(2 * height, width))
        upper = np.array([-width + 1j * thickness, neck + 1j * thickness, neck + 1j * height])
        return np.concatenate([upper, [width], upper[::-1].conj()])
    if "vertices" in item:
        ends = np.array(item["vertices"]) @ [1, 1j]
        if item["shape"] == "polygon":
            return ends
        normal = 1j * thickness * np.exp(1j * np.angle(ends[1] - ends[0]))
        return np.concatenate([ends + normal, ends[::-1] - normal])
    if item["shape"] == "polygon":
        angles = 2 * np.pi * np.arange(item["sides"]) / item["sides"]
        return width * np.sin(angles) + 1j * height * np.cos(angles)
    height = thickness if item["shape"] == "line" else height
    return np.array([1, -1, -1, 1]) * width + 1j * np.array([1, 1, -1, -1]) * height


class ElementSampler:
    """One element, within a canvas. Arrays are [row, column]."""

    def __init__(self, canvas, item, center, size):
        self.canvas, self.item, self.center = canvas, item, center
        self.size = np.broadcast_to(np.array(size, float), 2)
        self.rotation = item.get("rotation", 0)
        offsets = canvas.x - center[0] + 1j * (center[1] - canvas.y[:, None])
        self.points = rotate_clockwise(offsets, -self.rotation)
        self.is_uncertain = np.zeros(offsets.shape, bool)

    def get_color(self, prefix, default):
        color = self.item.get(f"{prefix}color", self.item.get(f"{prefix}luminance", default))
        display = self.canvas.display
        convert = display.convert_to_direction if is_pattern(self.item) else display.convert_to_rgb
        return convert(color, self.canvas.background)

    def threshold(self, depth_px):
        """1 inside an edge."""
        self.is_uncertain |= abs(depth_px) < EDGE_PX
        return 1.0 * (depth_px > 0)

    def cover_box(self, size):
        if not self.rotation:
            return self.canvas.compute_coverage(self.center, size)
        x, y = abs(self.points.real), abs(self.points.imag)
        return self.threshold(np.minimum(size[0] / 2 - x, size[1] / 2 - y))

    def measure_radius(self, radii):
        radii = np.broadcast_to(radii, 2)
        return np.hypot(self.points.real / radii[0], self.points.imag / radii[1])

    def cover_ellipse(self, size):
        return self.threshold((1 - self.measure_radius(size / 2)) * min(size) / 2)

    def evaluate_aperture(self):
        aperture = self.item.get("aperture", {"shape": "none"})
        aperture = {"shape": aperture} if isinstance(aperture, str) else aperture
        size = np.ones(2) * aperture.get("size", self.size)
        if aperture["shape"] == "circle":
            return self.cover_ellipse(size)
        if aperture["shape"] == "gaussian":
            return np.exp(-(self.measure_radius(aperture.get("sigma", size / 6)) ** 2) / 2)
        if aperture["shape"] == "cosine":
            inward = (1 - self.measure_radius(size / 2)) / aperture.get("ramp", 0.2)
            return np.sin(np.pi / 2 * np.clip(inward, 0, 1)) ** 2
        return 1

    def cover_figure(self, rim_px):
        """With and without its rim."""
        if "dots" in self.item:
            return self.cover_box(self.size), self.cover_box(self.size - 2 * rim_px)
        if self.item["shape"] == "circle":
            return self.cover_ellipse(self.size), self.cover_ellipse(self.size - 2 * rim_px)
        outline = list_outline(self.item, self.size)
        x, y, vertices = self.points.real, self.points.imag, np.c_[outline.real, outline.imag]
        depth = measure_edge_distance(x, y, vertices) * (2 * is_in_polygon(x, y, vertices) - 1)
        # The rim of a cross is square in its inner corners.
        if self.item["shape"] == "cross":
            self.is_uncertain |= (depth > 0) & (depth < 1.5 * rim_px + 1) & (rim_px > 0)
        return self.threshold(depth), self.threshold(depth - rim_px)

    def sample_figure(self):
        """Each of these returns its ink, times its alpha; and that alpha."""
        item = self.item
        is_filled, color = item.get("fill", True), self.get_color("", 0)
        outer, inner = self.cover_figure(item.get("outline", 0 if is_filled else 2))
        rim = (outer - inner)[..., None] * self.get_color("outline_", 0 if is_filled else color)
        return rim + is_filled * inner[..., None] * color, outer - inner * (not is_filled)

    def sample_image(self, image):
        """`image` is gray, RGB, or RGBA that is not premultiplied."""
        coverage = self.cover_box(self.size)
        image = np.atleast_3d(image)
        alpha = image[..., 3:] if image.shape[2] == 4 else np.ones_like(image[..., :1])
        planes = np.dstack([image[..., :3] * alpha, alpha]).transpose(2, 0, 1)
        counts = np.minimum(image.shape[1::-1], np.ceil(self.size - 1e-6)).astype(int)
        columns, rows = (
            render_numpy.build_downsampler(old, new) if new < old else np.eye(new)
            for old, new in zip(image.shape[1::-1], counts, strict=True)
        )
        coordinates = (
            (0.5 - self.points.imag / self.size[1]) * counts[1] - 0.5,
            (0.5 + self.points.real / self.size[0]) * counts[0] - 0.5,
        )
        sampled = [
            map_coordinates(rows @ plane @ columns.T, coordinates, order=1, mode="nearest")
            for plane in planes
        ]
        return coverage[..., None] * np.dstack(sampled[:-1]), coverage * sampled[-1]

    def sample_text(self, is_moving):
        font = self.item.get("font", "DejaVuSans.ttf").replace(" ", "").removesuffix(".ttf")
        is_exact = not (self.rotation or is_moving)
        glyph = render_numpy.Canvas((-48, 48), (-48, 48), 0)
        shift = self.center % 1 if is_exact else np.zeros(2)
        glyph.draw_character("over", shift, self.size[0], self.item["text"], 1, font)
        coordinates = 47.5 + shift[1] - self.points.imag, 47.5 + shift[0] + self.points.real
        alpha = map_coordinates(glyph.pixels, coordinates, order=1)
        # A rotated raster may lie anywhere within a pixel, so edges may reach one pixel further.
        is_edge = binary_dilation((alpha > 1e-4) & (alpha < 1 - 1e-4))
        self.canvas.tolerance += is_edge * (1 if self.rotation else GLYPH_EDGE_TOLERANCE)
        return alpha[..., None] * self.get_color("", 0), alpha

    def evaluate_carrier(self, gabor):
        carrier, wavelength = gabor.get("carrier", "sine"), gabor["wavelength"]
        points = rotate_clockwise(self.points, -gabor["orientation"])
        # In cycles, and the pixels that one cycle spans.
        first, second = points.real / wavelength, points.imag / wavelength
        second_px = wavelength
        if carrier.startswith("radial"):
            first = abs(points) / wavelength
            second = gabor["angular_cycles"] * np.angle(points) / (2 * np.pi)
            second_px = 2 * np.pi * abs(points) / gabor["angular_cycles"]
        waves = [(first + gabor["phase"] / 360, wavelength)]
        if carrier not in ("sine", "square"):
            waves.append((second + gabor["cross_phase"] / 360, second_px))
        if carrier in ("sine", "radial"):
            return np.prod([np.cos(2 * np.pi * cycles) for cycles, _ in waves], 0)
        depths = [(0.25 - abs((cycles + 0.5) % 1 - 0.5)) * px for cycles, px in waves]
        return np.prod([2 * self.threshold(depth) - 1 for depth in depths], 0)

    def sample_noise(self, noise, pattern_seed, frame_seed):
        left, top = np.floor(self.center - self.size / 2 + 1e-4)
        grain, seed = noise["grain"], pattern_seed + frame_seed * noise["dynamic"]
        cell_x = ((self.canvas.x - left) // grain).astype(int)
        cell_y = ((self.canvas.y - top) // grain).astype(int)
        if not is_filtered(noise):
            return render_numpy.sample_noise(cell_x, cell_y, seed)
        shape = np.ceil(self.size[::-1] / grain).astype(int)
        if noise["dynamic"]:
            shape = np.full(2, next_fast_len(4 * max(shape), real=True))
            shift = render_numpy.mix_bits(seed & render_numpy.MASK_32)
            cell_x += (shift & 0xFFFF) * shape[1] >> 16
            cell_y += (shift >> 16) * shape[0] >> 16
        low, high = sorted(grain / np.array(noise["band"])) if "band" in noise else (0, np.inf)
        sample = render_numpy.filter_noise(shape, pattern_seed, low, high, noise.get("exponent", 0))
        return sample[cell_y[:, None] % shape[0], cell_x % shape[1]]

    def sample_pattern(self, is_windowed, noise_seeds):
        gabor, noise = self.item.get("gabor"), self.item.get("noise")
        contrast, window = 0, 1
        if gabor:
            window = np.exp(-(self.measure_radius(gabor.get("sigma", np.inf)) ** 2) / 2)
            contrast = gabor["contrast"] * window * self.evaluate_carrier(gabor)
        if noise:
            contrast += noise["contrast"] * self.sample_noise(noise, *noise_seeds)
        coverage = self.cover_box(self.size)
        alpha = coverage * (window if is_windowed and not noise else 1)
        modulation = (coverage * contrast)[..., None] * self.get_color("", 1)
        return self.canvas.background * (alpha[..., None] + modulation), alpha


class ItemCanvas(render_numpy.Canvas):
    """Its pixels are [row, column, gun], and their tolerance in light is [row, column]."""

    def __init__(self, columns, rows, background, display):
        super().__init__(columns, rows, 0)
        self.background, self.display = np.ones(3) * background, display
        self.pixels = self.pixels[..., None] + self.background
        self.tolerance = np.zeros(self.pixels.shape[:2])

    def crop(self, center, radius):
        """A canvas that shares a part of this one's arrays."""
        low = np.maximum(center - radius, [self.x_edges[0], self.y_edges[0]]).astype(int)
        high = np.minimum(center + radius + 1, [self.x_edges[-1], self.y_edges[-1]]).astype(int)
        part = ItemCanvas((low[0], high[0]), (low[1], high[1]), self.background, self.display)
        origin = np.array([self.x_edges[0], self.y_edges[0]])
        index = tuple(map(slice, (low - origin)[::-1], (high - origin)[::-1]))
        part.pixels, part.tolerance = self.pixels[index], self.tolerance[index]
        return part

    def draw_element(self, item, center, size, image=None, noise_seeds=(), is_moving=False):
        reach = np.hypot(*np.broadcast_to(size, 2)) / 2 + 40 * ("vertices" in item)
        part = self.crop(center, reach + 0.3 * np.max(size) * ("text" in item) + 3)
        sampler = ElementSampler(part, item, center, size)
        mode = item.get("blend", "add" if is_pattern(item) else "over")
        if is_pattern(item):
            ink, alpha = sampler.sample_pattern(mode == "over", noise_seeds)
        elif is_image(item):
            ink, alpha = sampler.sample_image(image)
        else:
            ink, alpha = (
                sampler.sample_text(is_moving) if "text" in item else sampler.sample_figure()
            )
        opacity = item.get("opacity", 1)
        weight = np.atleast_3d(opacity * sampler.evaluate_aperture())
        alpha, neutral = alpha[..., None], alpha[..., None] * self.background
        ink = neutral + item.get("contrast", 1) * (ink - neutral)
        box = opacity * sampler.cover_box(sampler.size)[..., None] if mode == "replace" else None
        view = part.pixels
        part.blend(mode, weight * alpha, weight * ink, box, 1 / self.background ** is_pattern(item))
        view[:] = part.pixels
        part.tolerance += sampler.is_uncertain
