"""`doctor --fix`: makes again whatever is damaged, as far as it can be made from what is left."""

from crosscut import serial
from crosscut.errors import CrosscutError, DamagedError
from crosscut.pipeline.building import build
from crosscut.pipeline.captioning import restore_captions
from crosscut.pipeline.doctor import damaged_stages
from crosscut.pipeline.identifying import identified
from crosscut.pipeline.ingesting import carry_out
from crosscut.pipeline.planning import Request, plan_ingest
from crosscut.pipeline.purging import learnt_from, purge
from crosscut.pipeline.surveying import Survey
from crosscut.pipeline.workshop import Workshop
from crosscut.store.folder import new_id
from crosscut.store.integrity import require_whole_pages


def repair(shop: Workshop) -> None:
    """One part that cannot be mended does not stop the others. The first such error is raised at the end."""
    errors = []
    for mend in (_catalog_copy, _captions, _searcher_lists, _analysis, _models):
        try:
            mend(shop)
        except CrosscutError as error:
            errors.append(error)
    if errors:
        raise errors[0]


def _catalog_copy(shop: Workshop) -> None:
    shop.catalog.save_copy(always=True)


def _captions(shop: Workshop) -> None:
    path = shop.folder.captions
    if path.exists() and path.stat().st_size:
        try:
            require_whole_pages(path)
        except DamagedError as error:
            aside = path.rename(path.with_name(f"{path.name}.damaged-{new_id()}"))
            shop.progress.note(f"{error.fault}, and is set aside as {aside.name}")
    restore_captions(shop)


def _searcher_lists(shop: Workshop) -> None:
    """A W2VV++ whose list is lost is taken to have learnt from every video, so that `remove` errs on the safe side."""
    purge(shop)  # first, or the new lists would leave out a video whose removal is unfinished
    for record in shop.manifest.searchers.values():
        file = shop.folder.searchers / record.file
        if learnt_from(file) is None:
            with shop.folder.publishing(file.with_suffix(".json")) as draft:
                draft.write_bytes(serial.dump(shop.catalog.names()))


def _analysis(shop: Workshop) -> None:
    known, paths, online = shop.catalog.files(), shop.catalog.paths(), []
    for entry in shop.entries():
        if not (damaged := list(damaged_stages(shop.folder, shop.manifest, entry))):
            continue
        files = (identified(path, known[path], {}) for path in paths.get(entry.name, ()))
        if reachable := [file.path for file in files if file.content == entry.content and not file.error]:
            online += reachable
            for stage in damaged:
                stage.unlink(missing_ok=True)
    if online and shop.manifest.recogniser:
        survey = Survey((), tuple(sorted(online)), (), ())
        carry_out(shop, plan_ingest(shop, survey, Request(shop.manifest.recogniser)))


def _models(shop: Workshop) -> None:
    build(shop, thorough=True)
