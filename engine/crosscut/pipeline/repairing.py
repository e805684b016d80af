"""`doctor --fix`: makes again whatever is damaged, as far as it can be made from what is left."""

from crosscut.base import serial
from crosscut.base.errors import CrosscutError, DamagedError
from crosscut.domain.reports import IngestReport
from crosscut.pipeline.building import build
from crosscut.pipeline.captioning import restore_captions
from crosscut.pipeline.discovery import Discovery
from crosscut.pipeline.doctor import damaged_stages
from crosscut.pipeline.identifying import identified
from crosscut.pipeline.ingesting import carry_out
from crosscut.pipeline.planning import Request, plan_ingest
from crosscut.pipeline.purging import learnt_from, purge
from crosscut.pipeline.reuse_finding import restore_fingerprints
from crosscut.pipeline.reuse_upkeep import repair_reuse
from crosscut.pipeline.screen_readers import LocalReaders
from crosscut.pipeline.screen_text import read_screen_text, unread_videos
from crosscut.pipeline.session import WriteSession
from crosscut.store.folder import new_id
from crosscut.store.integrity import require_whole_pages


def repair(session: WriteSession) -> None:
    """One part that cannot be mended does not stop the others. The first such error is raised at the end."""
    errors = []
    reuse = (repair_reuse, restore_fingerprints)
    for mend in (_catalog_copy, _captions, _searcher_lists, _analysis, *reuse, _screen_text, _models):
        try:
            mend(session)
        except CrosscutError as error:
            errors.append(error)
    if errors:
        raise errors[0]


def _catalog_copy(session: WriteSession) -> None:
    session.catalog.save_copy(always=True)


def _captions(session: WriteSession) -> None:
    path = session.folder.captions
    if path.exists() and path.stat().st_size:
        try:
            require_whole_pages(path)
        except DamagedError as error:
            aside = path.rename(path.with_name(f"{path.name}.damaged-{new_id()}"))
            session.progress.note(f"{error.fault}, and is set aside as {aside.name}")
    restore_captions(session)


def _searcher_lists(session: WriteSession) -> None:
    """A W2VV++ whose list is lost is taken to have learnt from every video, so that `remove` errs on the safe side."""
    purge(session)  # first, or the new lists would leave out a video whose removal is unfinished
    for record in session.manifest.searchers.values():
        file = session.folder.searchers / record.file
        if learnt_from(file) is None:
            with session.folder.publishing(file.with_suffix(".json")) as draft:
                draft.write_bytes(serial.dump(session.catalog.names()))


def _analysis(session: WriteSession) -> None:
    known, paths, online = session.catalog.files(), session.catalog.paths(), []
    for entry in session.entries():
        if not (damaged := list(damaged_stages(session.folder, session.manifest, entry))):
            continue
        files = (identified(path, known[path], {}) for path in paths.get(entry.name, ()))
        if reachable := [file.path for file in files if file.content == entry.content and not file.error]:
            online += reachable
            for stage in damaged:
                stage.unlink(missing_ok=True)
    if online and session.manifest.recogniser:
        discovery = Discovery((), tuple(sorted(online)), (), ())
        carry_out(
            session,
            plan_ingest(session, discovery, Request(session.manifest.recogniser, session.manifest.recogniser_revision)),
        )


def _screen_text(session: WriteSession) -> None:
    """Reads again the text that was damaged, and so was deleted above. Other videos' text is left for an ingest."""
    lost = [video for video in unread_videos(session) if video.file and video.is_lost]
    if lost:
        read_screen_text(session, lost, LocalReaders(), IngestReport())


def _models(session: WriteSession) -> None:
    build(session, thorough=True)
