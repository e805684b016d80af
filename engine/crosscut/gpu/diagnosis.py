"""Says whether the GPUs can be used, and if not, why and what to install."""

from collections.abc import Iterator

from crosscut.base.devices import load_cublas_12, resolve_device, try_gpus
from crosscut.base.errors import CrosscutError
from crosscut.domain.findings import Finding, checked
from crosscut.speech.recogniser import can_recognise_on_gpu


class NotRun(Finding):
    """A check that neither passed nor failed, because its library is missing."""


def check_gpu() -> Iterator[Finding]:
    if not (gpus := list(try_gpus())):
        yield Finding("gpu", "none; everything runs on the CPU")
    for gpu in gpus:
        yield Finding("gpu", str(gpu) if gpu.problem else f"{gpu} works", gpu.fix)
    if all(gpu.problem for gpu in gpus):
        return
    if can_recognise_on_gpu():
        yield checked("gpu", load_cublas_12, "cuBLAS 12, which recognition needs, loads")
    else:
        yield Finding("gpu", "recognition runs on the CPU, since this build of CTranslate2 has no CUDA")


def check_cuda_paths() -> Iterator[Finding]:
    """Runs every CUDA path on the first GPU that works, which takes minutes."""
    if next(try_gpus(), None) is None:
        raise CrosscutError("there is no GPU here to check, or CUDA_VISIBLE_DEVICES hides it: the CPU is used")
    yield from check_gpu()
    if (device := resolve_device("auto")) == "cpu":
        return
    from crosscut.gpu.checks import run_checks

    for outcome in run_checks(device):
        if outcome.state == "failed":
            yield Finding("gpu", str(outcome), "use --device cpu for this work, and report this line")
        else:
            yield (Finding if outcome.state == "passed" else NotRun)("gpu", str(outcome))
