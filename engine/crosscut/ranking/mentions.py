"""Lists every occurrence of a word or a phrase. Nothing is ranked, and nothing is left out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.wording import listed
from crosscut.domain.mentions import SAID, SCREEN, SOURCE_LABELS, FoundMentions, Mention
from crosscut.index.phrases import find_phrase
from crosscut.index.suggestions import looser_notes, screen_notes
from crosscut.ranking.channels.base import Channel
from crosscut.ranking.coverage import coverage_notes, screen_text_notes
from crosscut.ranking.filters import filtered
from crosscut.ranking.scope import Scope
from crosscut.text.query_syntax import parse_mention


class Mentions:
    """Every occurrence, in order of video and time. Each is read from the index as it is iterated over.

    `counts` has the number in each video that has any, and `counts_by_source` the same for each source that was
    searched. `notes` says what could not be searched, and what a looser query would find if there are none.
    """

    def __init__(
        self, found: Mapping[str, FoundMentions], counts: dict[str, int], notes: Sequence[str], corrected: Set[str]
    ) -> None:
        self._found, self.counts, self.notes = list(found.values()), counts, tuple(notes)
        self.counts_by_source = {
            source: {video: count for video, count in own.counts().items() if video in counts}
            for source, own in found.items()
        }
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


def find_mentions(scope: Scope, query: str, channels: Mapping[str, Channel], source: str = "") -> Mentions:
    """Looks in the speech and in the channels' own texts, or in one `source`, of the videos that the filters allow."""
    model, notes = scope.model, list[str]()
    phrase, is_quoted = parse_mention(query)
    if source and source not in SOURCE_LABELS:
        raise CrosscutError(f"the source cannot be {source!r}: use {', '.join(SOURCE_LABELS)}")
    if source in channels:
        channels[source].version(scope.recipe, scope.sources)  # If there is no such text, this says how to get it.
    found: dict[str, FoundMentions] = {}
    if source in ("", SAID):
        found[SAID] = find_phrase(model.text, phrase, word_forms=not is_quoted)
    for name, channel in channels.items():
        if source in ("", name) and (own := channel.mentions(scope, phrase, word_forms=not is_quoted)) is not None:
            found[name] = own
    everywhere = sum((Counter(own.counts()) for own in found.values()), Counter[str]())
    allowed = np.bincount(model.videos[filtered(scope, np.ones(len(model), bool), notes)], minlength=len(model.names))
    counts = {video: everywhere[video] for video in sorted(everywhere) if allowed[model.number_of(video)]}
    if not everywhere and SAID in found:
        notes += looser_notes(model.text, phrase, word_forms=not is_quoted)
    if not everywhere and SCREEN in found:
        notes += screen_notes(model.text, model.timed_text(SCREEN), phrase)
    elif everywhere and not counts:
        notes.append(f"it occurs only in videos that the filter leaves out: {listed(sorted(everywhere))}")
    notes += coverage_notes(model, scope.sources.catalog(), words_only=True)
    notes += screen_text_notes(model, scope.sources.manifest(), found_little=not (everywhere or source))
    return Mentions(found, counts, notes, model.corrected_videos)
