"""Chooses the sentence encoder for captions.

As a program, it reads a JSON list of texts and writes their vectors as a NumPy archive. Its argument is the name of
an encoder, or an empty string to have one chosen.
"""

import io
import json
import sys
from collections.abc import Sequence

import numpy as np

from crosscut.encoders.loading import load_text_encoder
from crosscut.encoders.names import ENGLISH, MULTILINGUAL
from crosscut.errors import CrosscutError
from crosscut.progress import Progress
from crosscut.speech.language import written_language


def encoder_for(texts: Sequence[str]) -> str:
    """The encoder that suits the language of a collection's first captions."""
    if texts and written_language(" ".join(texts[:500])) not in ("en", None):
        return MULTILINGUAL
    return ENGLISH


def main() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # Whatever a library prints must stay out of the result.
    texts = json.load(sys.stdin)
    encoder = sys.argv[1] or encoder_for(texts)
    try:
        vectors = load_text_encoder(encoder, "cpu", Progress()).encode(texts)
    except CrosscutError as error:
        sys.exit(str(error))
    result = io.BytesIO()
    np.savez(result, encoder=encoder, vectors=vectors)
    output.write(result.getvalue())


if __name__ == "__main__":
    main()
