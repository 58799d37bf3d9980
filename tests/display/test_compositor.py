"""The compositor's linear light, against NumPy."""

import itertools
import json
import os
import subprocess

import numpy as np
import pytest

from reference.composite_numpy import Aperture, Blend, Carrier, Eye, Kind, composite_scene
from support.cli import BUILD

SIZE = (40, 36)
GRAY = [0.5] * 3
RNG = np.random.default_rng(0)
IMAGES = [RNG.integers(0, 65536, (9, 7, channels)).squeeze() for channels in (1, 3, 4)]
IMAGES += [RNG.integers(0, 65536, (20, 24)), RNG.integers(26000, 40000, (5, 6))]
GRAY_SLOT, RGB_SLOT, RGBA_SLOT, TEXT_SLOT, NOISE_SLOT = range(5)
WHOLE_BOX = [8, 8, 24, 20]
BOX = [7.3, 8.6, 24.5, 19.2]
STAR = [
    radius * function(np.pi * i / 5)
    for i, radius in enumerate([0.5, 0.25] * 5)
    for function in (np.sin, np.cos)
]
WAVE = {"kind": Kind.PATTERN, "pattern.contrast": 0.6, "pattern.wave_x": 0.5, "pattern.phase": 1}
RADIAL = WAVE | {"pattern.wave_y": 0.5, "pattern.angular_cycles": 3, "pattern.cross_phase": 0.4}
NOISE = {"kind": Kind.PATTERN, "pattern.noise_contrast": 0.2, "pattern.grain_px": 2}
DOTS = {"kind": Kind.DOTS, "points": [-9.3, -7.2, 0.4, 0.1, 1.9, 1.2, 10, 6.5, -4, 8]}
FIGURES = {
    "box": {"kind": Kind.BOX},
    "ellipse": {"kind": Kind.ELLIPSE},
    "cross": {"kind": Kind.CROSS, "stroke_px": 6.4},
    "arrow": {"kind": Kind.ARROW, "stroke_px": 7.5, "head_px": 11},
    "star": {"kind": Kind.POLYGON, "points": STAR},
}
ELEMENTS = FIGURES | {
    "gray image": {"kind": Kind.IMAGE, "slot": GRAY_SLOT},
    "RGB image": {"kind": Kind.IMAGE, "slot": RGB_SLOT},
    "RGBA image": {"kind": Kind.IMAGE, "slot": RGBA_SLOT},
    "text": {"kind": Kind.TEXT, "slot": TEXT_SLOT, "box": [7.25, 8.5, 24, 20]},
    "gabor": WAVE | {"pattern.inverse_sigma_x": 0.2, "pattern.inverse_sigma_y": 0.15},
    "square wave": WAVE | {"pattern.carrier": Carrier.SQUARE, "pattern.wave_y": 0.2},
    "checkerboard": WAVE | {"pattern.carrier": Carrier.CHECKERBOARD, "pattern.cross_wave_y": 0.7},
    "radial": RADIAL | {"pattern.carrier": Carrier.RADIAL},
    "rings": WAVE | {"pattern.carrier": Carrier.RADIAL_SQUARE, "pattern.wave_y": 0.5},
    "round dots": DOTS | {"dot.width": 4.2, "dot.height": 4.2, "dot.is_bipolar": True},
    "square dots": DOTS | {"dot.width": 2.5, "dot.height": 3, "dot.is_square": True},
}
# At an oblique edge the product's pixel is a square along the edge or the shape's axes, and the
# reference's is upright: up to 0.043 apart. The reference's 89 samples add about 0.02.
EDGE_TOLERANCE = 0.06
# A polygon's outline is found by distance, which is up to 0.25 from the area at a right angle.
CORNER_TOLERANCE = 0.25 * 0.6


def make_shape(*parts, **fields):
    shape = {"box": BOX, "color": [1, 1, 1]}
    for part in (*parts, fields):
        shape |= part
    return shape


def make_scene(*shapes, background=GRAY, **fields):
    return {"background": background, "shapes": list(shapes)} | fields


