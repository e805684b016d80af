"""Finds and reads lines of text in one picture, with RapidOCR."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidocr import RapidOCR
from rapidocr.ch_ppocr_rec import TextRecInput
from rapidocr.utils.process_img import get_rotate_crop_image

from crosscut.screen.weights import weight_files

Pixels = NDArray[np.uint8]
Corners = NDArray[np.float32]  # the x and y of a line's four corners, clockwise from the top left

_LONGEST_SIDE = 1920  # pixels; lines are found in a copy that is no larger, and then read from the picture itself


class Ocr:
    """Works on one thread, on pictures in OpenCV's order of colours: blue, green, red."""

    def __init__(self) -> None:
        finder, reader = weight_files()
        settings = {
            "Global.log_level": "critical",
            # RapidOCR downloads only a network whose path it is not given.
            "Det.model_path": str(finder),
            "Rec.model_path": str(reader),
            # By default it would enlarge pictures and pad short lines, which takes several times as long.
            "Det.limit_type": "max",
            "Det.limit_side_len": _LONGEST_SIDE,
            "Rec.rec_img_shape": [3, 48, 48],
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
        # Calling the engine would read every line that it finds, so its two halves are used by themselves.
        engine: Any = RapidOCR(params=settings)
        self._find, self._read = engine._load_det_model(), engine._load_rec_model()

    def find_lines(self, picture: Pixels) -> list[Corners]:
        """Returns the lines from top to bottom."""
        found = self._find(picture).boxes
        return [] if found is None else list(np.asarray(found, np.float32))

    def read_line(self, picture: Pixels, corners: Corners) -> tuple[str, float]:
        """Returns the line's text, and the mean probability of its characters."""
        result = self._read(TextRecInput(img=[get_rotate_crop_image(picture, corners.copy())]))
        return " ".join(result.txts[0].split()), float(result.scores[0])
