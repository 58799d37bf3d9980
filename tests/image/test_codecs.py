"""Image files of every format, compared with the pixels that Pillow or this file encoded."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin

from support.stimuli import export_set, import_set

RANDOM = np.random.default_rng(0)
GRAY = RANDOM.integers(0, 256, (21, 37), np.uint8)
COLOR = RANDOM.integers(0, 256, (21, 37, 3), np.uint8)
DEEP = RANDOM.integers(0, 65536, (21, 37, 3), np.uint16)
REC_709 = [0.2126, 0.7152, 0.0722]
ORIENTATION = 274


def encode(image, file_format, **options):
    file = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(file, file_format, **options)
    return file.getvalue()


def decode(data):
    return np.array(Image.open(io.BytesIO(data)))


def encode_tiff(samples, byte_order="<", bits=16, planar=False, tile_size=None, photometric=None):
    """An uncompressed TIFF 6.0 file, in layouts that Pillow cannot write."""
    samples = np.atleast_3d(samples)
    height, width, channel_count = samples.shape
    blocks = list(np.moveaxis(samples, 2, 0)[..., None]) if planar else [samples]
    if tile_size:
        padding = ((0, -height % tile_size), (0, -width % tile_size), (0, 0))
        blocks = [
            np.pad(plane, padding)[y : y + tile_size, x : x + tile_size]
            for plane in blocks
            for y in range(0, height, tile_size)
            for x in range(0, width, tile_size)
        ]

    def pack(block):
        if bits == 16:
            return block.astype(byte_order + "u2").tobytes()
        bit_rows = block.reshape(len(block), -1, 1) >> np.arange(bits)[::-1] & 1
        return np.packbits(bit_rows.reshape(len(block), -1), axis=1).tobytes()

    blocks = [pack(block) for block in blocks]
    sizes = [len(block) for block in blocks]
    offsets = [8 + sum(sizes[:i]) for i in range(len(blocks))]
    if photometric is None:
        photometric = 2 if channel_count == 3 else 1
    tags = {256: [width], 257: [height], 258: [bits] * channel_count, 262: [photometric]}
    tags |= {277: [channel_count], 284: [1 + planar]}
    if tile_size:
        tags |= {322: [tile_size], 323: [tile_size], 324: offsets, 325: sizes}
    else:
        tags |= {273: offsets, 279: sizes}
    body, entries = b"".join(blocks), b""
    for tag, values in sorted(tags.items()):
        value_or_offset = values[0] if len(values) == 1 else 8 + len(body)
        entries += struct.pack(byte_order + "HHII", tag, 4, len(values), value_or_offset)
        body += struct.pack(f"{byte_order}{len(values)}I", *values)
    header = (b"II" if byte_order == "<" else b"MM") + struct.pack(
        byte_order + "HI", 42, 8 + len(body)
    )
    return header + body + struct.pack(byte_order + "H", len(tags)) + entries + bytes(4)


def encode_bmp(pixel_data, height, compression):
    """An 8-bit gray file as wide as GRAY, in layouts that Pillow cannot write."""
    palette = bytes(value for level in range(256) for value in (level, level, level, 0))
    info = struct.pack("<IiiHHII16x", 40, GRAY.shape[1], height, 1, 8, compression, len(pixel_data))
    offset = 14 + len(info) + len(palette)
    header = b"BM" + struct.pack("<I4xI", offset + len(pixel_data), offset)
    return header + info + palette + pixel_data


RUN_LENGTH_BMP = encode_bmp(
    b"".join(np.stack([np.ones_like(row), row], 1).tobytes() + b"\0\0" for row in GRAY[::-1])
    + b"\0\1",
    len(GRAY),
    compression=1,
)


def import_files(cli, files, *options):
    """Returns each file's stored pixels, from 0 to 65535."""
    for name, data in files.items():
        cli.write(f"set/{name}", data)
    import_set(cli, *options)
    names = [name for (name,) in cli.sql("SELECT file FROM stimuli ORDER BY id")]
    assert names == sorted(files)
    images = export_set(cli)[1]
    return {
        name: pixels.astype(int) * (257 if pixels.dtype == np.uint8 else 1)
        for name, pixels in zip(names, images, strict=True)
    }


def find_mismatches(images, expected, tolerance=0):
    return [
        name
        for name, pixels in images.items()
        if pixels.shape != expected.shape or np.abs(pixels - expected).max() > tolerance
    ]


