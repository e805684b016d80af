"""Carries out the plan of an ingest: analyses files, and gives each its place among the collection's videos."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from crosscut.base.errors import CrosscutError, MediaError
from crosscut.base.strings import printable
from crosscut.base.text_files import read_text
from crosscut.domain.reports import IngestReport
from crosscut.pipeline.analysis.analyser import Analysed
from crosscut.pipeline.analysis.voice_search import HOW_TO_CHOOSE
from crosscut.pipeline.executors import Executor, LocalExecutor, local_executor
from crosscut.pipeline.plan import Plan, Work
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import Choices, Listing, SeenFile

_AHEAD = 8  # files for each lane, so that one long file does not leave the other lanes idle


def carry_out(session: WriteSession, plan: Plan, cluster: Executor | None = None) -> IngestReport:
    """A `cluster` takes the files that are new."""
    for note in plan.notes:
        session.progress.note(note)
    run = _Run(session, plan)
    run.record_files()
    to_decode = sum(run.is_new_content(work) for work in plan.work if work.job)
    with closing(local_executor(session, 0 if cluster else to_decode)) as executor:
        run.analyse(executor, cluster)
    return run.report


class _Run:
    def __init__(self, session: WriteSession, plan: Plan) -> None:
        self._session, self._plan, self._identities = session, plan, session.user_data.identities
        self._listings, self._chosen = plan.listings, session.decisions.choices()
        self._videos, self._removed = self._identities.by_content(), self._identities.removed()
        self.report = IngestReport(other=plan.other)

    def is_new_content(self, work: Work) -> bool:
        before = self._listings.get(work.video or "")
        return not before or before.entry.content != work.files[0].content

    def record_files(self) -> None:
        """Stores what planning found that each path holds, so that a run which is stopped need not find it again."""
        files = [file for work in self._plan.work for file in work.files]
        for file in files:
            if file.video and file.content not in self._videos:
                self._identities.register(file.video, file.content, None)
        with self._session.catalog.database.transaction():
            for path in self._plan.forgotten:
                self._session.catalog.forget_file(path)
            for file in files:
                if file != self._plan.known.get(file.path):
                    self._session.catalog.put_file(file)

    def analyse(self, local: LocalExecutor, cluster: Executor | None) -> None:
        """The executors work ahead, but results are taken in order, so that names do not depend on which is quicker."""
        planned = self._plan.work
        # Bytes stand in for work. Files that were done before take no time, and would spoil the estimate.
        sizes = [work.files[0].size or 1 if work.job and self.is_new_content(work) else 1 for work in planned]
        progress, done = self._session.progress, 0
        waiting = (position for position, work in enumerate(planned) if work.job)
        started: dict[int, Future[Analysed]] = {}
        under_way: dict[int, tuple[str, float]] = {}

        def start(position: int) -> None:
            work = planned[position]
            assert work.job
            executor = cluster if cluster and not work.video else local
            started[position] = executor.submit(work.job(), lambda *state: under_way.update({position: state}))

        def show(position: int) -> None:
            if local.downloading:
                progress.end()
                return
            states = under_way.copy()
            ahead = sum(sizes[key] * share for key, (_, share) in states.items())
            doing = states.get(position, ["waiting"])[0]
            progress.advance_to(done + ahead, f"{doing}: {planned[position].files[0].path.name}")

        progress.begin("analysing", sum(sizes))
        for position, work in enumerate(planned):
            for following in islice(waiting, _AHEAD * (cluster or local).width - len(started)):
                start(following)
            while work.job and not wait([started[position]], 0.25).done:
                show(position)
            try:
                self._finish(work, started.pop(position).result() if work.job else work.result)
            except MediaError as error:
                self._fail(work.files, str(error))
            under_way.pop(position, None)
            done += sizes[position]
            show(position)

    def _finish(self, work: Work, result: Analysed | None) -> None:
        if result:
            self._accept(work, result)
        elif work.action == "fail":
            self._fail(work.files, work.reason)
        elif work.action == "skip" and work.video and work.video not in self.report.removed:
            self.report.removed.append(work.video)

    def _fail(self, files: Sequence[SeenFile], reason: str) -> None:
        for file in files:
            self._session.catalog.put_file(replace(file, error=printable(reason)))
            self.report.failed.append((file.path, printable(reason)))

    def _accept(self, work: Work, result: Analysed) -> None:
        file = work.files[0]
        name = work.video or self._identities.free_name(file.path.stem)
        before = self._listings.get(name)
        listing = Listing(replace(result.entry, name=name), file.path, result.transcript, work.choices)
        if listing != before or work.forgotten or work.choices != self._chosen.get(name, Choices()):
            self._store(work, listing, result.length)
        report = self.report
        same = before and before.entry == listing.entry
        (report.unchanged if same else report.updated if before else report.added).append(name)
        if not same and listing.transcript:
            self._name_encoding(listing.transcript)
        if not same and HOW_TO_CHOOSE in listing.entry.audio:
            self._session.progress.note(f"{name}: {listing.entry.audio}")
        for choice in listing.entry.transcripts:
            if choice.use in ("moved", "set aside") and not same:
                self._session.progress.note(f"{name}: {choice}")
        for reason in listing.entry.passed_over:
            self._session.progress.note(f"{name}: {reason}")
        if listing.entry.problems:
            report.partial.append((file.path, "; ".join(listing.entry.problems)))

    def _name_encoding(self, transcript: Path) -> None:
        """A code page can only be guessed, so the user is told which was used."""
        notes: list[str] = []
        with suppress(CrosscutError):  # its words may have been kept from a share that is not mounted
            read_text(transcript, notes=notes)
        for note in notes:
            self._session.progress.note(f"{printable(transcript)}: {note}")

    def _store(self, work: Work, listing: Listing, length: float) -> None:
        name, catalog = listing.entry.name, self._session.catalog
        with self._session.user_data.database.transaction():
            self._identities.register(name, listing.entry.content, length)
            if work.choices != self._chosen.get(name, Choices()):
                self._session.decisions.set_choices(name, work.choices)
            if name in self._removed:
                self._identities.set_removed(name, False)
        with catalog.database.transaction():
            for path in work.forgotten:
                catalog.forget_file(path)
            for file in work.files:
                if file.video != name:
                    catalog.put_file(replace(file, video=name, previous=None))
            catalog.put(listing)
