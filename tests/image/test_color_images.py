"""Images in colour, compared with the formulas and matrices of sRGB and Adobe RGB (1998)."""

import hashlib
import re
import struct

import numpy as np
import pytest
import scipy.io
from PIL import Image, ImageCms, PngImagePlugin

from image.test_codecs import COLOR, DEEP, GRAY, REC_709, encode, encode_tiff
from support.cli import PROTOCOL
from support.stimuli import import_set

RGBA = np.dstack([COLOR, GRAY])
ADOBE_GAMMA = 563 / 256
ADOBE_TO_XYZ_D50 = [
    [0.60974, 0.20528, 0.14919],
    [0.31111, 0.62567, 0.06322],
    [0.01947, 0.06087, 0.74457],
]
ADOBE_TO_LINEAR_SRGB = np.array([[1.39835, -0.39835, 0], [0, 1, 0], [0, -0.04293, 1.04293]])


def decode_srgb(codes):
    values = codes / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def build_profile(is_gray=False):
    """An ICC version 2 display profile with Adobe RGB's curve and, unless gray, its primaries."""

    def pack_xyz(xyz):
        return struct.pack(">3i", *(round(value * 65536) for value in xyz))

    white = pack_xyz([0.9642, 1, 0.8249])
    curve = b"curv" + struct.pack(">IIHH", 0, 1, 563, 0)
    tags = {"wtpt": b"XYZ \0\0\0\0" + white}
    if is_gray:
        tags["kTRC"] = curve
    for gun, xyz in zip("" if is_gray else "rgb", np.transpose(ADOBE_TO_XYZ_D50), strict=False):
        tags |= {f"{gun}XYZ": b"XYZ \0\0\0\0" + pack_xyz(xyz), f"{gun}TRC": curve}
    table, offset = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name.encode() + struct.pack(">II", offset, len(data))
        offset += len(data)
    space = b"GRAY" if is_gray else b"RGB "
    header = struct.pack(">I4xI4s4s4s12x4s28x", offset, 0x2100000, b"mntr", space, b"XYZ ", b"acsp")
    return (header + white).ljust(128, b"\0") + table + b"".join(tags.values())


def read_stored_images(cli):
    """Each file's [height, width, channels] values from 0 to 1."""
    images = {}
    query = "SELECT file, hash, pgm FROM stimuli JOIN images ON images.id = image_id"
    for name, digest, data in cli.sql(query):
        assert hashlib.sha256(data).hexdigest() == digest
        header = re.match(rb"P[56]\n\d+ \d+\n\d+\n|(?s:P7.*?ENDHDR\n)", data)[0]
        _, width, height, *_, max_value = map(int, re.findall(rb"\d+", header))
        samples = np.frombuffer(data[len(header) :], "u1" if max_value == 255 else ">u2")
        images[name] = samples.reshape(height, width, -1) / max_value
    return images


def import_files(cli, files, *options):
    for name, data in files.items():
        cli.write(f"set/{name}", data)
    import_set(cli, *options)
    images = read_stored_images(cli)
    assert images.keys() == files.keys()
    return images


@pytest.mark.parametrize("pixels", [COLOR, RGBA], ids=["rgb", "rgba"])
def test_srgb_color_is_decoded_and_alpha_is_kept(cli, pixels):
    files = {
        f"a.{name}": encode(pixels, name, lossless=True, exact=True)
        for name in ("png", "tiff", "webp")
    }
    expected = np.dstack([decode_srgb(COLOR), pixels[..., 3:] / 255])
    for name, values in import_files(cli, files, "--encoding", "srgb").items():
        assert values == pytest.approx(expected, abs=0.51 / 65535), name


def test_sixteen_bits_of_linear_color_are_kept(cli):
    values = import_files(cli, {"a.tif": encode_tiff(DEEP)}, "--encoding", "linear")["a.tif"]
    assert np.array_equal(np.rint(values * 65535), DEEP)


def test_gray_with_alpha_becomes_rgba(cli):
    values = import_files(cli, {"a.png": encode(RGBA[..., 2:], "png")})["a.png"]
    assert np.array_equal(np.rint(values * 255), RGBA[..., [2, 2, 2, 3]])


@pytest.mark.parametrize("options", [[], ["--encoding", "srgb"]])
def test_an_icc_profile_is_applied(cli, options):
    files = {
        f"a.{name}": encode(COLOR, name, lossless=True, icc_profile=build_profile())
        for name in ("png", "tiff", "webp", "jpeg")
    }
    for name, values in import_files(cli, files, *options).items():
        codes = np.array(Image.open(cli.directory / "set" / name))
        expected = np.clip((codes / 255) ** ADOBE_GAMMA @ ADOBE_TO_LINEAR_SRGB.T, 0, 1)
        assert values == pytest.approx(expected, abs=1e-3), name
    assert cli.json("stimuli", "import", "set", "--name", "again", *options)["clipped"] == 4


