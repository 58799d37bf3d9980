"""`ica learn`, `gabors` and `report`, on synthetic mixtures and stereo pairs of known disparity."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, optimize, stats

from reference import stereo_scipy
from support.cli import BUILD, Cli
from support.networks import read_tensors, write_tensors

SMALL_ANALYSIS = ["--scale", 1, "--side", 7, "--dimensions", 12, "--patches", 2000]
LEARN = ["ica", "learn", "pairs", *SMALL_ANALYSIS, "--out"]


def draw_dead_leaves(seed, size=96):
    """Occluding disks, which have the edges and the scale invariance of a natural image."""
    rng, (y, x) = np.random.default_rng(seed), np.mgrid[:size, :size]
    image = np.full((size, size), 0.5)
    for radius in np.sort(2 / rng.uniform(0.01, 1, 700) ** 0.5)[::-1]:
        row, column = rng.uniform(0, size, 2)
        image[np.hypot(y - row, x - column) < radius] = rng.uniform(0.1, 0.9)
    return image


def draw_sparse_spots(seed):
    """Sparse sources, which dead leaves are not at the lowest frequencies."""
    rng = np.random.default_rng(seed)
    spots = (rng.random((96, 96)) < 0.04) * rng.normal(size=(96, 96))
    return (0.5 + ndimage.gaussian_filter(spots, 1)).clip(0, 1)


def write_image(cli, name, values, bits=8):
    levels = np.round(values * 255) * (257 if bits == 16 else 1)
    Image.fromarray(levels.astype(f"u{bits // 8}")).save(cli.write(name, b""), "PNG")


def write_pairs(
    cli, left="pairs/left{}.png", right="pairs/right{}.png", bits=8, draw=draw_dead_leaves
):
    """The right eye's view lies one pixel further right."""
    for i in range(3):
        scene = draw(i)
        write_image(cli, left.format(i), scene[:, 1:], bits)
        write_image(cli, right.format(i), scene[:, :-1], bits)


def draw_samples(cli, scale, patch_size, count):
    arguments = [BUILD / "tests/ica/cut_patches", "pairs", scale, patch_size, count, "cut.npy"]
    subprocess.run(list(map(str, arguments)), cwd=cli.directory, check=True)
    return np.load(cli.directory / "cut.npy").astype(float)


def load_components(cli, directory="out", name="components"):
    return np.load(cli.directory / directory / f"{name}.npy")


def test_patches_match_pillow_and_are_normalized_for_each_eye(cli):
    views = (
        np.round(np.array([draw_dead_leaves(0), draw_dead_leaves(1) / 2])[:, :34, :35] * 255) / 255
    )
    for eye, view in zip(["left", "right"], views, strict=True):
        write_image(cli, f"pairs/{eye}.png", view)
    resized = np.array(
        [np.asarray(Image.fromarray(v.astype("f4")).resize((9, 9), Image.BICUBIC)) for v in views]
    )
    resized -= resized.mean((1, 2), keepdims=True)
    expected = resized / np.linalg.norm(resized, axis=(1, 2), keepdims=True) / 2**0.5
    assert draw_samples(cli, 4, 9, 1)[0] == pytest.approx(expected.ravel(), abs=1e-4)


@pytest.mark.parametrize("solver", ["picard", "fastica"])
def test_the_sources_of_a_known_mixture_are_recovered(cli, solver):
    # Each image is one patch, so the samples are these 1,500 mixtures.
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(8, 2, 5, 5))
    mixing -= mixing.mean((2, 3), keepdims=True)
    sources = rng.laplace(size=(1500, 8)) ** 3
    for i, pair in enumerate(np.tensordot(sources, mixing, 1)):
        for eye, view in zip(["left", "right"], pair / np.abs(pair).max(), strict=True):
            levels = (32768 + 30000 * view).astype("u2")
            Image.fromarray(levels).save(cli.write(f"pairs/{eye}/{i}.png", b""), compress_level=0)
    summary = cli.json(*LEARN, "out", "--side", 5, "--dimensions", 8, "--solver", solver)
    assert summary["converged"]
    actual, truth = load_components(cli, name="basis"), mixing
    actual, truth = (v / np.linalg.norm(v, axis=(2, 3), keepdims=True) for v in (actual, truth))
    assert np.abs(np.tensordot(truth, actual, ([1, 2, 3], [1, 2, 3])) / 2).max(1).min() > 0.98


