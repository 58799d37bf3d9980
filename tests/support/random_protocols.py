"""Random protocols with every kind of item, for tests/session/test_random_protocols.py.

Each numeric setting is a constant, a column of the conditions, a random variable, the level, a
function of time, of an element's index or of the observer's input, or a variable of an array.
"""

import json
from dataclasses import dataclass

import numpy as np
import pytest

from reference.items_numpy import is_image, is_pattern

FRAME_MS = 1000 / 60
TRIAL_COUNT = 2
# The number of interleaved sets of each.
DOT_ALGORITHMS = {
    "white-noise": 1,
    "movshon-newsome": 3,
    "limited-lifetime": 3,
    "brownian": 1,
    "random-direction": 1,
}
KINDS = [
    *("gabor", "grating", "noise", "gabor_in_noise", "random_image", "text", "dots", "image"),
    *("filtered_noise", "file"),
    *("circle", "rectangle", "line", "polygon", "cross", "arrow", "segment", "vertices"),
    *("square", "checkerboard", "radial", "radial-square", "texts", "images"),
    *DOT_ALGORITHMS,
]
FONTS = ["DejaVu Serif", "DejaVuSansMono.ttf"]
MOVIE_LENGTH = 4
IMAGE_FILES = {"gray.png": "L", "color.png": "RGB", "transparent.png": "RGBA"}

# The range of each coordinate, within the gamut.
COLOR_SPACES = {
    "srgb": [(150, 215)] * 3,
    "hsv": [(0, 360), (0, 0.25), (0.75, 0.85)],
    "lab": [(65, 80), (-15, 15), (-15, 15)],
    "lch": [(65, 80), (0, 20), (0, 360)],
    "hue": [(0, 360)],
}
CALIBRATED_COLOR_SPACES = {
    "xyY": [(0.29, 0.32), (0.3, 0.34), (35, 60)],
    "lms": [(52, 55), (44, 47), (20, 35)],
    "cone_contrast": [(-0.03, 0.03), (-0.03, 0.03), (-0.3, 0.3)],
    "dkl": [(-0.3, 0.3), (-0.05, 0.05), (-0.3, 0.3)],
    "dkl_polar": [(-90, 90), (0, 360), (0.02, 0.08)],
}

# Each input as a fraction of its range, and the settings of a phase in which a simulated observer
# changes it.
CLICK = {"type": "click", "target": ["300 px", "-90 px"], "tolerance": "9 px", "pointer": False}
ADJUSTMENT = {"type": "adjust", "range": [0, 1]}
FIXATION = {"at": ["-250 px", "70 px"], "radius": "900 px"}
INPUTS = {
    "mouse_x": (0.5, 1 / 1920, {"response": CLICK | {"name": "pointed"}}),
    "mouse_y": (0.5, 1 / 256, {"response": CLICK | {"name": "pointed"}}),
    "gaze_x": (0.5, 1 / 1920, {"fixation": FIXATION}),
    "gaze_y": (0.5, 1 / 256, {"fixation": FIXATION}),
    "value": (0, 1, {"response": ADJUSTMENT | {"name": "setting"}}),
}

# Each goes from 0 to 1 at most: its text, and its value from t, frame and index. They are slow
# enough for three turning spokes to stay below the Nyquist limit.
COURSES = {
    "t": ("8 * t", lambda t, frame, index: 8 * t),
    "frame": ("mod(frame, 3) / 2", lambda t, frame, index: frame % 3 / 2),
    "sine": ("(1 + sin(15 * t)) / 2", lambda t, frame, index: (1 + np.sin(15 * t)) / 2),
    "index": ("mod(index, 4) / 3", lambda t, frame, index: index % 4 / 3),
}


