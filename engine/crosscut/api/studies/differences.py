"""Keeps track of how a run differs from what its study's file says."""

from collections.abc import Iterator, Mapping

from crosscut.base.downloads import short_revision
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.strings import counted, printable
from crosscut.base.wording import listed

NONE_OF_THE_VIDEOS = (
    "the data has none of the study's videos: for other data, save a study from a collection of that, "
    "or write one without hashes, as docs/study-files.md shows"
)


class Differences:
    """A difference stops the run, unless differences are `allowed`. Then it is kept in `found`, for the tables."""

    def __init__(self, allowed: bool, progress: Progress) -> None:
        self._allowed, self._progress = allowed, progress
        self.found: list[str] = []

    def add(self, *differences: str) -> None:
        if differences and not self._allowed:
            raise CrosscutError(
                f"{printable('; '.join(differences))}. To run it anyway, with that named in its tables, "
                "give --allow-differences"
            )
        for difference in differences:
            self.mention(difference)

    def mention(self, difference: str) -> None:
        """Keeps a difference that never stops a run."""
        if (line := printable(difference)) not in self.found:
            self.found.append(line)
            self._progress.note(f"differs from the study: {line}")

    def compare(self, what: str, wanted: str | None, found: str | None) -> None:
        """Compares a version, a revision or a hash, if the study has one."""
        if wanted and wanted != found:
            here = short_revision(found) if found else "not known"
            self.add(f"{what} is {here} here, and {short_revision(wanted)} in the study")


def video_differences(wanted: Mapping[str, str], found: Mapping[str, str], what: str) -> Iterator[str]:
    """Compares hashes by the videos' names. `what` says what another hash means."""
    if missing := sorted(wanted.keys() - found.keys()):
        yield f"the data lacks {counted(len(missing), 'video')} ({listed(missing, 3)})"
    if other := sorted(name for name in wanted.keys() & found.keys() if wanted[name] != found[name]):
        yield f"the data has {what} for {counted(len(other), 'video')} ({listed(other, 3)})"