@pytest.mark.parametrize("precision", ["int16", "float32"])
def test_a_converged_run_is_white_and_stationary_and_its_summary_is_correct(cli, precision):
    write_pairs(cli)
    summary = cli.json(*LEARN, "out", "--patches", 4000, "--precision", precision)
    samples = draw_samples(cli, 1, 7, 4000)
    samples -= samples.mean(0)
    filters, basis = (
        load_components(cli, name=name).reshape(12, -1) for name in ("components", "basis")
    )
    sources = samples @ filters.T
    assert sources.T @ sources / 4000 == pytest.approx(np.eye(12), abs=1e-3)
    assert filters @ basis.T == pytest.approx(np.eye(12), abs=1e-3)
    products = np.tanh(sources).T @ sources / 4000
    assert summary["converged"]
    assert np.abs(products - products.T).max() / 2 < 1.5e-4
    assert summary["contrast"] == pytest.approx(stereo_scipy.compute_contrast(sources), abs=2e-5)
    assert summary["explained"] == pytest.approx(
        stereo_scipy.compute_whitening(samples, 12)[1], abs=1e-4
    )


def test_an_unconverged_run_is_reported(cli):
    write_pairs(cli)
    assert cli.json(*LEARN, "out", "--passes", 2)["converged"] is False
    assert "warning:" in cli.processes[-1].read_stderr()
    assert (
        np.genfromtxt(cli.directory / "out/runs.csv", delimiter=",", names=True)["converged"] == 0
    )
    assert cli.json("ica", "report", "out")["converged_runs"] == 0
    assert "did not converge" in (cli.directory / "out/report.html").read_text()


def test_runs_do_not_depend_on_threads_shards_or_resuming(cli):
    write_pairs(cli)
    cli.run(*LEARN, "whole", "--runs", 3, "--threads", 2)
    assert cli.json(*LEARN, "out", "--runs", 3, "--shard", "2/2", "--threads", 3)["runs"] == 1
    cli.run(*LEARN, "out", "--runs", 1, "--threads", 1)
    finished = {path: path.stat().st_ino for path in (cli.directory / "out/runs").iterdir()}
    assert len(finished) == 2
    cli.run(*LEARN, "out", "--runs", 3)
    assert {path: path.stat().st_ino for path in finished} == finished
    assert load_components(cli).shape == (36, 2, 7, 7)
    assert (load_components(cli) == load_components(cli, "whole")).all()
    error = cli.fail(*LEARN, "out", "--seed", 1)
    assert (error["code"], "'seed'" in error["message"]) == ("conflict", True)
    write_image(cli, "pairs/left0.png", draw_dead_leaves(9)[:, 1:])
    assert "'images'" in cli.fail(*LEARN, "out")["message"]


def test_file_names_and_bit_depth_do_not_change_the_components(cli):
    write_pairs(cli)
    cli.write("pairs/notes.txt", "stray")
    write_image(cli, "pairs/bright.png", draw_dead_leaves(5))
    cli.run(*LEARN, "out")
    write_pairs(cli, "eyes/Left/{}.PNG", "eyes/Right/{}.png", bits=16)
    write_pairs(cli, "named/scene {}_left.png", "named/scene {}_RIGHT.png")
    rows = "".join(f"pairs\\right{i}.png;pairs/left{i}.png\r\n" for i in range(3))
    cli.write("list.csv", "\ufeffMy pairs\r\nRight eye;Left eye\r\n\r\n" + rows)
    for source in ("eyes", "named", "list.csv"):
        cli.run("ica", "learn", source, *SMALL_ANALYSIS, "--out", f"{source}-out")
        assert load_components(cli, f"{source}-out") == pytest.approx(
            load_components(cli), abs=1e-6
        )


