"""What happens to people's files, and a way to look inside a collection's."""

import zipfile

import av


def remux(path, container=None, title="another title"):
    """The same pictures and sound in a file with other bytes."""
    old = path.rename(path.with_suffix(".old"))
    with av.open(old) as source, av.open(path, "w", format=container) as target:
        target.metadata["title"] = title
        streams = {stream: target.add_stream_from_template(stream) for stream in source.streams}
        for packet in source.demux():
            if packet.size:
                packet.stream = streams[packet.stream]
                target.mux(packet)
    old.unlink()


def holding(folder, word):
    """The files of a collection that have a word in them, zipped or not."""
    found = []
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        data = path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                data = b"".join(map(archive.read, archive.namelist()))
        found += [path] if word in data.lower() else []
    return found


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
