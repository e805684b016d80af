"""Finds videos that were moved or renamed. It analyses nothing."""

from crosscut.pipeline.discovery import Discovery
from crosscut.pipeline.identifying import identified, size_of
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import SeenFile


def relink(session: WriteSession, discovery: Discovery) -> list[SeenFile]:
    """Returns the files that turned out to be known videos in new places."""
    known, videos = session.catalog.files(), session.user_data.identities.by_content()
    sizes = {file.size for file in known.values() if file.video or file.previous}
    # A video whose every path now holds something else has left no size behind.
    displaced = any(file.previous for file in known.values()) or set(videos.values()) - session.catalog.paths().keys()
    session.progress.begin("identifying files", len(discovery.media))
    moved = []
    for done, path in enumerate(discovery.media):
        session.progress.advance_to(done, path.name)
        if displaced or size_of(path) in sizes:  # which spares reading files that can only be new
            before = known.get(path, SeenFile(path))
            file = identified(path, before, videos)
            if file.video and not file.error and file != before:
                session.catalog.put_file(file)
                moved += [file] if file.video != before.video else []
    return moved