@pytest.mark.parametrize(
    ("views", "arguments", "status", "cause"),
    [
        ({"right1": draw_dead_leaves(0)}, [], 1, "right1.png is 96 x 96"),
        ({}, ["--scale", 20], 1, "5 x 5"),
        ({f"left{i}": np.zeros((96, 95)) for i in range(3)}, [], 1, "flat"),
        ({}, ["--patches", 12], 2, "--patches"),
        ({}, ["--dimensions", 97], 2, "96"),
        (
            {f"right{i}": draw_dead_leaves(i)[:, 1:] for i in range(3)},
            ["--dimensions", 60],
            1,
            "48",
        ),
    ],
    ids=["sizes", "small", "flat", "patches", "dimensions", "rank"],
)
def test_bad_input_is_refused(cli, views, arguments, status, cause):
    write_pairs(cli)
    for name, view in views.items():
        write_image(cli, f"pairs/{name}.png", view)
    assert cause in cli.fail(*LEARN, "out", *arguments, status=status)["message"]
    assert not (cli.directory / "out/components.npy").exists()


def fit_patches(cli, patches):
    np.save(cli.directory / "patches.npy", patches)
    cli.run("ica", "gabors", "patches.npy", "--out", "fits.csv", "--force")
    return np.atleast_1d(np.genfromtxt(cli.directory / "fits.csv", delimiter=",", names=True))


def test_fits_of_noisy_gabors_reach_the_noise_floor(cli):
    clean, noise = 1e-3 * np.array(stereo_scipy.draw_noisy_gabors(200))
    fits = fit_patches(cli, (clean + noise).reshape(100, 2, 25, 25))
    redrawn = np.array([stereo_scipy.draw_gabor(list(row)[:9]) for row in fits])
    residuals = ((clean + noise - redrawn) ** 2).sum((1, 2))
    assert fits["r2"] == pytest.approx(1 - residuals / ((clean + noise) ** 2).sum((1, 2)), abs=1e-5)
    assert (residuals <= (noise**2).sum((1, 2))).mean() >= 0.99
    assert ((fits["amplitude"] > 0) & (fits["theta"] >= 0) & (fits["theta"] <= np.pi)).all()
    summary = cli.json("ica", "gabors", "--synthetic", 100)
    assert summary["down_to_noise"] >= 0.99
    assert summary["parameters"]["phase"]["median_error"] < 0.1


def draw_degenerate_gabors(rng, count):
    """Tails of Gabors that are centered outside the patch, and odd ones of almost no frequency."""
    low, high = [1, 27, 2, 3, 3, 0, 0.1, 0, -3], [2, 34, 22, 5, 5, 3, 0.3, 3, 3]
    outside = rng.uniform(low, high, (count, 9))
    low, high = [1, 8, 8, 2, 2, 0, 1e-4, 0, np.pi / 2], [2, 16, 16, 4, 4, 3, 1e-3, 3, np.pi / 2]
    odd = rng.uniform(low, high, (count, 9))
    return np.array([stereo_scipy.draw_gabor(p) for p in (*outside, *odd)])


def test_fits_are_bounded_and_as_good_as_scipys_within_the_bounds(cli):
    rng = np.random.default_rng(0)
    patches = np.concatenate([draw_degenerate_gabors(rng, 10), rng.normal(size=(200, 25, 25))])
    fits = fit_patches(cli, patches)
    peaks = np.abs(patches).max((1, 2))
    assert np.abs(np.r_[fits["x"], fits["y"]] - 12).max() <= 12.5
    assert (fits["amplitude"] <= 4.0001 * peaks).all()
    sigmas = np.r_[fits["sigma_w"], fits["sigma_h"]]
    assert 0.3 <= sigmas.min() <= sigmas.max() <= 50
    assert (fits["x"][:10] == 24.5).all()
    assert fits["r2"][10:20].min() > 0.999

    low = [0, -0.5, -0.5, 0.3, 0.3, -np.inf, -np.inf, -np.inf, -np.inf]
    high = [4.001, 24.5, 24.5, 50, 50, np.inf, np.inf, np.inf, np.inf]
    for patch, peak, row in list(zip(patches, peaks, fits, strict=True))[:10]:
        refined = optimize.least_squares(
            lambda p, target=patch / peak: (stereo_scipy.draw_gabor(p) - target).ravel(),
            [row["amplitude"] / peak, *list(row)[1:9]],
            bounds=(low, high),
        )
        r2 = 1 - 2 * refined.cost * peak**2 / (patch**2).sum()
        assert row["r2"] == pytest.approx(r2, abs=1e-4)


