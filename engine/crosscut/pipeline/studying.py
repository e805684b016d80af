"""Fills a study's own collection from another one, and trains its models with exactly the weights that it names."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from crosscut.base import serial
from crosscut.domain.analysis import MODALITIES, VideoEntry, Words
from crosscut.domain.media import Keyframes
from crosscut.domain.mentions import SCREEN
from crosscut.domain.screen_text import ScreenText
from crosscut.domain.studies import StudyModel
from crosscut.domain.versions import VERSIONS, MadeBy
from crosscut.pipeline.session import WriteSession
from crosscut.store.catalog import Catalog, Listing
from crosscut.store.folder import Folder
from crosscut.store.stages import Stages


def analysis_hash(folder: Folder, entry: VideoEntry, screen_text: bool) -> str:
    """Returns a hash of the words, the keyframes' times and any `screen_text`, which one file does not always give."""
    stages, found = Stages(folder, entry.content), list[object]()
    if name := entry.stages.get("words"):
        words = (word for passage in stages.result(name, Words).passages for word in passage.words)
        found += [(round(word.start, 3), round(word.end, 3), word.text) for word in words]
    if name := entry.stages.get("keyframes"):
        found += [(round(frame.start, 3), round(frame.end, 3)) for frame in stages.result(name, Keyframes).frames]
    if screen_text and (name := entry.stages.get(SCREEN)):
        found += [line.written for line in stages.result(name, ScreenText).lines]
    return serial.key(entry.language, found)


def borrow_videos(session: WriteSession, lender: Folder, catalog: Catalog, entries: Mapping[str, VideoEntry]) -> None:
    """Takes analysed videos of another collection, which is only read, under the names that `entries` has for them."""
    paths = catalog.paths()
    with session.user_data.database.transaction():
        for name, entry in entries.items():
            session.user_data.identities.register(name, entry.content if entry.has_media else None, entry.duration)
    with session.catalog.database.transaction():
        for name, entry in entries.items():
            session.catalog.put(Listing(replace(entry, name=name)))
            for path in paths.get(entry.name, ()):
                session.catalog.put_file(replace(catalog.file(path), video=name, previous=None))
    session.progress.begin("borrowing the analysis", len(entries))
    for done, entry in enumerate(entries.values()):
        session.progress.advance_to(done, entry.name)
        for path in (lender.analysis / entry.content).glob("*.zip"):
            borrow_file(lender, session.folder, path)


def borrow_file(lender: Folder, folder: Folder, path: Path) -> None:
    """Stored files are replaced and never changed, so a hard link is as safe as a copy and takes no room."""
    target = folder.root / path.relative_to(lender.root)
    if target.exists():
        return
    folder.make_directory(target.parent)
    try:
        os.link(path, target)
    except OSError:  # the file is on another disk, or belongs to another user
        with folder.publishing(target) as draft:
            shutil.copyfile(path, draft)


def pin_encoders(session: WriteSession, name: str, model: StudyModel) -> None:
    """Makes the next training of the model `name` use the revisions that the study has."""
    for modality in MODALITIES:
        if encoder := model.settings.encoder(modality):
            session.new_encoders[name, modality] = MadeBy(encoder, model.revision(modality), VERSIONS[modality])
