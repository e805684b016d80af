"""BiDNN training on any device, and scans and picture encoding on a GPU, as rows for docs/speed.md.

The measurements are those of `crosscut doctor --gpu`.
"""

import argparse
import sys

from crosscut.base.devices import resolve_device
from crosscut.gpu.checks import run_checks
from measuring import heading, row

MEASURES = {"bidnn-speed": "BiDNN training", "scan": "exact top 100", "siglip": "picture encoding"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    device = resolve_device(parser.parse_args().device)
    heading()
    for outcome in run_checks(device, ["bidnn-speed"] if device == "cpu" else MEASURES):
        if outcome.state != "passed":
            sys.exit(str(outcome))
        for speed in outcome.speeds:
            row(f"{MEASURES[outcome.name]} on {device}", speed.ours, speed.theirs, f"{speed.unit}/s", speed.baseline)


if __name__ == "__main__":
    main()