@dataclass
class Setting:
    """A number from `low` to `high`. With a `step`, the display shows only multiples of that."""

    low: float
    high: float
    unit: str = ""
    step: float = 0
    shown_column: str = ""
    may_change: bool = True  # within a phase
    source: str = "constant"
    name: str = ""
    value: float = 0
    offset: float = 0  # the setting is its field plus this

    def format(self):
        if self.source == "constant":
            return f"{self.value!r}{self.unit}"
        if self.source in COURSES | INPUTS:
            return f"${{{self.low} + {self.high - self.low} * {self.format_fraction()}}}{self.unit}"
        field = f"${{{self.name} + {self.offset}}}" if self.offset else f"${self.name}"
        return field + self.unit

    def format_fraction(self):
        if self.source in COURSES:
            return COURSES[self.source][0]
        offset, gain, _ = INPUTS[self.source]
        return f"({offset} + {gain} * {self.source})"

    def read(self, row, frame=0, index=0):
        """Its value by the export's `row`, whose "inputs" are the phase's rows of the frame log."""
        if self.source == "constant":
            return self.value
        if self.source == "element":
            return json.loads(row[self.shown_column])[index]
        if self.source in COURSES:
            fraction = COURSES[self.source][1](frame * FRAME_MS / 1000, frame, index)
            return self.low + (self.high - self.low) * fraction
        if self.source in INPUTS:
            offset, gain, _ = INPUTS[self.source]
            fraction = offset + gain * float(row["inputs"][frame][self.source])
            return self.low + (self.high - self.low) * fraction
        value = float(row[self.name]) + self.offset
        if not self.step:
            return value
        shown = float(row[self.shown_column])
        if self.source == "column":
            assert abs(shown - value) <= 0.56 * self.step
            value = shown
        whole = round(value / self.step) * self.step
        assert value == pytest.approx(whole, abs=0.01), self
        assert shown == pytest.approx(whole, abs=0.01)
        return whole


def map_settings(node, function):
    if isinstance(node, Setting):
        return function(node)
    if isinstance(node, dict):
        return {key: map_settings(value, function) for key, value in node.items()}
    return [map_settings(value, function) for value in node] if isinstance(node, list) else node


def list_settings(node):
    settings = []
    map_settings(node, settings.append)
    return settings


