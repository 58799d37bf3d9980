"""Valid inputs for each reader, as seeds for the fuzzer. Run it to write them to a directory."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

from support.audio import encode_wav
from support.cli import GABOR, PROTOCOL, ROOT, replace_all
from support.networks import make_generator_weights, write_tensors
from support.workbooks import create_workbook_parts

RIG = """\
mode: 1024x768 at 85 Hz
width: 400 mm
height: 300 mm
distance: 56 cm
stereo: side-by-side
warm_up: 30 min
photodiode: {left: 0 px, top: 0 px, size: 64 px}
trigger: {port: trigger, baud: 115200}
audio: {device: "hw:1,0", lag: 1.2 ms}
pulse_width: 5 ms
markers: tachisto
scanner: {key: 5}
gaze: {stream: tracker, channels: {x: [0, 2], y: [1, 3], pupil: [4, 5]}}
"""


def encode_npy(array, version):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def encode_images():
    """One small file of each format, in color and in gray, with an orientation or a profile."""
    color = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8))
    exif = Image.Exif()
    exif[274] = 6
    formats = [("png", {}), ("jpeg", {}), ("bmp", {}), ("webp", {}), ("tiff", {})]
    formats += [("tiff", {"compression": name}) for name in ("tiff_lzw", "jpeg")]
    for image in (color, color.convert("L")):
        for file_format, options in formats:
            file = io.BytesIO()
            image.save(file, file_format, exif=exif.tobytes(), **options)
            yield file.getvalue()
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for file_format in ("png", "webp", "tiff"):
        file = io.BytesIO()
        color.convert("RGBA").save(file, file_format, icc_profile=profile)
        yield file.getvalue()


def write_seeds(directory):
    """Returns the files, each in a directory named for its reader."""
    staircase = "{method: staircase, range: [0.001, 0.5], factor: [2, 1.4], reversals: 5}"
    ramp = [(level, round(1 + 99 * (level / 255) ** 2.2, 2)) for level in range(0, 256, 17)]
    shipped = [path.read_text() for path in sorted(ROOT.glob("protocols/*.yaml"))]
    inline = "conditions: [{target: left, x: 1}, {target: right, x: 2}]"
    seeds = {
        "protocol": [
            PROTOCOL,
            replace_all(GABOR, "{method: constant, levels: [0.25]}", staircase),
            replace_all(
                (ROOT / "protocols/contrast.yaml").read_text(), "conditions: contrast.csv", inline
            ),
            *(text for text in shipped if ".csv" not in text and "external" not in text),
        ],
        "conditions": [
            "target,c,x,ms\nleft,0.5,-9,100\nright,1,9,50\n",
            'Title\r\n\r\nTarget;C;X;MS\r\n"left";0,5;-9;100\r\nright;1;9;50\r\n',
        ],
        "rig": [RIG, "encoding: mono++\nbits: 8\nphotometer: {model: ls100, port: meter}\n"],
        "workbook": ["\0".join(create_workbook_parts().values())],
        "manifest": ["file,target,size\na.png,left,1\n", 'sep=;\nFile;note\n.\\a.png;"x;""y"""\n'],
        "readings": [
            "# date: 2027-01-02\nlevel,cd/m2\n" + "".join(f"{a},{b}\n" for a, b in ramp),
            "Level;fL;fL\r\n" + "".join(f"{a};{b};{b}\r\n".replace(".", ",") for a, b in ramp),
            "".join(f"{a / 255:.4f}\t{b}\n" for a, b in 2 * ramp),
            (ROOT / "calibration/synthetic-color.csv").read_text(),
            "gun,level,x,y,Y\n"
            + "".join(
                f"{gun},{a},{xy},{b}\n"
                for gun, xy in (("red", ".6,.3"), ("green", ".3,.6"), ("blue", ".15,.06"))
                for a, b in ramp
            ),
        ],
        "npy": [
            encode_npy(np.ones((2, 5, 5), "<f4"), (1, 0)),
            encode_npy(np.ones((5, 5, 2), ">f8", order="F"), (2, 0)),
        ],
        "records": [
            'observer,stimulus,valid,rt\no1,ab,TRUE,"1,234.5"\n# o1,cd,0,1\no1,"e\nf",no,NA\n',
            '"stimulus" "x"\n"1" "a" 0,5\n',
        ],
        "image": list(encode_images()),
        "wav": [encode_wav(8000, np.ones((8, 2), kind)) for kind in (np.int16, np.float32)],
        "cifar": [bytes(3073)],
        "photometer": [
            "\x05" + 3 * "OK00\r\n" + "OK00,CcPH 106.9\r\n",
            "\x06000\r\n000\r\n00,100.0\r\n00\r\n00\r\n00,0,1.0,2.0E+01,3\r\n",
            "\x07REMOTE MODE" + 3 * "0\r\n" + "0,0,2.0e+01,0.3,0.3\r\n",
            b"\x84REMOTE MODE"
            + 3 * b"0\r\n"
            + b"0,0,2.0e+01,0.3,0.3\r\n0,31\r\n0\r\n"
            + b"\r\n".join(b"%d,1e-3" % nm for nm in range(400, 701, 10))
            + b"\r\n",
            "\x08OK00,0,0,0,0,900\n\r>OK00,0,10000,50001\n\r>OK00,1,20,3\n\r",
            "\x09any other key to take a reading: "
            "Result is XYZ: 1 20 3, any other key to take a reading:",
        ],
        "safetensors": [b""] * 3,
    }
    for reader, inputs in seeds.items():
        (directory / reader).mkdir(parents=True, exist_ok=True)
        for i, seed in enumerate(inputs):
            path = directory / reader / f"seed{i}"
            path.write_bytes(seed if isinstance(seed, bytes) else seed.encode())
    write_tensors(directory / "safetensors/seed0", {"a": np.ones((2, 3), "f4")})
    write_tensors(directory / "safetensors/seed1", make_generator_weights(1, 1))
    (directory / "safetensors/seed2").write_bytes(
        (ROOT / "stimuli/observer.safetensors").read_bytes()
    )
    return sorted(directory.glob("*/seed*"))


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
