"""Analyses files and gives each its place among the collection's videos."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

from crosscut.analysis.analyser import Analysed
from crosscut.analysis.written import read_sidecars
from crosscut.errors import MediaError
from crosscut.pipeline.crew import Crew, Job, LocalCrew, local_crew
from crosscut.pipeline.identifying import identify
from crosscut.pipeline.surveying import Survey
from crosscut.pipeline.workshop import Workshop
from crosscut.speech.transcripts.finding import TranscriptFinder
from crosscut.store.catalog import Choices, Listing, SeenFile
from crosscut.text import printable

_AHEAD = 8  # files for each lane, so that one long file does not leave the other lanes idle
_SAME_LENGTH = 0.25  # seconds; a remux moves the end by a frame or two


@dataclass
class IngestReport:
    """Names of videos, and paths with a reason. `other` files are neither media nor transcripts in use."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    partial: list[tuple[Path, str]] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)
    other: list[Path] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Plan:
    """A job, and where its result belongs. `gone` are the video's known paths that no longer exist."""

    job: Job
    predecessor: str | None
    before: Listing | None
    gone: list[Path]


def analyse_files(
    shop: Workshop, survey: Survey, choices: Choices, restore: bool, cluster: Crew | None = None
) -> IngestReport:
    """A `cluster` takes the files that are new."""
    _forget_absent(shop, survey)
    files = identify(shop, survey.media)
    run = _Run(shop, choices, restore)
    for path, reason in survey.unreadable:
        run.fail([run.files.get(path, SeenFile(path))], reason)
    with closing(local_crew(shop, 0 if cluster else sum(not file.video for file in files))) as crew:
        run.analyse(files, crew, cluster)
    run.report.other = [path for path in survey.other if path not in run.transcripts]
    return run.report


def _forget_absent(shop: Workshop, survey: Survey) -> None:
    """Failures under the surveyed folders are either gone, or about to be found again."""
    present = set(survey.media)
    for path, file in shop.catalog.files().items():
        if not file.video and path not in present and any(map(path.is_relative_to, survey.roots)):
            shop.catalog.forget_file(path)