@pytest.mark.parametrize("size", [5, 8, 33, 64])
def test_a_gabor_and_its_spectrum_are_fitted_at_any_patch_size(cli, size):
    y, x = np.mgrid[:size, :size] - 0.4 * size
    sigma = size / 5
    clean = 3 * np.exp(-(x**2 + y**2) / (2 * sigma**2)) * np.cos(1.2 * x - 0.9 * y + 1)
    patch = clean + 0.3 * np.random.default_rng(0).normal(size=clean.shape)
    exact, noisy = fit_patches(cli, np.array([clean, patch]))
    names = ["amplitude", "x", "y", "sigma_w", "sigma_h", "frequency", "theta", "phase"]
    expected = [3, 0.4 * size, 0.4 * size, sigma, sigma, 1.5 / (2 * np.pi), np.arctan(0.75), 1]
    assert [exact[name] for name in names] == pytest.approx(expected, rel=1e-3)
    redrawn = stereo_scipy.draw_gabor(list(noisy)[:9], size)
    spectrum, fitted = np.abs(np.fft.fft2([patch, redrawn]))
    r2 = 1 - ((spectrum - fitted) ** 2).sum() / (spectrum**2).sum()
    assert noisy["spectrum_r2"] == pytest.approx(r2, abs=1e-5)


def test_a_log_gabor_is_recovered_from_its_spectrum(cli):
    up, right = np.meshgrid(-np.fft.fftfreq(25), np.fft.fftfreq(25), indexing="ij")
    radius = np.maximum(np.hypot(right, up), 1e-9)
    angle = (np.arctan2(up, right) - 2 + np.pi / 2) % np.pi - np.pi / 2
    spectrum = 3 * np.exp(
        -(np.log(radius / 0.15) ** 2) / (2 * np.log(0.6) ** 2) - angle**2 / (2 * 0.4**2)
    )
    (row,) = fit_patches(cli, np.fft.fftshift(np.fft.ifft2(spectrum).real))
    actual = [
        row[f"log_{name}"]
        for name in ("amplitude", "frequency", "ratio", "theta", "sigma_theta", "r2")
    ]
    assert actual == pytest.approx([3, 0.15, 0.6, 2, 0.4, 1], rel=1e-3)
    assert row["spectrum_r2"] < 0.99


def test_fits_are_finite_and_independent_of_the_array_layout(cli):
    patches = np.random.default_rng(0).normal(size=(6, 25, 25)).astype("f4")
    patches[1], patches[2], patches[3], patches[4] = 0, 7, np.eye(25) * 1e-30, np.arange(25) * 1e30
    baseline = fit_patches(cli, patches)
    assert np.isfinite(baseline.tolist()).all()
    assert (baseline["r2"][1], baseline["r2"][2]) == (0, pytest.approx(1, abs=1e-3))
    assert fit_patches(cli, np.asfortranarray(patches.astype(">f8"))).tolist() == baseline.tolist()
    arguments = ["ica", "gabors", "patches.npy", "--out", "other.csv"]
    for invalid, cause in [
        (patches[:, 1:], "square"),
        (np.ones((25, 25), int), "float32"),
        (np.where(patches == 7, np.nan, patches), "patch 2"),
    ]:
        np.save(cli.directory / "patches.npy", invalid)
        assert cause in cli.run(*arguments, status=1)
    cli.write("patches.npy", (cli.directory / "patches.npy").read_bytes()[:-4])
    assert "truncated" in cli.run(*arguments, status=1)


@pytest.fixture(scope="module")
def shifted_analysis(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("shifted"))
    write_pairs(cli, draw=draw_sparse_spots)
    sizes = ["--side", 9, "--dimensions", 30, "--patches", 3000]
    cli.run(*LEARN, "out", *sizes, "--runs", 2, "--control", 1)
    return cli


