"""Works out what an ingest is to do with each file. The real run and the dry run both get their plan here."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from crosscut.base.errors import MediaError
from crosscut.base.strings import counted, printable
from crosscut.domain.media import Probe
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.analyser import StoredAnalyser
from crosscut.pipeline.analysis.listener import wanted_track
from crosscut.pipeline.analysis.stage_runner import AnalysisTools, NotStored, Reuse
from crosscut.pipeline.discovery import Discovery
from crosscut.pipeline.executors import Job
from crosscut.pipeline.identifying import has_grown, identified, new_by_size
from crosscut.pipeline.plan import Plan, Work
from crosscut.pipeline.revisions import Revisions
from crosscut.pipeline.session import WriteSession
from crosscut.pipeline.transcripts import Found, Transcripts, written_stage
from crosscut.speech.recogniser import Recogniser
from crosscut.speech.telemetry import is_telemetry
from crosscut.store.catalog import Choices, Listing, SeenFile
from crosscut.store.stages import Stages
from crosscut.store.user_data.exports import ExportedTranscripts
from crosscut.store.user_data.identities import plain_name

Copies = tuple[SeenFile, ...]  # files with one content
_RECOGNISER_STAGES = {"language", "samples", "recognised"}
_DECODER_STAGES = {"keyframes", "voice", "subtitles"}  # An entry lacks these if their track could not be read


@dataclass(frozen=True, slots=True)
class Request:
    """Planning stores checksums and decoded stages that the work will need, unless it is for a `dry_run`.

    `names` is a list that the user has just given, in place of the collection's.
    """

    recogniser: str
    recogniser_revision: str | None
    choices: Choices = field(default_factory=Choices)
    restore: bool = False
    dry_run: bool = False
    update: bool = False
    names: Sequence[str] | None = None


def plan_ingest(session: WriteSession, discovery: Discovery, request: Request) -> Plan:
    with Decoder() as decoder:
        # Planning never loads it, and uses only its name and revision.
        recogniser = Recogniser(request.recogniser, lambda: "cpu", session.progress, 1, request.recogniser_revision)
        names = session.user_data.names.names() if request.names is None else request.names
        return _Planner(session, request, AnalysisTools(decoder, recogniser, tuple(sorted(names)))).plan(discovery)


class _Planner:
    def __init__(self, session: WriteSession, request: Request, tools: AnalysisTools) -> None:
        self._session, self._request, self._tools = session, request, tools
        self._revisions = Revisions(session, tools, request.dry_run)
        self._transcripts = Transcripts(session.folder, tools.decoder, ExportedTranscripts(session.user_data))
        self._videos, self._removed = session.user_data.identities.by_content(), session.user_data.identities.removed()
        self._listings = {name: one for name, one in session.catalog.listings().items() if name not in self._removed}
        self._chosen = session.decisions.choices()
        self._known = session.catalog.files()
        self._files = dict(self._known)  # as they will be afterwards
        self._paths: dict[str | None, list[Path]] = defaultdict(list)
        self._current = {name: listing.entry.content for name, listing in self._listings.items()}
        self._grown: set[str | None] = set()
        self._in_use: set[Path] = set()
        self._out_of_reach: list[Path] = []
        self._recognised_again = 0

    def plan(self, discovery: Discovery) -> Plan:
        groups, progress = self._identify(discovery.media), self._session.progress
        progress.begin("comparing changed files", len(groups))
        for done, copies in enumerate(groups):
            if any(file.previous for file in copies) and not copies[0].error:
                progress.advance_to(done, copies[0].path.name)
                groups[done] = self._with_video(copies)
        self._files |= {file.path: file for copies in groups for file in copies}
        for path, file in sorted(self._files.items()):
            self._paths[file.video].append(path)

        work = [_failure((self._known.get(path, SeenFile(path)),), reason) for path, reason in discovery.unreadable]
        progress.begin("planning", len(groups))
        for done, copies in enumerate(groups):
            progress.advance_to(done, copies[0].path.name)
            try:
                work.append(self._work(copies))
            except MediaError as error:
                work.append(_failure(copies, str(error)))
        other = [path for path in discovery.other if path not in self._in_use]
        return Plan(self._known, self._listings, work, self._absent_failures(discovery), other, self._notes())

    def _identify(self, paths: Sequence[Path]) -> list[Copies]:
        session, videos = self._session, self._videos
        unread = new_by_size(paths, self._known, videos) if self._request.dry_run else set()
        groups: dict[object, list[SeenFile]] = defaultdict(list)
        session.progress.begin("identifying files", len(paths))
        for done, path in enumerate(paths):
            session.progress.advance_to(done, path.name)
            before = self._known.get(path)
            file = SeenFile(path) if path in unread else identified(path, before, videos)
            groups[path if file.error or path in unread else file.content].append(file)
            # So that a run which is stopped need not read it again. What a video's path held is needed until the end.
            if (
                not self._request.dry_run
                and file != before
                and not (before and before.video and before.content != file.content)
            ):
                session.catalog.put_file(file)
        return list(map(tuple, groups.values()))

    def _with_video(self, copies: Copies) -> Copies:
        """New bytes get the name of the video that was at their path, if they are that video."""
        try:
            for file in copies:
                if file.previous and self._is_revision(file, file.previous):
                    return tuple(replace(one, video=file.previous, previous=None) for one in copies)
        except MediaError as error:
            return tuple(replace(one, error=str(error)) for one in copies)
        return copies

    def _is_revision(self, file: SeenFile, video: str) -> bool:
        before = self._known[file.path]
        if before.video == video and has_grown(file, before):
            self._grown.add(file.content)
            return True
        if video in self._removed:
            return self._revisions.is_removed_video(file, video, self._chosen.get(video, Choices()).audio_track)
        same_size = before.video == video and before.size == file.size
        return video in self._listings and self._revisions.is_same(file, self._listings[video], same_size)

    def _work(self, copies: Copies) -> Work:
        file, video = copies[0], copies[0].video
        if file.error:
            return _failure(copies, file.error)
        if video in self._removed and not self._request.restore:
            return Work(copies, "skip", f"{video} was removed; --restore brings it back")
        before = self._listings.get(video or "")
        if video and file.content and self._current.get(video, file.content) != file.content:
            if file.content not in self._grown and self._is_present(video):
                return Work(copies, "keep", "")  # another version of a video that is still there is one more copy
            if before and file.content in self._videos and self._revisions.would_lose(file, before):
                disowned = tuple(replace(one, video=None) for one in copies)
                return _failure(disowned, f"it was once {video}, but lacks some of what is stored for that video")
        if video and file.content:
            self._current[video] = file.content

        known = self._paths[video] if video else []
        gone = tuple(path for path in known if not os.path.exists(path))  # noqa: PTH110 (never raises)
        places = sorted({one.path for one in copies} | set(known) - set(gone))
        earlier = self._chosen.get(video or "") or self._choices_of_imported_transcript(file)
        choices = self._request.choices.over(earlier)
        find = partial(self._transcripts.find, places, choices.transcripts, before, bool(gone), self._request.update)
        found = find()
        self._in_use.update(found.read)
        if found.kept:
            choices = replace(choices, transcripts=earlier.transcripts or choices.transcripts)
            if not (gone or found.sidecars.problems):
                self._out_of_reach.append(next(iter(found.sidecars.paths), choices.transcripts or file.path))

        def job() -> Job:
            now = find()
            return Job(file, choices, now.sidecars, now.kept, self._reuse(before), self._tools.names)

        work = Work(copies, "analyse", "", choices, job=job, forgotten=gone if found.read and not found.kept else ())
        work = self._for_known(work, found, before) if before else self._for_new(work, found)
        unread = (*found.sidecars.problems, *found.sidecars.passed_over)
        return replace(work, reason=work.reason + "".join(f"; {reason}" for reason in unread))

    def _choices_of_imported_transcript(self, file: SeenFile) -> Choices:
        """Media takes the place of an imported transcript that has its name, and goes on using that transcript."""
        waiting = None if file.video else self._listings.get(plain_name(file.path.stem))
        if waiting and waiting.transcript and not waiting.entry.has_media:
            return Choices(transcripts=waiting.transcript.parent)
        return Choices()

    def _reuse(self, before: Listing | None) -> Reuse:
        return Reuse(before, self._request.update, self._request.names is not None)

    def _is_present(self, video: str) -> bool:
        """Whether the content that stands for a video still lies somewhere."""
        files = (self._files[path] for path in self._paths[video])
        return any(file.content == self._current[video] and not file.has_changed() for file in files)

    def _for_new(self, work: Work, found: Found) -> Work:
        probe = self._tools.decoder.probe(work.files[0].path)
        wanted_track(probe, work.choices.audio_track)
        reason = _source_of_words(probe, found, work.choices)
        if replaced := next((file.previous for file in work.files if file.previous), None):
            reason = f"a new video, where {replaced} was; {reason}"
        elif work.video in self._removed:
            reason = f"brings back {work.video}; {reason}"
        return replace(work, reason=reason)

    def _for_known(self, work: Work, found: Found, before: Listing) -> Work:
        """Goes through the analysis without computing anything. If every stage is stored, that is the result."""
        file, entry = work.files[0], before.entry
        if file.content != entry.content:
            return replace(work, action="update", reason=f"new bytes, but the same recording as {entry.name}")
        try:
            analyser = StoredAnalyser(
                file, Stages(self._session.folder, entry.content), self._tools, self._reuse(before)
            )
            result = analyser.run(work.choices, found.sidecars, found.kept)
        except NotStored as lack:
            if reason := _change(work.choices, found, before, lack):
                self._recognised_again += lack.stage in _RECOGNISER_STAGES & entry.stages.keys()
                return replace(work, action="update", reason=reason)
            return replace(work, action="keep", reason="; what was unreadable or damaged is tried again")
        if replace(result.entry, name=entry.name) == entry:
            return replace(work, action="keep", result=result, job=None)
        reason = _change(work.choices, found, before, None) or "what can be read of its transcripts changed"
        if result.entry.made_by != entry.made_by:
            reason = "it takes the stored results of another recogniser or version"
        return replace(work, action="update", reason=reason, result=result, job=None)

    def _absent_failures(self, discovery: Discovery) -> list[Path]:
        """Failures under the folders that were searched are either gone, or about to be found again."""
        present = {*discovery.media, *(path for path, _ in discovery.unreadable)}
        failed = (path for path, file in self._known.items() if not file.video and path not in present)
        return [path for path in failed if any(map(path.is_relative_to, discovery.roots))]

    def _notes(self) -> list[str]:
        notes = []
        if self._out_of_reach:
            videos, example = counted(len(self._out_of_reach), "video"), printable(self._out_of_reach[0])
            notes.append(f"the words of {videos} are kept, since their transcripts are out of reach ({example})")
        if self._recognised_again:  # perhaps because of an ingest with another recogniser that was stopped
            notes.append(f"{self._request.recogniser} listens again to {counted(self._recognised_again, 'video')}")
        return notes


def _source_of_words(probe: Probe, found: Found, choices: Choices) -> str:
    """Where a new video's words will come from, as far as can be told without decoding it."""
    read = zip(found.sidecars.paths, found.sidecars.transcripts, strict=False)
    files = _names([path for path, transcript in read if not is_telemetry(transcript.cues)])
    has_subtitles = any(track.is_programme for track in probe.subtitles)
    if choices.use_transcript == "never" or not (files or has_subtitles):
        return "words from recognition" if probe.audio else "pictures only"
    if probe.audio and not choices.use_transcript:
        return f"words from {files or 'its subtitles'}, after a check against the sound"
    return f"words from {files or 'its subtitles, unless they are telemetry'}"


def _change(choices: Choices, found: Found, before: Listing, lack: NotStored | None) -> str | None:
    """Why a video's analysis will differ. `lack` is the first stage that is not stored."""
    stages = before.entry.stages
    if (found.kept or written_stage(before, found.sidecars)) != stages.get("written"):
        return f"its transcript changed: {_names(found.read) or 'there is none now'}"
    if lack and (lack.name in stages.values() or lack.stage in _DECODER_STAGES - stages.keys()):
        return None
    if (choices.audio_track, choices.language) != (before.choices.audio_track, before.choices.language):
        return "its words follow the new choice of track or language"
    if choices.use_transcript != before.choices.use_transcript:
        return "its words follow the new choice of whether to use its transcript"
    return f"its stage `{lack.stage}` is made again, for another recogniser, version or list of names" if lack else None


def _failure(copies: Copies, reason: str) -> Work:
    return Work(copies, "fail", printable(reason))


def _names(paths: Sequence[Path]) -> str:
    return ", ".join(dict.fromkeys(printable(path.name) for path in paths))