class _Run:
    def __init__(self, shop: Workshop, choices: Choices, restore: bool) -> None:
        self._shop, self._choices, self._restore = shop, choices, restore
        self._identities = shop.people.identities
        self._removed, self._listings = self._identities.removed(), shop.catalog.listings()
        self._chosen = shop.catalog.choices() | shop.decisions.choices()
        finder = cache(TranscriptFinder)
        self._sidecars = lru_cache(256)(lambda folder, places: read_sidecars(finder(folder), places))
        self.files = shop.catalog.files()
        self.transcripts: set[Path] = set()
        self.report = IngestReport()

    def analyse(self, files: Sequence[SeenFile], local: LocalCrew, cluster: Crew | None) -> None:
        """The crews work ahead, but results are taken in order, so that names do not depend on which is quicker."""
        groups: dict[str, list[SeenFile]] = defaultdict(list)
        for file in files:
            if file.error or not file.content:
                self.fail([file], file.error or "")
            else:
                groups[file.content].append(file)
        # Bytes stand in for work. Files that were done before take no time, and would spoil the estimate.
        sizes = {key: 1 if same[0].video in self._listings else same[0].size or 1 for key, same in groups.items()}
        progress, done = self._shop.progress, 0
        started: dict[str, tuple[Job, Future[Analysed]]] = {}
        under_way: dict[str, tuple[str, float]] = {}

        def start(content: str, plan: _Plan) -> Future[Analysed]:
            if content not in started or started[content][0] != plan.job:  # an earlier file may have changed it
                crew = cluster if cluster and not (plan.job.file.video or plan.before) else local
                future = crew.submit(plan.job, lambda *state: under_way.update({content: state}))
                started[content] = plan.job, future
            return started[content][1]

        def show(content: str) -> None:
            if local.downloading:
                progress.end()
                return
            states = under_way.copy()
            ahead = sum(sizes[key] * share for key, (_, share) in states.items())
            progress.advance_to(done + ahead, f"{states.get(content, ['waiting'])[0]}: {groups[content][0].path.name}")

        progress.begin("analysing", sum(sizes.values()))
        contents, unplanned = list(groups), 0
        for position, (content, copies) in enumerate(groups.items()):
            while unplanned < min(position + _AHEAD * (cluster or local).width, len(contents)):
                if plan := self._plan(groups[contents[unplanned]]):
                    start(contents[unplanned], plan)
                unplanned += 1
            if plan := self._plan(copies):
                future = start(content, plan)
                while not wait([future], 0.25).done:
                    show(content)
                try:
                    self._take(plan, copies, future.result())
                except MediaError as error:
                    self.fail(copies, str(error))
            elif (name := copies[0].video) and name in self._removed:
                self.report.removed.append(name)
            started.pop(content, None)
            under_way.pop(content, None)
            done += sizes[content]
            show(content)

    def fail(self, files: Sequence[SeenFile], reason: str) -> None:
        for file in files:
            self._shop.catalog.put_file(replace(file, error=printable(reason)))
            self.report.failed.append((file.path, printable(reason)))

    def _plan(self, copies: list[SeenFile]) -> _Plan | None:
        name, content = copies[0].video, copies[0].content
        if name and name in self._removed and not self._restore:
            return None
        # An earlier revision of a video, while the current one is still there, is only one more copy.
        if name in self._listings and self._listings[name].entry.content != content and self._intact(name):
            return None
        heirs = (file for file in copies if file.previous and not self._intact(file.previous))
        predecessor = None if name else next((file.previous for file in heirs), None)
        before = self._listings.get(name or predecessor or "")
        choices = self._choices.over(self._chosen.get(name or predecessor or "", Choices()))
        known = self._shop.catalog.paths_of(name) if name else []
        gone = [path for path in known if not os.path.exists(path)]  # noqa: PTH110 (never raises)
        sidecars = self._sidecars(
            choices.transcripts, tuple(sorted({file.path for file in copies} | set(known) - set(gone)))
        )
        # A transcript that was left behind by a move, or cannot be read just now, was not taken away.
        keep = not sidecars.transcripts and (gone or sidecars.problems)
        kept = before.entry.stages.get("written") if before and keep else None
        self.transcripts.update(sidecars.paths)
        return _Plan(Job(copies[0], choices, sidecars, kept), predecessor, before, gone)

    def _take(self, plan: _Plan, copies: list[SeenFile], result: Analysed) -> None:
        job = plan.job
        name = job.file.video or self._name(result, job.file.path, plan.predecessor)
        self._identities.register(name, job.file.content, result.length)
        if job.choices != self._chosen.get(name, Choices()):
            self._shop.decisions.set_choices(name, job.choices)
            self._chosen[name] = job.choices
        transcript = plan.before.transcript if plan.before and job.kept else result.transcript
        listing = Listing(replace(result.entry, name=name), job.file.path, transcript, job.choices)
        self._record(listing, copies, plan.gone if job.sidecars.transcripts else [])

    def _intact(self, name: str) -> bool:
        """Whether the video's current content still lies somewhere."""
        files = (self.files[path] for path in self._shop.catalog.paths_of(name) if path in self.files)
        current = self._listings[name].entry.content if name in self._listings else None
        return any(current in (file.content, None) and not file.has_changed() for file in files)

    def _name(self, result: Analysed, path: Path, predecessor: str | None) -> str:
        if predecessor and abs((self._identities.duration(predecessor) or 0) - result.length) <= _SAME_LENGTH:
            return predecessor
        return self._identities.free_name(path.stem)

    def _record(self, listing: Listing, copies: Sequence[SeenFile], forgotten: Sequence[Path]) -> None:
        name, catalog = listing.entry.name, self._shop.catalog
        before = self._listings.get(name)
        if name in self._removed and self._restore:
            self._identities.set_removed(name, False)
            self._removed.remove(name)
        with catalog.database.transaction():
            for path in forgotten:
                catalog.forget_file(path)
            for file in copies:
                if file.video != name:
                    self.files[file.path] = replace(file, video=name, previous=None)
                    catalog.put_file(self.files[file.path])
            if name in self._removed:
                self.report.removed.append(name)
                return
            if listing != before:
                catalog.put(listing)
        self._listings[name] = listing
        report = self.report
        same = before and before.entry == listing.entry
        (report.unchanged if same else report.updated if before else report.added).append(name)
        if listing.entry.problems:
            report.partial.append((copies[0].path, "; ".join(listing.entry.problems)))
