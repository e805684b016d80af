"""Opens a video's stored analysis."""

from crosscut.domain.analysis import VideoEntry
from crosscut.store.folder import Folder
from crosscut.store.videos.imported import ImportedVideo
from crosscut.store.videos.ingested import IngestedVideo
from crosscut.store.videos.video import Video


def open_video(folder: Folder, entry: VideoEntry) -> Video:
    return (ImportedVideo if entry.imported else IngestedVideo)(folder, entry)