class ItemGenerator:
    def __init__(self, rng, name, kind, is_calibrated):
        self.rng, self.name, self.kind, self.is_calibrated = rng, name, kind, is_calibrated
        self.is_image = kind in ("image", "random_image", "images", "file")
        may_round = self.is_image or KINDS.index(kind) < KINDS.index("circle")
        self.is_on_pixels = may_round and self.flip(0.5 if self.is_image else 0.2)
        # The size of its sample would depend on where it lies within a pixel.
        self.is_on_pixels |= kind == "filtered_noise"

    def flip(self, probability):
        return bool(self.rng.random() < probability)

    def choose(self, *values):
        return values[self.rng.integers(len(values))]

    def create_length(self, low, high, label="", may_change=True):
        step = int(self.is_on_pixels)
        return Setting(low, high, " px", step, f"{self.name}_shown_{label}", may_change)

    def create_size(self, low, high):
        # A texture whose size changes is resampled twice, which has a test of its own.
        labels = ("width_px", "height_px")
        return [self.create_length(low, high, label, not self.is_image) for label in labels]

    def create_color(self):
        use_calibration = self.is_calibrated and self.flip(0.8)
        space, ranges = self.choose(
            *(CALIBRATED_COLOR_SPACES if use_calibration else COLOR_SPACES).items()
        )
        coordinates = [Setting(low, high) for low, high in ranges]
        return {space: coordinates[0] if space == "hue" else coordinates}

    def create_ink(self, prefix=""):
        if self.flip(0.7 if self.is_calibrated else 0.3):
            return {f"{prefix}color": self.create_color()}
        if self.flip(0.4):
            return {f"{prefix}color": [Setting(0.3, 0.7) for _ in range(3)]}
        return {f"{prefix}luminance": Setting(0.3, 0.7)}

    def create_pattern(self):
        gabor = {
            "contrast": Setting(0.02, 0.15),
            "wavelength": Setting(4, 30, " px"),
            "orientation": Setting(-180, 180),
            "phase": Setting(0, 360),
        }
        noise = {
            "contrast": Setting(0.02, 0.06),
            "grain": Setting(1, 6, " px", 1, f"{self.name}_shown_grain_px"),
            "dynamic": self.flip(0.5),
        }
        item = {"size": self.create_size(6, 70)}
        if self.flip(0.3):
            item["color"] = [Setting(-1, 1) for _ in range(3)]
        elif self.flip(0.7 if self.is_calibrated else 0.3):
            item["color"] = self.create_color()
        if self.kind == "filtered_noise":
            return item | {"size": self.create_size(40, 70), "noise": noise | self.create_filter()}
        if self.kind == "gabor":
            del item["size"]
            return item | {"gabor": gabor | {"sigma": Setting(2.5, 9, " px")}}
        if self.kind == "noise":
            return item | {"noise": noise}
        if self.kind == "gabor_in_noise":
            return item | {"gabor": gabor | {"sigma": Setting(3, 20, " px")}, "noise": noise}
        if self.kind != "grating":
            gabor |= {"carrier": self.kind, "wavelength": Setting(16, 40, " px")}
        if self.kind not in ("grating", "square"):
            gabor["cross_phase"] = Setting(0, 360)
        if self.kind.startswith("radial"):
            gabor["angular_cycles"] = self.choose(1, 2, 3)
        return item | {"gabor": gabor}

    def create_filter(self):
        band = [Setting(*bounds, " px", may_change=False) for bounds in [(7, 10), (18, 30)]]
        band, exponent = {"band": band}, {"exponent": Setting(0.5, 2, may_change=False)}
        grain = {"grain": Setting(1, 3, " px", 1, f"{self.name}_shown_grain_px")}
        return grain | self.choose(band, exponent, band | exponent)

    def create_dot_field(self, algorithm):
        # These two choose each signal dot at random, so that only full coherence has a known count.
        is_binomial = algorithm in ("white-noise", "movshon-newsome")
        field = {
            "algorithm": algorithm,
            "count": 6,
            "coherence": self.choose(1, -1) if is_binomial else Setting(-1, 1),
            "dot_size": Setting(3, 5, " px", may_change=False),
            "dot_shape": self.choose("circle", "square"),
            "speed": Setting(60, 200, " px"),
            "direction": Setting(0, 360),
        }
        if self.flip(0.3):
            field["lifetime"] = f"{2 * DOT_ALGORITHMS[algorithm]} frames"
        field["polarity"] = self.choose("single", "mixed")
        # The dark dots must stay above black on the darkest background.
        luminance = 0.79 if field["polarity"] == "mixed" else 1
        return {"dot_field": field, "size": "160 px", "luminance": luminance}

    def create_shape(self):
        item = {"shape": self.kind, "size": self.create_size(30, 60)} | self.create_ink()
        if self.kind in ("segment", "vertices"):
            corners = [(-1, -1), (1, 1)] if self.kind == "segment" else [(-1, -1), (1, -1), (1, 1)]
            del item["size"]
            item["shape"] = "line" if self.kind == "segment" else "polygon"
            item["vertices"] = [
                [Setting(17 * sign - 7, 17 * sign + 7, " px") for sign in corner]
                for corner in corners
            ]
        if self.kind == "line":
            item["size"] = item["size"][0]
        if item["shape"] in ("line", "cross") or (self.kind == "arrow" and self.flip(0.5)):
            item["line_width"] = Setting(7, 12, " px")
        if self.kind == "arrow" and self.flip(0.5):
            item["head_length"] = Setting(12, 25, " px")
        if self.kind == "polygon":
            item["sides"] = self.choose(3, 4, 5, 6)
        if item["shape"] != "line" and self.flip(0.5):
            item |= {"outline": Setting(2.5, 4, " px"), "fill": self.flip(0.5)}
            item |= self.create_ink("outline_") if item["fill"] else {}
        return item

    def create_text(self):
        letters = [self.choose(*"EOgH%Ä") for _ in range(3)]
        item = {"size": self.create_length(12, 56, "size_px", False)} | self.create_ink()
        item |= {"font": self.choose(*FONTS)} if self.flip(0.4) else {}
        if self.kind == "text":
            return item | {"text": letters[0]}
        texts = self.choose(letters, " ".join(letters))
        return item | {"sequence": self.create_sequence() | {"texts": texts}}

    def create_sequence(self):
        durations = {
            "duration": f"{self.choose(1, 2)} frames",
            "gap": f"{self.choose(0, 1)} frames",
        }
        return durations | {"loop": True}

    def create_content(self):
        if self.is_image:
            movie = {"images": "masks"} | self.create_sequence()
            return {"size": self.create_size(6, 70)} | {
                "image": {"image": "stimulus"},
                "file": {
                    "image": self.choose(*IMAGE_FILES),
                    "encoding": self.choose("srgb", "linear"),
                },
                "random_image": {"random_image": "masks"},
                "images": {"sequence": movie},
            }[self.kind]
        if self.kind in ("text", "texts"):
            return self.create_text()
        if self.kind == "dots":
            return (
                {
                    "dots": [[f"{x} px" for x in self.rng.integers(-9, 10, 2)] for _ in range(2)],
                    "size": self.create_size(1, 30),
                    "outline": self.create_length(1, 4, "outline_px"),
                }
                | self.create_ink()
                | self.create_ink("outline_")
            )
        if self.kind in DOT_ALGORITHMS:
            return self.create_dot_field(self.kind)
        is_shape = KINDS.index("circle") <= KINDS.index(self.kind) <= KINDS.index("vertices")
        return self.create_shape() if is_shape else self.create_pattern()

    def create_array(self):
        array = {"count": self.choose(2, 3, 4), "rotation": Setting(-90, 90)}
        return array | self.choose(
            {"layout": "ring", "radius": Setting(5, 25, " px"), "shuffle": False},
            {"layout": "grid", "columns": 2, "spacing": [Setting(5, 30, " px") for _ in range(2)]},
            {"layout": "random", "size": "36 px", "min_distance": "12 px", "rotation": 0},
        )

    def create_modifiers(self, item):
        modifiers = {}
        if "noise" not in item and self.flip(0.35):
            modifiers["rotation"] = Setting(-180, 180)
        if self.flip(0.3):
            modifiers["opacity"] = Setting(0.2, 1)
        if self.flip(0.3):
            modifiers["contrast"] = Setting(0.3, 1.2)
        is_text = self.kind in ("text", "texts")
        if not is_text and "vertices" not in item and self.kind != "line" and self.flip(0.3):
            modifiers["aperture"] = self.choose(
                *("circle", "gaussian", "cosine"),
                {"shape": "circle", "size": Setting(10, 50, " px")},
                {"shape": "gaussian", "sigma": Setting(5, 20, " px")},
                {"shape": "cosine", "size": Setting(20, 50, " px"), "ramp": Setting(0.2, 1)},
            )
        if self.flip(0.4):
            has_box = is_pattern(item) or is_image(item) or "dots" in item
            modifiers["blend"] = self.choose("add", "over", "multiply", *["replace"] * has_box)
        if not self.is_on_pixels and self.kind not in ("random_image", "images") and self.flip(0.3):
            modifiers["array"] = self.create_array()
        if "sequence" not in item and not self.is_image and self.flip(0.1):
            modifiers["sequence"] = self.create_sequence() | {"count": 2}
        return modifiers

    def create_item(self, is_stereo):
        item = self.create_content()
        item["at"] = [self.create_length(-25, 25, "x_px"), self.create_length(-25, 25, "y_px")]
        item["placement"] = "pixel" if self.is_on_pixels else "exact"
        if "dot_field" not in item:
            item |= self.create_modifiers(item)
        if is_stereo:
            item["eye"] = self.choose("left", "right", "both", "both")
        if is_stereo and "noise" not in item and self.kind not in ("text", "texts"):
            item["disparity"] = Setting(-8, 8, " px")
        if is_stereo and "dot_field" in item and item["eye"] == "both":
            item["dot_field"]["center_size"] = Setting(80, 120, " px")
            item["dot_field"]["center_disparity"] = Setting(-8, 8, " px")
        return item


