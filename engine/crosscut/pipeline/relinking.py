"""Finds videos that were moved or renamed. It analyses nothing."""

from collections import defaultdict

from crosscut.base.strings import counted
from crosscut.pipeline.discovery import Discovery
from crosscut.pipeline.identifying import identified, size_of
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import SeenFile


def relink(session: WriteSession, discovery: Discovery) -> list[SeenFile]:
    """Records where the known videos are now, and returns the files that turned out to be such videos in new places.

    Each video that is found is read from that place afterwards, even if it has copies elsewhere.
    """
    known, videos = session.catalog.files(), session.user_data.identities.by_content()
    sizes = {file.size for file in known.values() if file.video or file.previous}
    # If a video's paths now hold other content, its size is no longer known, so every file has to be read.
    sizes_incomplete = (
        any(file.previous for file in known.values()) or set(videos.values()) - session.catalog.paths().keys()
    )
    session.progress.begin("identifying files", len(discovery.media))
    moved, touched, found = [], 0, defaultdict[str, list[SeenFile]](list)
    preferred = {video: paths[0] for video, paths in session.catalog.paths().items()}
    for done, path in enumerate(discovery.media):
        session.progress.advance_to(done, path.name)
        if sizes_incomplete or size_of(path) in sizes:  # a file of any other size is new, and need not be read
            before = known.get(path, SeenFile(path))
            file = identified(path, before, videos)
            if not file.video or file.error:
                continue
            found[file.video].append(file)
            if file.video != before.video:
                moved.append(file)
            elif before.has_changed():
                touched += 1
            if file != before:
                session.catalog.put_file(file)
    with session.catalog.database.transaction():
        for video, files in found.items():
            if preferred.get(video) not in {file.path for file in files}:
                session.catalog.prefer(video, files[0].path)
                if known.get(files[0].path, SeenFile(files[0].path)).video == video:  # a place that it was in before
                    moved.append(files[0])
    if touched:
        session.progress.note(
            f"recorded the new modification times of {counted(touched, 'file')} with the same content"
        )
    return moved