@pytest.fixture
def composite(tmp_path):
    """Returns [scene, eye, row, column, gun]."""

    def run(scenes, size=SIZE, env=None):
        images = [
            dict(zip(("height", "width", "channel_count"), np.atleast_3d(image).shape, strict=True))
            | {"samples": image.ravel().tolist()}
            for image in IMAGES
        ]
        document = {"width": size[0], "height": size[1], "images": images, "scenes": scenes}
        (tmp_path / "scenes.json").write_text(json.dumps(document))
        command = [BUILD / "tests/display/composite_scenes", "scenes.json", "views.npy"]
        subprocess.run(command, cwd=tmp_path, check=True, env=os.environ | (env or {}))
        return np.load(tmp_path / "views.npy")

    return run


def assert_match(composite, scenes, tolerance, eyes=(Eye.LEFT,), sample_count=89):
    """`scenes` is a dict, whose keys name a failure."""
    for (name, scene), views in zip(scenes.items(), composite(list(scenes.values())), strict=True):
        for eye in eyes:
            error = views[eye - 1] - composite_scene(scene, eye, SIZE, IMAGES, sample_count)
            assert abs(error).max() < tolerance, name
            assert abs(error.mean()) < tolerance / 100, name


def test_each_element_in_each_blend_mode(composite):
    scenes = {}
    for (name, element), blend in itertools.product(ELEMENTS.items(), Blend):
        if element["kind"] == Kind.DOTS and blend == Blend.REPLACE:
            continue
        for color, beneath in (([1] * 3, [0.3] * 3), ([0.9, 0.2, 0.6], [0.1, 0.7, 0.4])):
            scenes[name, blend.name, *color] = make_scene(
                make_shape(box=[0, 0, 21, 36], color=beneath),
                make_shape(element, blend=blend, color=color),
            )
    assert_match(composite, scenes, EDGE_TOLERANCE)


def test_rotation_opacity_contrast_and_apertures_apply_to_each_element(composite):
    aperture = {"aperture.radius_x": 11, "aperture.radius_y": 8, "aperture.ramp_fraction": 0.4}
    kinds = itertools.cycle(Aperture)
    blends = itertools.cycle([Blend.OVER, Blend.ADD, Blend.MULTIPLY])
    scenes = {
        (name, rotation): make_scene(
            make_shape(box=[0, 0, 21, 36], color=[0.1, 0.7, 0.4]),
            make_shape(
                element,
                aperture | {"aperture.kind": next(kinds)},
                blend=next(blends),
                color=[0.9, 0.2, 0.6],
                rotation=rotation,
                transparency=0.25,
                attenuation=0.2,
            ),
            background=[0.4, 0.5, 0.3],
            pixel_aspect_ratio=1.1,
        )
        for name, element in ELEMENTS.items()
        for rotation in (0, 0.5, np.pi / 2, -2.2, 3)
    }
    assert_match(composite, scenes, EDGE_TOLERANCE)


def test_outlined_and_hollow_figures(composite):
    scenes = {
        (name, is_hollow): make_scene(
            make_shape(box=[0, 0, 21, 36], color=[0.3] * 3),
            make_shape(
                figure,
                outline_px=1.5,
                outline_color=[0.5, 0, 0.5],
                is_hollow=is_hollow,
                color=[0.6] * 3,
            ),
        )
        for name, figure in FIGURES.items()
        for is_hollow in (False, True)
    }
    assert_match(composite, scenes, CORNER_TOLERANCE)


def test_smooth_elements_are_exact(composite):
    noise = NOISE | {"pattern.seed": 7, "pattern.is_dynamic": True}
    elements = {name: ELEMENTS[name] for name in ("gabor", "radial", "RGB image", "RGBA image")}
    elements |= {"noise": noise, "gabor in noise": noise | ELEMENTS["gabor"]}
    elements["noise texture"] = NOISE | {"pattern.has_noise_texture": True, "slot": NOISE_SLOT}
    scenes = {
        (name, rotation, *color): make_scene(
            make_shape(element, box=WHOLE_BOX, color=color, rotation=rotation), noise_seed=11
        )
        for name, element in elements.items()
        for rotation in (0, np.pi / 2)
        for color in ([1, 1, 1], [1, -0.3, 0.1])
    }
    assert_match(composite, scenes, 1e-4, sample_count=5)