def assign_sources(rng, settings, has_columns):
    """Returns the setting that the level drives."""
    for index, setting in enumerate(settings):
        value = rng.uniform(setting.low, setting.high)
        step = setting.step
        setting.value = round(round(value / step) * step if step else value, 4)
        sources = ["constant", "variable", "column" if has_columns and step < 2 else "constant"]
        setting.source, setting.name = str(rng.choice(sources, p=[0.6, 0.2, 0.2])), f"v{index}"
    driven = settings[rng.integers(len(settings))]
    driven.source, driven.name = "level", "level"
    driven.offset = driven.low - 1 if driven.low <= 0 else 0
    return driven


def assign_element_sources(rng, name, item, input_name):
    """Makes some constants depend on the time, on the element, or on the input, if there is one."""
    for setting in list_settings(item):
        if setting.source != "constant" or setting.step or not setting.may_change:
            continue
        is_in_array = "array" in item and not any(
            setting is s for s in list_settings(item["array"])
        )
        if rng.random() < 0.15:
            setting.source = str(rng.choice(["t", "frame", "sine"]))
        elif input_name and rng.random() < 0.3:
            setting.source = input_name
        elif is_in_array and rng.random() < 0.3:
            setting.source = str(rng.choice(["index", "element"]))
        if setting.source == "element":
            setting.shown_column = f"{name}_{setting.name}"
            variables = item["array"].setdefault("variables", {})
            variables[setting.name] = {"uniform": [setting.low, setting.high]}