def test_gray_files_of_every_format_have_the_same_pixels(cli):
    palette_image = Image.fromarray(255 - GRAY).convert("P")
    palette_image.putpalette([255 - i for i in range(256) for _ in range(3)])
    files = {
        "a.png": encode(GRAY, "png"),
        "b.bmp": encode(GRAY, "bmp"),
        "run-length.bmp": RUN_LENGTH_BMP,
        "top-down.bmp": encode_bmp(np.pad(GRAY, ((0, 0), (0, 3))).tobytes(), -len(GRAY), 0),
        "palette.bmp": encode(palette_image, "bmp"),
        "palette.tif": encode(palette_image, "tiff"),
        "opaque.tif": encode(Image.fromarray(GRAY).convert("LA"), "tiff"),
        "white-is-zero.tif": encode_tiff(255 - GRAY, bits=8, photometric=0),
        "float.tif": encode(GRAY.astype("f4") / 255, "tiff"),
        "no-extension": encode(GRAY, "tiff"),
        "scan.001": encode(GRAY, "bmp"),
        "wrong-extension.JPG": encode(GRAY, "png"),
    }
    for compression in ("raw", "tiff_lzw", "tiff_adobe_deflate", "packbits"):
        files[f"{compression}.TIFF"] = encode(GRAY, "tiff", compression=compression)
    assert find_mismatches(import_files(cli, files), GRAY.astype(int) * 257) == []
    assert cli.count("images") == 1


def test_bilevel_files(cli):
    image = Image.fromarray(GRAY > 127)
    files = {
        f"a.{file_format}": encode(image, file_format) for file_format in ("png", "bmp", "tiff")
    }
    files["fax.tif"] = encode(image, "tiff", compression="group4")
    assert find_mismatches(import_files(cli, files), (GRAY > 127) * 65535) == []


@pytest.mark.parametrize("encoding", ["linear", "srgb"])
def test_color_files_of_every_format_become_luminance(cli, encoding):
    files = {
        f"{mode}.{file_format}": encode(
            Image.fromarray(COLOR).convert(mode), file_format, lossless=True
        )
        for mode in ("RGB", "RGBA")
        for file_format in ("png", "tiff", "bmp", "webp")
    }
    files["planar.tif"] = encode_tiff(COLOR, bits=8, planar=True)
    linear = COLOR / 255
    if encoding == "srgb":
        linear = np.where(linear <= 0.04045, linear / 12.92, ((linear + 0.055) / 1.055) ** 2.4)
    images = import_files(cli, files, "--encoding", encoding, "--gray")
    assert find_mismatches(images, 65535 * linear @ REC_709, 0.51) == []
    assert encoding in cli.sql("SELECT conversion FROM stimuli")[0][0].lower()


def test_lossy_files_are_decoded_as_pillow_decodes_them(cli):
    files = {
        "gray.jfif": encode(GRAY, "jpeg"),
        "color.jpg": encode(COLOR, "jpeg"),
        "progressive.jpg": encode(COLOR, "jpeg", progressive=True),
        "lossy.webp": encode(COLOR, "webp"),
        "jpeg.tif": encode(COLOR, "tiff", compression="jpeg"),
        "ycbcr.tif": encode(Image.fromarray(COLOR).convert("YCbCr"), "tiff", compression="jpeg"),
    }
    for name, pixels in import_files(cli, files, "--encoding", "linear", "--gray").items():
        expected = np.array(Image.open(io.BytesIO(files[name])).convert("RGB")) @ REC_709 * 257
        assert np.abs(pixels - expected).max() <= 0.51, name


def test_sixteen_bits_are_kept(cli):
    gray = DEEP[..., 0]
    files = {
        "a.png": encode(gray, "png"),
        "lzw.tif": encode(gray, "tiff", compression="tiff_lzw"),
        "big-endian.tif": encode_tiff(gray, ">"),
        "tiled.tif": encode_tiff(gray, tile_size=16),
    }
    assert find_mismatches(import_files(cli, files), gray) == []


def test_sixteen_bit_color_in_every_tiff_layout(cli):
    files = {
        f"{planar}-{tile_size}.tif": encode_tiff(DEEP, ">", planar=planar, tile_size=tile_size)
        for planar in (False, True)
        for tile_size in (None, 16)
    }
    images = import_files(cli, files, "--encoding", "linear", "--gray")
    assert find_mismatches(images, DEEP @ REC_709, 0.51) == []


def test_twelve_bits_span_the_range(cli):
    samples = DEEP[..., 0] >> 4
    images = import_files(cli, {"a.tif": encode_tiff(samples, bits=12)})
    assert find_mismatches(images, samples / 4095 * 65535, 0.51) == []