def test_a_known_disparity_is_recovered_and_the_control_is_monocular(shifted_analysis):
    figures = shifted_analysis.json("ica", "report", "out", "--basis")["figures"]
    assert figures["horizontal_median"]["value"] == pytest.approx(1, abs=0.15)
    assert figures["vertical_median"]["value"] < 0.15
    assert figures["binocular_by_norm"]["value"] > 0.7
    control = np.linalg.norm(load_components(shifted_analysis, "out/control"), axis=(2, 3))
    assert (control.min(1) / control.max(1) < 0.5).mean() > 0.9


def write_run(cli, shifted_analysis, patches):
    metadata = read_tensors(shifted_analysis.directory / "out/runs/00001.safetensors")[1]
    write_tensors(
        cli.write("out/runs/1.safetensors", b""),
        {"filters": patches, "basis": patches},
        metadata=metadata,
    )


def test_a_silent_eye_is_monocular_whatever_is_fitted_to_it(cli, shifted_analysis):
    strong = stereo_scipy.draw_gabor([1, 12, 12, 4, 4, 0, 0.2, 1, 0])
    spike = np.zeros((25, 25))
    spike[5, 5] = 1
    weak = 0.02 * draw_degenerate_gabors(np.random.default_rng(0), 4)
    write_run(cli, shifted_analysis, [[strong, eye] for eye in (*weak, spike, 0 * spike)])
    shutil.copytree(cli.directory / "out/runs", cli.directory / "out/scale-4/runs")
    summary = cli.json("ica", "report", "out")
    assert summary["figures"]["binocular"]["value"] == 0
    assert summary["figures"]["binocular_by_amplitude"]["value"] == pytest.approx(0.1)
    assert (summary["fates"]["monocular"], summary["scales"][0]["monocular"]) == (10, 1)


def test_the_papers_criteria_match_its_scripts(cli, shifted_analysis):
    rng, count = np.random.default_rng(2), 120
    low, high = [3, 8, 8, 2, 2, 0, 0.15, 0.3, -3], [6, 16, 16, 3, 3, 3, 0.3, 2.8, 3]
    left = rng.uniform(low, high, (count, 9))
    right = left + rng.normal(0, [0, 1, 0.6, 0, 0, 0, 0.01, 0.05, 2], (count, 9))
    right[:20, 0] *= 0.2
    right[:20, 7] += 0.2
    right[20:30, 1] = 26
    gabors = np.stack([left, right], 1)
    patches = np.array([[stereo_scipy.draw_gabor(eye) for eye in pair] for pair in gabors])
    write_run(cli, shifted_analysis, patches)
    summary = cli.json("ica", "report", "out", "--criteria", "paper")
    assert (summary["criteria"], summary["fates"]["kept"]) == ("paper", 90)
    assert {path.name for path in (cli.directory / "out").glob("*.html")} == {"paper-report.html"}

    fits = np.genfromtxt(cli.directory / "out/gabors.csv", delimiter=",", names=True)
    names = ["log_frequency", "log_ratio", "log_theta", "log_sigma_theta"]
    errors = stereo_scipy.compute_paper_errors(
        patches.reshape(-1, 25, 25),
        [list(row)[:9] for row in fits],
        np.column_stack([fits[name] for name in names]),
    )
    difference = 2 * (errors[0] - errors[1]) / (errors[0] + errors[1])
    theta_sd = (right - left)[:, 7].std()
    left, right = left[30:].T, right[30:].T
    dx, dy, theta = right[1] - left[1], left[2] - right[2], (left[7] + right[7]) / 2
    orthogonal = (dx * np.cos(theta) + dy * np.sin(theta)) * right[6]
    combined = orthogonal - (right[8] / (2 * np.pi) % 1 - left[8] / (2 * np.pi) % 1)
    expected = {
        "theta_sd": theta_sd,
        "horizontal_under_half": (np.abs(dx * 2 * right[6]) < 0.5).mean(),
        "orthogonal_under_half": (np.abs(2 * orthogonal) < 0.5).mean(),
        "combined_zero": (np.abs(combined) < 0.25).mean(),
        "gabor_better": (difference < -0.01).mean(),
        "log_gabor_better": (difference > 0.01).mean(),
        "error_correlation": stats.spearmanr(*errors)[0],
    }
    actual = {key: summary["figures"][key]["value"] for key in expected}
    assert actual == pytest.approx(expected, abs=1e-3)


