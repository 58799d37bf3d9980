"""The peers of an ICA run: scikit-learn and Picard."""

import warnings
from typing import Any

import stereo_scipy
from picard import picard
from sklearn.decomposition import FastICA

from peer_forms import time_call


def time_ica(samples: Any, filters: Any) -> dict[str, tuple[float, str]]:
    """Each peer's seconds on the whitened samples, and its contrast beside that of our filters."""
    samples -= samples.mean(0)
    actual = stereo_scipy.compute_contrast(samples @ filters.reshape(len(filters), -1).T)
    whitened = samples @ stereo_scipy.compute_whitening(samples)[0].T
    warnings.simplefilter("ignore")
    fast_s, fast = time_call(
        lambda: FastICA(whiten=False, max_iter=1000, random_state=0).fit(whitened)
    )
    picard_s, (_, unmixing, _, steps) = time_call(
        lambda: picard(
            whitened.T.copy(),
            ortho=True,
            extended=False,
            whiten=False,
            centering=False,
            tol=1e-4,
            random_state=0,
            return_n_iter=True,
        )
    )
    results = {
        "scikit-learn": (fast_s, fast.components_, fast.n_iter_),
        "Picard": (picard_s, unmixing, steps),
    }
    return {
        name: (
            peer_seconds,
            f"contrast {actual:.5f} and, in {count} steps, "
            f"{stereo_scipy.compute_contrast(whitened @ w.T):.5f}",
        )
        for name, (peer_seconds, w, count) in results.items()
    }