@pytest.mark.parametrize("file_format", ["jpeg", "png", "tiff", "webp"])
def test_exif_orientation_is_applied(cli, file_format):
    stored = decode(encode(GRAY, "jpeg")) if file_format == "jpeg" else GRAY
    files, expected = {}, {}
    for orientation in range(1, 9):
        reference = Image.fromarray(stored)
        exif = reference.getexif()
        exif[ORIENTATION] = orientation
        name = f"{orientation}.{file_format}"
        files[name] = encode(GRAY, file_format, exif=exif.tobytes(), lossless=True)
        expected[name] = np.array(ImageOps.exif_transpose(reference), int) * 257
    assert expected[f"6.{file_format}"].shape == GRAY.shape[::-1]
    for name, pixels in import_files(cli, files, "--encoding", "linear").items():
        assert np.array_equal(pixels, expected[name]), name


def test_jpeg_padding_is_not_corruption(cli):
    clean = encode(GRAY, "jpeg")
    files = {}
    for padding in (bytes(2), bytes(40), b"\xff\xff"):
        for marker in (b"\xff\xdb", b"\xff\xda", b"\xff\xd9"):
            files[f"{len(files)}.jpg"] = clean.replace(marker, padding + marker, 1)
        files[f"{len(files)}.jpg"] = clean + padding
    images = import_files(cli, files, "--encoding", "linear")
    assert find_mismatches(images, decode(clean).astype(int) * 257) == []


def tag_gamma():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 45455))
    return chunks


NEEDS_ENCODING = {
    "gray.jpg": encode(GRAY, "jpeg"),
    "gray-jpeg.tif": encode(GRAY, "tiff", compression="jpeg"),
    "tagged.png": encode(GRAY, "png", pnginfo=tag_gamma()),
    **{f"color.{name}": encode(COLOR, name) for name in ("png", "tiff", "bmp", "webp")},
}


@pytest.mark.parametrize("name", NEEDS_ENCODING)
def test_an_encoding_is_never_guessed(cli, name):
    cli.write(f"set/{name}", NEEDS_ENCODING[name])
    stderr = import_set(cli, status=1)
    assert name in stderr
    assert "--encoding" in stderr


def test_mid_gray_jpeg_has_its_srgb_luminance(cli):
    files = {"a.jpg": encode(Image.new("L", (8, 8), 128), "jpeg")}
    pixels = import_files(cli, files, "--encoding", "srgb")["a.jpg"]
    assert pixels / 65535 == pytest.approx(0.21586, abs=2e-5)


TWO_FRAMES = {"save_all": True, "append_images": [Image.fromarray(255 - GRAY)]}
REFUSED = {
    "a.gif": (encode(GRAY, "gif"), "convert"),
    "a.pgm": (encode(GRAY, "ppm"), "convert"),
    "gif-without-extension": (encode(GRAY, "gif"), "convert"),
    "empty.png": (b"", "empty"),
    "cut-run-length.bmp": (RUN_LENGTH_BMP[:-100], "corrupt"),
    "stack.tif": (encode(GRAY, "tiff", **TWO_FRAMES), "pages"),
    "movie.png": (encode(GRAY, "png", **TWO_FRAMES), "animated"),
    "movie.webp": (encode(GRAY, "webp", **TWO_FRAMES), "animated"),
    "ink.jpg": (encode(Image.new("CMYK", (4, 4)), "jpeg"), "CMYK"),
    "ink.tif": (encode(Image.new("CMYK", (4, 4)), "tiff"), "CMYK"),
    "float.tif": (encode(np.full((4, 4), 200, "f4"), "tiff"), "200"),
    "signed.tif": (encode(GRAY.astype("i4"), "tiff"), "32 bits"),
    "noise-after-scan.jpg": (encode(GRAY, "jpeg")[:-2] + bytes(range(40)) + b"\xff\xd9", "corrupt"),
    **{
        f"alpha.{name}": (encode(Image.new("RGBA", (4, 4), (9, 9, 9, 100)), name), "transparent")
        for name in ("png", "tiff", "bmp", "webp")
    },
    **{
        f"cut.{name}": (encode(GRAY, name)[:-100], "corrupt")
        for name in ("png", "jpeg", "tiff", "bmp", "webp")
    },
    **{
        f"wide.{name}": (encode(Image.new("L", (8193, 1)), name), "8192")
        for name in ("png", "jpeg", "tiff", "bmp", "webp")
    },
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_image_that_cannot_be_read_is_refused_by_name(cli, name):
    data, cause = REFUSED[name]
    cli.write(f"set/{name}", data)
    cli.write("set/0.png", encode(GRAY, "png"))
    stderr = import_set(cli, "--encoding", "linear", "--gray", status=1)
    assert cause in stderr.split(f"set/{name}:")[1]
    assert cli.count("stimuli") == 0