def test_tagged_files_need_no_encoding(cli):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"sRGB", b"\0")
    srgb_profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    images = import_files(
        cli,
        {
            "chunk.png": encode(COLOR, "png", pnginfo=chunks),
            "profile.tif": encode(COLOR, "tiff", icc_profile=srgb_profile),
            "gray.tif": encode(GRAY, "tiff", icc_profile=build_profile(is_gray=True)),
        },
    )
    assert images["chunk.png"] == pytest.approx(decode_srgb(COLOR), abs=1e-5)
    assert images["profile.tif"] == pytest.approx(decode_srgb(COLOR), abs=3e-4)
    assert images["gray.tif"] == pytest.approx((GRAY[..., None] / 255) ** ADOBE_GAMMA, abs=3e-4)
    assert cli.json("stimuli", "import", "set", "--name", "again")["clipped"] == 0


@pytest.mark.parametrize("profile", [bytes(200), build_profile(is_gray=True)], ids=["zero", "gray"])
def test_an_unusable_profile_is_refused(cli, profile):
    cli.write("set/a.tif", encode(COLOR, "tiff", icc_profile=profile))
    assert "ICC" in import_set(cli, status=1)


def test_gray_pixels_have_one_hash_however_they_are_saved(cli):
    files = {
        "gray.png": encode(GRAY, "png"),
        "rgba.png": encode(Image.fromarray(GRAY).convert("RGBA"), "png"),
        "profile.tif": encode(np.dstack([GRAY] * 3), "tiff", icc_profile=build_profile()),
    }
    import_files(cli, files, "--encoding", "srgb")
    pgm = b"P5\n37 21\n65535\n" + np.rint(decode_srgb(GRAY) * 65535).astype(">u2").tobytes()
    assert cli.sql("SELECT hash FROM images") == [(hashlib.sha256(pgm).hexdigest(),)]


def test_gray_option_ignores_the_profile_as_before(cli):
    files = {"a.png": encode(COLOR, "png", icc_profile=build_profile())}
    values = import_files(cli, files, "--encoding", "srgb", "--gray")["a.png"]
    assert values[..., 0] == pytest.approx(decode_srgb(COLOR) @ REC_709, abs=0.51 / 65535)


def test_an_exported_set_imports_as_the_same_stimuli(cli):
    files = {"a.png": encode(COLOR, "png"), "b.png": encode(RGBA, "png")}
    import_files(cli, files, "--encoding", "srgb")
    cli.run("stimuli", "export", "set", "--out", "copy")
    assert cli.json("stimuli", "import", "copy", "--name", "set")["present"] == 2


def import_mixed_set(cli):
    pixels = {"gray.png": GRAY, "rgb.png": COLOR, "rgba.png": RGBA}
    for name, values in pixels.items():
        cli.write(f"set/{name}", encode(values, "png"))
    cli.write("set/manifest.csv", "file,target\ngray.png,left\nrgb.png,right\nrgba.png,left\n")
    cli.run("stimuli", "import", "set", "--name", "pictures", "--encoding", "linear")


def test_exported_arrays_have_the_channels_of_the_widest_image(cli):
    import_mixed_set(cli)
    cli.write("quick.yaml", PROTOCOL.replace("trials: 4", "trials: 3"))
    cli.run("simulate", "quick.yaml", "--observer", "sim", "--model", "blind")
    opaque = np.full_like(GRAY, 255)
    expected = {"gray.png": [GRAY] * 3 + [opaque], "rgb.png": [COLOR, opaque], "rgba.png": [RGBA]}
    files_by_hash = dict(
        cli.sql("SELECT hash, file FROM stimuli JOIN images ON images.id = image_id")
    )
    files = [files_by_hash[row["stimulus"]] for row in cli.export("--observer", "sim")]
    for name, load in {"npz": np.load, "mat": scipy.io.loadmat}.items():
        cli.run("export", "--observer=sim", "--with-images", "--format", name, "--out", f"a.{name}")
        stack = load(cli.directory / f"a.{name}")["images"]
        assert np.array_equal(np.rint(stack * 255), [np.dstack(expected[file]) for file in files])


def test_commands_that_need_gray_images_say_so(cli):
    import_mixed_set(cli)
    error = cli.fail("stimuli", "levels", "pictures")
    assert error["code"] == "unsupported"
    assert "--gray" in error["message"]
