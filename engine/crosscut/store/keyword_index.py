"""One shard's keyword index: which rows have each token, and how long each row is."""

import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosscut.text.tokens import STOP_WORDS, is_unspaced_character, tokens

# Raise this whenever `tokens` or STOP_WORDS change. Stored indexes are then built again from their texts.
TOKENISER_VERSION = 1

Select = Callable[..., list[Any]]  # runs a query with its values, and returns the rows
Lengths = NDArray[np.int32]


def write_keyword_index(connection: sqlite3.Connection, texts: Iterable[str]) -> Lengths:
    """Replaces the table `terms`, and returns each text's length in tokens that are not stop words."""
    postings: dict[str, array[int]] = defaultdict(lambda: array("i"))
    lengths = []
    for row, text in enumerate(texts):
        counts = Counter(tokens(text))
        for token, count in counts.items():
            postings[token].extend((row, count))
        length = sum(count for token, count in counts.items() if token not in STOP_WORDS)
        lengths.append(max(length, 1) if counts else 0)  # only a text with no words at all has the length 0
    connection.execute("DROP TABLE IF EXISTS terms")
    connection.execute("CREATE TABLE terms (term TEXT PRIMARY KEY, postings BLOB NOT NULL)")
    connection.executemany("INSERT INTO terms VALUES (?, ?)", ((t, rows.tobytes()) for t, rows in postings.items()))
    connection.execute(f"PRAGMA user_version = {TOKENISER_VERSION}")
    connection.commit()
    return np.array(lengths, np.int32)


def is_current(select: Select) -> bool:
    """Whether a stored index was made by today's tokeniser. Format 1 recorded no version, and used the first."""
    stored: int = select("PRAGMA user_version")[0][0]
    return max(stored, 1) == TOKENISER_VERSION


class KeywordIndex:
    def __init__(self, select: Select, lengths: Lengths) -> None:
        self._select, self.lengths = select, lengths

    @classmethod
    def in_memory(cls, texts: Iterable[str]) -> "KeywordIndex":
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        lengths = write_keyword_index(connection, texts)
        return cls(lambda query, *values: connection.execute(query, values).fetchall(), lengths)

    def postings(self, token: str) -> NDArray[np.int32]:
        """A row and a count for each segment that has the token."""
        # A script without spaces is indexed by pairs of characters, so one character is looked for inside those.
        test = "instr(term, ?)" if is_unspaced_character(token) else "term = ?"
        found = self._select(f"SELECT postings FROM terms WHERE {test}", token)
        pairs = np.frombuffer(b"".join(postings for (postings,) in found), np.int32).reshape(-1, 2)
        return pairs[np.unique(pairs[:, 0], return_index=True)[1]] if len(found) > 1 else pairs