def test_pattern_multiplies_a_gun_whose_background_is_zero(composite):
    scene = make_scene(
        make_shape(box=WHOLE_BOX, color=GRAY),
        make_shape(WAVE, box=WHOLE_BOX, blend=Blend.MULTIPLY),
        background=[0.5, 0, 0],
    )
    assert_match(composite, {"scene": scene}, 1e-4, sample_count=5)


def test_dynamic_noise_texture_is_shifted_cyclically(composite):
    shape = make_shape(NOISE, box=[0, 0, 6, 5], slot=NOISE_SLOT)
    shape |= {"pattern.grain_px": 1, "pattern.has_noise_texture": True, "pattern.is_dynamic": True}
    views = composite([make_scene(shape, noise_seed=seed) for seed in range(20)])[:, 0, :5, :6, 0]
    expected = 0.5 + 0.1 * (IMAGES[NOISE_SLOT] - 32768) / 4096
    shifts = [
        shift
        for view in views
        for shift in np.ndindex(5, 6)
        if np.allclose(view, np.roll(expected, shift, (0, 1)), atol=1e-4)
    ]
    assert len(shifts) == 20
    assert len(set(shifts)) > 10


def test_each_eye_has_its_shapes_and_half_of_the_disparity(composite):
    elements = ELEMENTS | {"noise": NOISE | {"box": WHOLE_BOX}}
    scenes = {
        name: make_scene(
            make_shape(box=[1, 1, 5, 5], eye=Eye.LEFT),
            make_shape(box=[33, 1, 5, 5], eye=Eye.RIGHT, color=[0, 0, 0]),
            make_shape(element, disparity_px=4 if name == "noise" else 2.6),
        )
        for name, element in elements.items()
    }
    assert_match(composite, scenes, EDGE_TOLERANCE, eyes=(Eye.LEFT, Eye.RIGHT))


def test_noise_takes_a_fraction_of_a_pixel_of_disparity(composite):
    still, shifted = composite(
        [make_scene(make_shape(NOISE, box=WHOLE_BOX, disparity_px=px)) for px in (0, 0.5)]
    )
    for eye, direction in enumerate((1, -1)):
        expected = 0.75 * still[eye] + 0.25 * np.roll(still[eye], direction, 1)
        assert abs(shifted[eye] - expected)[:, 9:31].max() < 1e-5


@pytest.mark.parametrize("kind", [Kind.ELLIPSE, Kind.DOTS])
def test_light_of_a_disc_is_its_area_at_any_position(composite, kind):
    diameters = np.repeat([0.3, 1, 2, 3, 7.5, 70], 12)
    scenes = []
    for diameter, (x, y) in zip(diameters, RNG.random((len(diameters), 2)), strict=True):
        shape = make_shape(kind=kind, box=[2 + x, 2 + y, diameter, diameter], points=[0, 0])
        shape |= {"dot.width": diameter, "dot.height": diameter}
        scenes.append(make_scene(shape, background=[0, 0, 0]))
    light = composite(scenes, size=(76, 76))[:, 0, ..., 0].sum((1, 2))
    np.testing.assert_allclose(light, np.pi * diameters**2 / 4, rtol=0.01)


def test_light_of_a_thin_line_is_its_area_at_any_angle(composite):
    lines = [make_shape(box=[5.2, 17.7, 30, 0.4], rotation=angle) for angle in np.arange(0, 3, 0.1)]
    light = composite([make_scene(line, background=[0, 0, 0]) for line in lines])
    np.testing.assert_allclose(light[:, 0, ..., 0].sum((1, 2)), 30 * 0.4, rtol=0.07)


