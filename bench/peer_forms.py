"""Times a peer in each of its usual forms, and keeps the fastest."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

ALL_FORMS = ("eager", "compile", "onnx")
FORM_NAMES = {"eager": "PyTorch", "compile": "torch.compile", "onnx": "ONNX Runtime"}
HAS_BFLOAT16 = "_bf16" in Path("/proc/cpuinfo").read_text()

# Those that are timed; offline.py sets this from --forms.
selected_forms = list(ALL_FORMS)

# Takes a function or a module, and returns its equivalent in one of PyTorch's forms.
Compiler = Callable[[Any], Any]


class PeerTime(NamedTuple):
    seconds: float
    name: str
    result: Any = None


def time_call(job: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def time_best_call(job: Callable[[], object], count: int) -> float:
    """The shortest of `count` calls, after one that may compile."""
    job()
    return min(time_call(job)[0] for _ in range(count))


def select_fastest(times: list[PeerTime]) -> PeerTime:
    """Also lists all the times on standard error."""
    if not times:
        raise SystemExit(f"this job's peer has none of the forms {', '.join(selected_forms)}")
    print(*(f"{t.name}: {t.seconds:.3g} s" for t in times), sep="; ", file=sys.stderr)
    return min(times, key=lambda t: t.seconds)


def time_torch_forms(measure: Callable[[Compiler], tuple[float, Any]]) -> list[PeerTime]:
    """`measure` returns seconds, which must omit the compilation, and a result."""
    import torch

    compilers: dict[str, Compiler] = {"eager": lambda function: function, "compile": torch.compile}
    times = []
    for form, compiler in compilers.items():
        if form in selected_forms:
            # Otherwise the shapes of an earlier job would make this one's dynamic.
            torch.compiler.reset()
            seconds, result = measure(compiler)
            times.append(PeerTime(seconds, FORM_NAMES[form], result))
    return times
