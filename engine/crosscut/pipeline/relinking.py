"""Finds videos that were moved or renamed. It analyses nothing."""

from crosscut.pipeline.discovery import Discovery
from crosscut.pipeline.identifying import identified, size_of
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import SeenFile


def relink(session: WriteSession, discovery: Discovery) -> list[SeenFile]:
    """Records where the known videos are now, and returns the files that turned out to be such videos in new places."""
    known, videos = session.catalog.files(), session.user_data.identities.by_content()
    sizes = {file.size for file in known.values() if file.video or file.previous}
    # If a video's paths now hold other content, its size is no longer known, so every file has to be read.
    sizes_incomplete = (
        any(file.previous for file in known.values()) or set(videos.values()) - session.catalog.paths().keys()
    )
    session.progress.begin("identifying files", len(discovery.media))
    moved = []
    for done, path in enumerate(discovery.media):
        session.progress.advance_to(done, path.name)
        if sizes_incomplete or size_of(path) in sizes:  # a file of any other size is new, and need not be read
            before = known.get(path, SeenFile(path))
            file = identified(path, before, videos)
            if file.video and not file.error and file != before:
                session.catalog.put_file(file)
                if file.video != before.video:
                    moved.append(file)
    return moved