def test_sparse_dots_lose_no_pixel(composite):
    """Only a square around each goes through the output pass."""
    dots = make_shape(
        ELEMENTS["round dots"], box=[1.5, 1.2, 37, 34], rotation=0.4, disparity_px=1.3
    )
    scenes = {"alone": make_scene(dots), "on a box": make_scene(make_shape(color=[0.2] * 3), dots)}
    assert_match(composite, scenes, EDGE_TOLERANCE, eyes=(Eye.LEFT, Eye.RIGHT))


def test_dots_that_replace_erase_their_box(composite):
    beneath = make_shape(box=[0, 0, 40, 36], color=[0.2] * 3)
    dots = make_shape(ELEMENTS["round dots"], box=WHOLE_BOX)
    replaced, expected = composite(
        [
            make_scene(beneath, dots | {"blend": Blend.REPLACE}),
            make_scene(beneath, make_shape(box=WHOLE_BOX, color=GRAY), dots),
        ]
    )
    assert abs(replaced - expected).max() < 1e-4


@pytest.mark.parametrize("channel_count", [1, 3])
def test_thousands_of_shapes_keep_their_order_and_blend_modes(composite, channel_count):
    """In runs that are longer than a batch, and then in runs of one."""
    rng = np.random.default_rng(1)
    size = (160, 120)
    kinds = [Kind.BOX] * 1500 + [Kind.POLYGON] * 2200 + [Kind.BOX, Kind.POLYGON, Kind.DOTS] * 100
    expected = np.full((*size[::-1], 3), 32768 / 65535)
    shapes = []
    for kind in kinds:
        left, top = rng.integers(0, np.array(size) - 6).tolist()
        color = rng.random(channel_count) * np.ones(3)
        blend = rng.choice([Blend.OVER, Blend.ADD, Blend.MULTIPLY]).item()
        points = [0, 0] if kind == Kind.DOTS else [-0.5, -0.5, 0.5, -0.5, 0.5, 0.5, -0.5, 0.5]
        shape = make_shape(kind=kind, box=[left, top, 6, 6], color=color.tolist(), blend=blend)
        shapes.append(
            shape | {"points": points, "dot.width": 6, "dot.height": 6, "dot.is_square": True}
        )
        pixels = expected[top : top + 6, left : left + 6]
        pixels[:] = (color, pixels + color - 32768 / 65535, pixels * color)[blend]
    assert abs(composite([make_scene(*shapes)], size)[0, 0] - expected).max() < 1e-4


def test_crowd_of_gabors_is_the_sum_of_each(composite):
    rng = np.random.default_rng(2)
    shapes = [
        make_shape(
            ELEMENTS["gabor"],
            {
                "pattern.contrast": 0.1,
                "pattern.wave_y": rng.normal(),
                "pattern.phase": 6 * rng.random(),
            },
            box=[*rng.uniform(-5, 25, 2), 20, 16.5],
            blend=Blend.ADD,
            rotation=index % 2 * rng.normal(),
            color=[1, -0.5, 0.2],
            transparency=0.1,
            attenuation=0.2,
        )
        for index in range(70)
    ]
    scenes = [shapes, shapes[:35], shapes[35:]]
    crowd, first, second = composite([make_scene(*part) for part in scenes]) - 32768 / 65535
    assert crowd.std() > 0.01
    assert abs(crowd - first - second).max() < 2e-6


def test_shaders_pass_the_reference_compiler(composite, tmp_path):
    """Mesa accepts some GLSL that other drivers refuse."""
    env = {"MESA_SHADER_DUMP_PATH": str(tmp_path), "MESA_SHADER_CACHE_DISABLE": "true"}
    composite([], size=(2, 2), env=env)
    shaders = [
        path.rename(path.with_suffix(suffix))
        for prefix, suffix in (("VS", ".vert"), ("FS", ".frag"))
        for path in tmp_path.glob(f"{prefix}_*.glsl")
    ]
    assert len(shaders) > 20
    result = subprocess.run(["glslangValidator", *shaders], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
