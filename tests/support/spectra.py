"""Published spectra, from the colour-science package. Its tables are parsed, since importing it
needs a newer NumPy than Debian's."""

import ast
import functools

import numpy as np
import pytest

from support.cli import ROOT

OBSERVERS_FILE = "colorimetry/datasets/cmfs.py"
SOURCES = {
    "cones": (OBSERVERS_FILE, "DATA_CMFS_LMS", "Stockman & Sharpe 2 Degree Cone Fundamentals"),
    "xyz": (OBSERVERS_FILE, "DATA_CMFS_STANDARD_OBSERVER", "CIE 1931 2 Degree Standard Observer"),
    "crt": (
        "characterisation/datasets/displays/crt/primaries.py",
        "DATA_DISPLAY_PRIMARIES_CRT",
        "Typical CRT Brainard 1997",
    ),
    "lcd": (
        "characterisation/datasets/displays/lcd/primaries.py",
        "DATA_DISPLAY_PRIMARIES_LCD",
        "Apple Studio Display",
    ),
}


@functools.cache
def load_spectra(name):
    """Three values for each wavelength in nm."""
    package = next(ROOT.glob(".venv-test/lib/*/site-packages/colour"), None)
    if not package:
        pytest.fail("colour-science is not installed; run tools/install-python-peers")
    file, variable, key = SOURCES[name]
    assignments = {
        node.target.id: node.value
        for node in ast.parse((package / file).read_text()).body
        if isinstance(node, ast.AnnAssign)
    }
    return ast.literal_eval(assignments[variable])[key]


def load_spectrum_table(name):
    """[wavelength, 4]: nm, and the three values."""
    return np.array([(nm, *values) for nm, values in load_spectra(name).items()])