def test_reported_statistics_match_the_reference_and_scipy(cli, shifted_analysis):
    rng, count = np.random.default_rng(1), 150
    left = rng.uniform(
        [1, 8, 8, 2, 2, 0, 0.15, 0, -3], [2, 16, 16, 3, 3, 3, 0.3, 6.2, 3], (count, 9)
    )
    right = left + rng.normal(0, [0, 1, 0.3, 0, 0, 0, 0.005, 0.05, 2], (count, 9))
    right[:, 0] *= rng.choice([0.1, 0.7, 0.9], count)
    patches = [
        [stereo_scipy.draw_gabor(eye) for eye in pair] for pair in zip(left, right, strict=True)
    ]
    write_run(cli, shifted_analysis, patches)
    for group in ("scale-3", "scale-8", "control"):
        shutil.copytree(cli.directory / "out/runs", cli.directory / f"out/{group}/runs")
    summary = cli.json("ica", "report", "out", "--figures", "figures")

    expected, actual = (
        stereo_scipy.compute_statistics(left, right, np.ones(count)),
        summary["figures"],
    )
    assert (summary["fates"]["kept"], summary["fates"]["monocular"]) == (
        expected["kept"],
        count - expected["kept"],
    )
    for key, value in expected["figures"].items():
        assert actual[key]["value"] == pytest.approx(value, rel=0.04), key
    fraction = expected["figures"]["binocular"]
    assert [actual["binocular"][end] for end in ("low", "high")] == pytest.approx(
        np.array(stats.binom.interval(0.95, count, fraction)) / count, abs=0.025
    )

    kept = right[:, 0] > left[:, 0] / 2
    x, y = (right - left)[kept, 1], (left - right)[kept, 2]
    trimmed = x[(x > np.quantile(x, 0.005)) & (x < np.quantile(x, 0.995))]
    assert actual["horizontal_kurtosis"]["value"] == pytest.approx(
        stats.kurtosis(trimmed), abs=0.01
    )
    assert actual["horizontal_sd"]["value"] == pytest.approx(trimmed.std(), abs=0.01)
    axes, orientations = 2 * np.arctan2(y, x), 2 * left[kept, 7]
    a, b = (np.sin(v - stats.circmean(v)) for v in (axes, orientations))
    r = (a * b).sum() / np.sqrt((a**2).sum() * (b**2).sum())
    z = r * np.sqrt(len(a) * (a**2).mean() * (b**2).mean() / (a**2 * b**2).mean())
    assert actual["direction_r"]["value"] == pytest.approx(r, abs=1e-3)
    assert actual["direction_r_p"]["value"] == pytest.approx(2 * stats.norm.sf(abs(z)), abs=0.01)
    min_count = min((np.cos(axes - t) > 0).sum() for t in np.linspace(0, 2 * np.pi, 20000))
    p = 2 * (len(x) - 2 * min_count) * stats.binom.pmf(min_count, len(x), 0.5)
    assert actual["direction_p"]["value"] == pytest.approx(p, rel=1e-6, abs=0)
    fits = np.genfromtxt(cli.directory / "out/gabors.csv", delimiter=",", names=True)
    assert fits["x"].reshape(-1, 2) == pytest.approx(np.c_[left[:, 1], right[:, 1]], abs=1e-3)

    figure_numbers = {
        int(re.search(r"\d+", path.name)[0]) for path in (cli.directory / "figures").glob("*.pdf")
    }
    assert figure_numbers == set(range(1, 17))
    html = re.sub(r'"data:[^"]*"', "", (cli.directory / "out/report.html").read_text())
    assert not re.search(r"\bnan\b", html)
