"""Converts a `color` setting by docs/color.md, with no code of the product."""

import colorsys
from dataclasses import dataclass, field

import numpy as np

LUMINANCE_WEIGHTS = np.array([0.6899027, 0.3483219, 0])
SRGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)


def decode_srgb(codes):
    codes = np.asarray(codes) / 255
    return np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)


def convert_dkl_to_cone_contrast(dkl, background_lms):
    weighted = LUMINANCE_WEIGHTS * background_lms
    axes = np.array([[1, 1, 1], [weighted[1], -weighted[0], 0], [0, 0, 1]])
    return dkl @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))


@dataclass
class Display:
    """Each matrix has a column for each gun, and one for black. The default is uncalibrated."""

    xyz: np.ndarray = field(default_factory=lambda: np.c_[SRGB_TO_XYZ, np.zeros(3)])
    lms: np.ndarray | None = None
    gammas: np.ndarray | float = 2.2

    def convert_to_codes(self, light):
        return 255 * np.clip(light, 0, 1) ** (1 / self.gammas)

    def convert_to_rgb(self, color, background):
        """Each gun's light, from 0 to 1."""
        if not isinstance(color, dict):
            return np.ones(3) * color
        [(space, values)] = color.items()
        if space in ("srgb", "hsv"):
            if space == "hsv":
                values = 255 * np.array(colorsys.hsv_to_rgb(values[0] / 360 % 1, *values[1:]))
            return decode_srgb(values)
        if space in ("hue", "lch", "lab", "xyY"):
            matrix, tristimulus = self.xyz, self.convert_to_xyz(space, values)
        else:
            matrix, tristimulus = self.lms, self.convert_to_lms(space, values, background)
        return np.linalg.solve(matrix[:, :3], tristimulus - matrix[:, 3])

    def convert_to_xyz(self, space, values):
        if space == "xyY":
            x, y, luminance = values
            return luminance / y * np.array([x, y, 1 - x - y])
        lightness, a, b = (70, 32, values) if space == "hue" else values
        if space != "lab":
            a, b = a * np.cos(np.radians(b)), a * np.sin(np.radians(b))
        return self.xyz.sum(1) * ((lightness + 16) / 116 + np.array([a / 500, 0, -b / 200])) ** 3

    def convert_to_lms(self, space, values, background):
        if space == "lms":
            return np.array(values)
        if space == "dkl_polar":
            elevation, azimuth = np.radians(values[:2])
            plane = np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)])
            values = values[2] * np.array([np.sin(elevation), *plane])
        background_lms = self.lms @ [*np.ones(3) * background, 1]
        if space != "cone_contrast":
            values = convert_dkl_to_cone_contrast(values, background_lms)
        return background_lms * (1 + np.array(values))

    def convert_to_direction(self, color, background):
        """A pattern's contrast in each gun."""
        rgb = self.convert_to_rgb(color, background)
        is_device_color = not isinstance(color, dict) or color.keys() & {"srgb", "hsv"}
        return rgb if is_device_color else rgb / background - 1
