"""Decides whether new bytes at a known path are still the video that was there."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from crosscut.base.errors import CrosscutError, DamagedError, MediaError
from crosscut.domain.analysis import VideoEntry
from crosscut.domain.media import Keyframe
from crosscut.pipeline.analysis.analyser import Analyser
from crosscut.pipeline.analysis.same_recording import SAME_LENGTH, Recording, same_recording
from crosscut.pipeline.analysis.stage_runner import AnalysisTools, Reuse
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import Listing, SeenFile
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages
from crosscut.store.user_data.shelves import Shelf


def remember_digest(session: WriteSession, entry: VideoEntry) -> None:
    """Before a video is purged. Editing its file's tags then does not bring it back as a new video."""
    with suppress(DamagedError):
        recording = _stored(session, entry)
        if recording.is_recognisable and entry.has_media:
            # Keyframes that an earlier version chose are never found again, so the speech must tell.
            by_sound = _has_earlier_keyframes(entry) and recording.has_telling_speech
            _digests(session).put(entry.name, recording.digest(with_pictures=not by_sound))


class Revisions:
    """Its methods decode the file, and raise MediaError if that cannot be read.

    Except in a dry run, the stages are stored, so that the analysis does not decode the file again.
    """

    def __init__(self, session: WriteSession, tools: AnalysisTools, dry_run: bool) -> None:
        self._session, self._tools, self._dry_run = session, tools, dry_run

    def is_same(self, file: SeenFile, listing: Listing, same_size: bool) -> bool:
        """When in doubt it is not. A copy under way can have its full size already, with zeros at the end."""
        with suppress(DamagedError):
            old = _stored(self._session, listing.entry)
            with self._decoded(file, _track_to_compare(listing, old)) as new:
                unfinished = same_size and bool(listing.entry.problems)
                return old.is_recognisable and self._agree(file, listing, old, new, unfinished)
        return False

    def would_lose(self, file: SeenFile, listing: Listing) -> bool:
        """For bytes that were once taken for this video: whether they lack something of its present analysis."""
        with suppress(DamagedError):
            old = _stored(self._session, listing.entry)
            with self._decoded(file, _track_to_compare(listing, old)) as new:
                return new.duration <= old.duration + SAME_LENGTH and not self._agree(file, listing, old, new)
        return False

    def is_removed_video(self, file: SeenFile, video: str, track: int | None) -> bool:
        if not (digest := _digests(self._session).get(video)):
            return False
        with self._decoded(file, track, keep=False) as new:
            return any(digest == new.digest(*parts) for parts in product((True, False), repeat=2))

    def _agree(
        self, file: SeenFile, listing: Listing, old: Recording, new: Recording, unfinished: bool = False
    ) -> bool:
        def shows(frames: list[Keyframe]) -> bool:
            with self._workspace() as place:
                for frame, picture in zip(frames, old.pictures(frames), strict=True):
                    Path(place, f"{frame.picture}.webp").write_bytes(picture)
                return self._tools.decoder.shows(file.path, frames, Path(place))

        return same_recording(old, new, unfinished, shows if _has_earlier_keyframes(listing.entry) else None)

    def _workspace(self) -> AbstractContextManager[str | Path]:
        return TemporaryDirectory(prefix="crosscut-") if self._dry_run else self._session.folder.workspace()

    @contextmanager
    def _decoded(self, file: SeenFile, track: int | None, keep: bool = True) -> Iterator[Recording]:
        assert file.content
        with self._workspace() as place:
            stages = Stages(self._session.folder if keep and not self._dry_run else Folder(Path(place)), file.content)
            try:
                names = Analyser(file, stages, self._tools, Path(place), lambda doing, share: None, Reuse()).decode(
                    track
                )
            except (CrosscutError, OSError):
                raise
            except Exception as error:  # as in `Job.run`, one file must not end the work
                raise MediaError(f"unexpected {type(error).__name__}: {error}") from error
            yield Recording(stages, names)


def _has_earlier_keyframes(entry: VideoEntry) -> bool:
    return "keyframes" in entry.stages and entry.maker_of("keyframes").is_outdated("keyframes")


def _track_to_compare(listing: Listing, old: Recording) -> int | None:
    """Format 1 chose among tracks by other rules, so the new file is heard on the track that was chosen then."""
    if old.voice and not old.voice.feeds:
        return old.voice.track
    return listing.choices.audio_track


def _stored(session: WriteSession, entry: VideoEntry) -> Recording:
    return Recording(Stages(session.folder, entry.content), entry.stages)


def _digests(session: WriteSession) -> Shelf:
    return Shelf(session.user_data.database, "digest")