def create_procedure(rng, setting):
    low, high = setting.low - setting.offset, setting.high - setting.offset
    levels = rng.uniform(low, high, 3)
    levels = np.unique(np.round(levels / setting.step) * setting.step) if setting.step else levels
    return [
        {"method": "staircase", "range": [low, high], "factor": 1.37, "down": 1},
        {"method": "staircase", "range": [low, high], "step": (high - low) / 7.3, "down": 1},
        {"method": "quest", "range": [low, high]},
        {"method": "constant", "levels": levels.round(4).tolist()},
    ][rng.integers(4)]


def create_protocol(seed, is_stereo, is_calibrated):
    """Returns it with Setting objects, and as text. Consecutive seeds go through all KINDS."""
    rng = np.random.default_rng(seed)
    kinds = [KINDS[seed % len(KINDS)]]
    has_dots = kinds[0] in DOT_ALGORITHMS
    if not has_dots:
        kinds += map(str, rng.choice(KINDS[: -len(DOT_ALGORITHMS)], rng.integers(1, 3)))
    items = {
        f"i{index}": ItemGenerator(rng, f"i{index}", kind, is_calibrated).create_item(is_stereo)
        for index, kind in enumerate(kinds)
    }
    duration_ms = FRAME_MS * np.array([6, 8] if has_dots else [2, 4])
    stimulus = {
        "name": "test",
        "duration": Setting(*duration_ms.tolist(), " ms", FRAME_MS, "test_shown_ms"),
        "show": list(items),
        "stimulus": True,
    }
    if not has_dots and rng.random() < 0.2:
        stimulus["jiggle"] = Setting(1, 4, " px", 1, "test_shown_jiggle_px")
    settings = list_settings([items, stimulus])
    stimulus["shift"] = [Setting(-4, 4, " px", value=int(rng.integers(-4, 5))) for _ in range(2)]
    has_conditions = "image" not in kinds
    driven = assign_sources(rng, settings, has_conditions)
    phases = [{"name": "wait", "duration": "1 frame"}, stimulus]
    input_name = list(INPUTS)[seed // 3 % len(INPUTS)] if seed % 3 == 0 else None
    if input_name:
        stimulus |= INPUTS[input_name][2]
        phases.append({"name": "answer", "duration": "4 frames", "until": "response"})
    for name, item in items.items():
        assign_element_sources(rng, name, item, input_name)

    session = {"name": "main", "trials": TRIAL_COUNT, "procedure": create_procedure(rng, driven)}
    columns = [setting for setting in settings if setting.source == "column"]
    rows = [
        {"target": target} | {s.name: round(rng.uniform(s.low, s.high), 3) for s in columns}
        for target in ("left", "right")
    ]
    session |= {"conditions": rows} if has_conditions else {"stimuli": "pictures", "reuse": True}
    background = rng.uniform(0.4, 0.55, 3).round(3).tolist()
    protocol = {
        "name": f"p{seed}",
        "background": background if not has_dots and rng.random() < 0.25 else background[0],
        "dither": True,
        "keys": {"left": "left", "right": "right"},
        "variables": {
            s.name: {"uniform": [s.low, s.high]} for s in settings if s.source == "variable"
        },
        "items": items,
        "trials": {"plain": phases},
        "sessions": [session],
    }
    return protocol, json.dumps(map_settings(protocol, Setting.format), ensure_ascii=False)
