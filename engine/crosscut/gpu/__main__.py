"""The checks of `crosscut doctor --gpu`, for a bare checkout: PYTHONPATH=engine python -m crosscut.gpu"""

import argparse
import sys

import torch

from crosscut.base.devices import resolve_device
from crosscut.base.errors import CrosscutError
from crosscut.gpu.checks import CHECKS, run_checks


def main() -> int:
    parser = argparse.ArgumentParser("python -m crosscut.gpu", description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"any of {', '.join(CHECKS)}; all by default")
    parser.add_argument("--device", default="cuda", help="cuda, cuda:N, or cpu to try the checks themselves")
    parser.add_argument("--small", action="store_true", help="use small models and little data")
    options = parser.parse_args()
    if unknown := [name for name in options.checks if name not in CHECKS]:
        parser.error(f"there is no check named {unknown[0]!r}")
    try:
        device = resolve_device(options.device)
    except CrosscutError as error:
        parser.exit(2, f"{error}\n")
    print(f"{'the CPU' if device == 'cpu' else torch.cuda.get_device_name(device)}, torch {torch.__version__}")
    failed = False
    for outcome in run_checks(device, options.checks or CHECKS, options.small):
        print(outcome, flush=True)
        failed |= outcome.state == "failed"
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
