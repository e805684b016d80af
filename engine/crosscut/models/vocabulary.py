"""Maps the words that a network knows to numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from crosscut.base.errors import CrosscutError
from crosscut.text.tokens import terms

PAD, UNKNOWN, EDGE = 0, 1, 2  # EDGE both starts and ends a generated sentence
_MAX_WORDS = 100


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words)}

    @classmethod
    def of(cls, texts: Iterable[str], min_count: int) -> "Vocabulary":
        """Makes a vocabulary of the words that occur at least `min_count` times."""
        counts = Counter(term for text in texts for term in terms(text))
        if len(common := sorted(word for word, count in counts.items() if count >= min_count)) < 2:
            raise CrosscutError(f"too few captions: fewer than two words occur {min_count} times; try --min-count 1")
        return cls(["<pad>", "<unknown>", "<edge>", *common])

    def __len__(self) -> int:
        return len(self.words)

    def numbered(self, texts: Sequence[str], edges: bool = False) -> Tensor:
        """Returns one padded row of word numbers for each text. With `edges`, each starts and ends with EDGE."""
        rows = ([self._numbers.get(term, UNKNOWN) for term in terms(text)[:_MAX_WORDS]] or [UNKNOWN] for text in texts)
        return pad_sequence([torch.tensor([EDGE, *row, EDGE] if edges else row) for row in rows], batch_first=True)


def trimmed(rows: Tensor) -> Tensor:
    """Drops the columns that hold only padding."""
    return rows[:, : int((rows != PAD).sum(dim=1).max())]
