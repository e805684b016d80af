"""Finds videos that were moved or renamed. It analyses nothing."""

from crosscut.pipeline.identifying import identified, size_of
from crosscut.pipeline.surveying import Survey
from crosscut.pipeline.workshop import Workshop
from crosscut.store.catalog import SeenFile


def relink(shop: Workshop, survey: Survey) -> list[SeenFile]:
    """Returns the files that turned out to be known videos in new places."""
    known, videos = shop.catalog.files(), shop.people.identities.by_content()
    sizes = {file.size for file in known.values() if file.video or file.previous}
    # A video whose every path now holds something else has left no size behind.
    displaced = any(file.previous for file in known.values()) or set(videos.values()) - shop.catalog.paths().keys()
    shop.progress.begin("identifying files", len(survey.media))
    moved = []
    for done, path in enumerate(survey.media):
        shop.progress.advance_to(done, path.name)
        if displaced or size_of(path) in sizes:  # which spares reading files that can only be new
            before = known.get(path, SeenFile(path))
            file = identified(path, before, videos)
            if file.video and not file.error and file != before:
                shop.catalog.put_file(file)
                moved += [file] if file.video != before.video else []
    return moved
