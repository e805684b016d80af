"""Lists every occurrence of a word or a phrase. Nothing is ranked, and nothing is left out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set

import numpy as np

from crosscut.base.wording import listed
from crosscut.domain.mentions import FoundMentions, Mention
from crosscut.index.phrases import find_phrase
from crosscut.index.suggestions import looser_notes
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.coverage import coverage_notes, screen_text_notes
from crosscut.ranking.filters import filtered
from crosscut.ranking.scope import Scope
from crosscut.text.query_syntax import parse_mention


class Mentions:
    """Every occurrence, in order of video and time. Each is read from the index as it is iterated over.

    `counts` has the number in each video that has any. `notes` says what could not be searched, and what a looser
    query would find if there are none.
    """

    def __init__(
        self, found: Sequence[FoundMentions], counts: dict[str, int], notes: Sequence[str], corrected: Set[str]
    ) -> None:
        self._found, self.counts, self.notes = found, counts, tuple(notes)
        self._corrected_videos = corrected

    @property
    def has_corrected(self) -> bool:
        """Whether any of the mentions is of corrected words."""
        videos = self._corrected_videos & self.counts.keys()
        return any(one.corrected for video in videos for source in self._found for one in source.mentions(video))

    def __len__(self) -> int:
        return sum(self.counts.values())

    def __iter__(self) -> Iterator[Mention]:
        for video in self.counts:
            own = [mention for source in self._found for mention in source.mentions(video)]
            yield from sorted(own, key=lambda mention: (mention.start, mention.end))


def find_mentions(scope: Scope, query: str, channels: Iterable[Channel]) -> Mentions:
    """Looks in the speech and in the channels' own texts, of the videos that the scope's filters allow."""
    model, notes = scope.model, list[str]()
    phrase, is_quoted = parse_mention(query)
    found: list[FoundMentions] = [find_phrase(model.text, phrase, word_forms=not is_quoted)]
    found += filter(None, (channel.mentions(scope, phrase, word_forms=not is_quoted) for channel in channels))
    everywhere = sum((Counter(source.counts()) for source in found), Counter[str]())
    allowed = np.bincount(model.videos[filtered(scope, np.ones(len(model), bool), notes)], minlength=len(model.names))
    counts = {video: everywhere[video] for video in sorted(everywhere) if allowed[model.number_of(video)]}
    if not everywhere:
        notes += looser_notes(model.text, phrase, word_forms=not is_quoted)
    elif not counts:
        notes.append(f"it occurs only in videos that the filter leaves out: {listed(sorted(everywhere))}")
    notes += coverage_notes(model, scope.sources.catalog(), words_only=True)
    notes += screen_text_notes(model, scope.sources.manifest(), found_little=not everywhere)
    return Mentions(found, counts, notes, model.corrected_videos)
