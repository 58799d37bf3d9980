"""Draws a frame in NumPy from the manual's definitions, with no code of the product.

Coordinates are pixels from the top left of the screen, and values are linear luminance.
"""

import functools
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.fft import next_fast_len

FONT_DIRECTORY = Path("/usr/share/fonts/truetype/dejavu")
UNITS_PER_EM = 2048
MASK_32 = 0xFFFFFFFF


def philox(key, first, second):
    """The first 64 bits of Philox 4x32-10 (Salmon et al. 2011)."""
    c0, c1, c2, c3 = first & MASK_32, first >> 32, second & MASK_32, second >> 32
    k0, k1 = key & MASK_32, key >> 32
    for _ in range(10):
        low, high = 0xD2511F53 * c0, 0xCD9E8D57 * c2
        c0, c1, c2, c3 = high >> 32 ^ c1 ^ k0, high & MASK_32, low >> 32 ^ c3 ^ k1, low & MASK_32
        k0, k1 = k0 + 0x9E3779B9 & MASK_32, k1 + 0xBB67AE85 & MASK_32
    return c1 << 32 | c0


def derive_key(seed, purpose):
    for letter in purpose.encode():
        seed = philox(seed, letter, 2**64 - 1)
    return seed


def derive_pattern_seed(stimulus_seed, phase_index, pattern_index):
    phase_seed = philox(derive_key(stimulus_seed, "phase"), 0, phase_index) >> 1
    return philox(derive_key(phase_seed, "jitter"), 1 + pattern_index, 0) & MASK_32


def derive_frame_draws(stimulus_seed, refresh_index, jiggle_px):
    """The frame's noise seed, and its jiggle to the right and down."""
    seed, right, down = (philox(stimulus_seed, draw, refresh_index) for draw in range(3))
    count = 2 * jiggle_px + 1
    return seed & MASK_32, right % count - jiggle_px, down % count - jiggle_px


def mix_bits(bits):
    bits = (bits ^ bits >> 16) * 0x85EBCA6B & MASK_32
    bits = (bits ^ bits >> 13) * 0xC2B2AE35 & MASK_32
    return bits ^ bits >> 16


def sample_noise(cell_x, cell_y, seed):
    cells = (cell_y[:, None] << 16 | cell_x).astype(np.uint64) & MASK_32
    bits = mix_bits(mix_bits(cells) ^ np.uint64(seed & MASK_32))
    first, second = ((bits >> 16) + 0.5) / 65536, ((bits & 0xFFFF) + 0.5) / 65536
    return np.sqrt(-2 * np.log(first)) * np.cos(2 * np.pi * second)


def filter_noise(shape, seed, low, high, exponent):
    """A sample of unit SD and that shape. `low` and `high` are in cycles a cell."""
    period = next_fast_len(max(shape), real=True)
    cycles = np.fft.fftfreq(period, 1 / period).round()
    cycles = np.hypot(cycles, cycles[:, None])
    is_in_band = (cycles > 0) & (cycles / period >= low) & (cycles / period <= high)
    # Each row of the spectrum has its own stream, with one draw for each frequency in the band.
    draw_indices = (np.cumsum(is_in_band, 1) - 1)[is_in_band]
    bits = philox(seed, draw_indices.astype("u8"), np.nonzero(is_in_band)[0].astype("u8"))
    radii = np.sqrt(-2 * np.log(((bits >> 41) + 0.5) / 2**23))
    spectrum = np.zeros((period, period), complex)
    phases = np.exp(2j * np.pi * (bits & MASK_32) / 2**32)
    spectrum[is_in_band] = cycles[is_in_band] ** -exponent * radii * phases
    sample = np.fft.ifft2(spectrum).real[: shape[0], : shape[1]]
    return (sample - sample.mean()) / sample.std()


def compute_overlap(edges, low, high):
    """How much of each interval between `edges` lies from `low` to `high`."""
    return np.clip(np.minimum(edges[1:], high) - np.maximum(edges[:-1], low), 0, None)


@functools.cache
def rasterize_glyph(character, font_name="DejaVuSans"):
    """Ink at one pixel to a font unit, and its top left in ems from the center of its line."""
    font = ImageFont.truetype(str(FONT_DIRECTORY / f"{font_name}.ttf"), UNITS_PER_EM)
    left, top, right, bottom = font.getbbox(character)
    canvas = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(canvas).text((-left, -top), character, fill=255, font=font)
    corner = np.array([left - font.getlength(character) / 2, top - sum(font.getmetrics()) / 2])
    return np.asarray(canvas, np.float32) / 255, corner / UNITS_PER_EM


def build_downsampler(source_size, output_size):
    """A triangle of half-width one output pixel, on a fine grid, with mirrored edges."""
    fine = 64
    positions = (np.arange(-source_size * fine, 2 * source_size * fine) + 0.5) / fine
    scale = source_size / output_size
    centers = (np.arange(output_size)[:, None] + 0.5) * scale
    weights = np.clip(1 - abs(positions - centers) / scale, 0, None)
    before, inside, after = weights.reshape(output_size, 3, source_size, fine).sum(3).swapaxes(0, 1)
    matrix = before[:, ::-1] + inside + after[:, ::-1]
    return matrix / matrix.sum(1, keepdims=True)


class Canvas:
    """A part of the screen: columns and rows from the first to before the second of each pair."""

    def __init__(self, columns, rows, background):
        self.x_edges, self.y_edges = (
            np.arange(columns[0], columns[1] + 1),
            np.arange(rows[0], rows[1] + 1),
        )
        self.x, self.y = self.x_edges[:-1] + 0.5, self.y_edges[:-1] + 0.5
        self.background = background
        self.pixels = np.full((len(self.y), len(self.x)), background, float)

    def compute_coverage(self, center, size):
        (left, top), (right, bottom) = center - size / 2, center + size / 2
        return np.outer(
            compute_overlap(self.y_edges, top, bottom), compute_overlap(self.x_edges, left, right)
        )

    def blend(self, mode, alpha, ink, box=None, gain=1):
        """`ink` is luminance times `alpha`."""
        if mode == "add":
            self.pixels += ink - alpha * self.background
        elif mode == "multiply":
            self.pixels *= 1 - alpha + gain * ink
        else:
            box = alpha if box is None or mode == "over" else box
            self.pixels = (1 - box) * self.pixels + ink + (box - alpha) * self.background

    def draw_character(self, mode, center, em_px, character, luminance, font_name="DejaVuSans"):
        ink, corner = rasterize_glyph(character, font_name)
        weights = []
        for axis, edges in enumerate((self.x_edges, self.y_edges)):
            steps = np.arange(ink.shape[1 - axis] + 1) / UNITS_PER_EM
            units = center[axis] + (corner[axis] + steps) * em_px
            weights.append(compute_overlap(units, edges[:-1, None], edges[1:, None]).astype("f4"))
        alpha = weights[1] @ ink @ weights[0].T
        self.blend(mode, alpha, alpha * luminance)


def convert_to_codes(luminance):
    """For the virtual display: 8 bits and a gamma of 2.2, not rounded."""
    return 255 * np.clip(luminance, 0, 1) ** (1 / 2.2)


def convert_to_luminance(codes):
    return (np.asarray(codes) / 255) ** 2.2
