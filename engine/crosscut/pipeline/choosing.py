"""Says which sound and which transcript a file's words would come from, without adding it to a collection."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from crosscut.base.progress import Progress
from crosscut.domain.media import Probe
from crosscut.domain.transcript_choice import TranscriptChoice
from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis import word_sources
from crosscut.pipeline.analysis.candidates import list_candidates, read_subtitles
from crosscut.pipeline.analysis.sidecars import Sidecars
from crosscut.speech.checking.verdict import Verdict
from crosscut.store.catalog import SeenFile, stamp_of

# Reading a subtitle track takes a pass over the whole file. `choose_by_labels` reads no more than this in all.
_MAX_QUICK_BYTES = 2 * 2**30


@dataclass(frozen=True, slots=True)
class Sources:
    """Which sound was chosen and why, and what became of each transcript. `basis` says how that is known."""

    basis: Literal["labels", "listening", "collection"]
    audio: str | None
    transcripts: tuple[TranscriptChoice, ...]


def choose_by_labels(path: Path, probe: Probe, sidecars: Sidecars, decoder: Decoder) -> Sources:
    """Choose by the tracks' labels and the transcripts' text alone, which needs no model of speech."""
    written = sidecars.labelled()
    if path.stat().st_size * len(probe.subtitles) <= _MAX_QUICK_BYTES:
        written += read_subtitles(decoder, path, probe)
    candidates = list_candidates(written, sidecars, probe, probe.duration or probe.rough_duration or float("inf"))
    verdicts = {
        place: Verdict("not heard yet" if probe.audio else "no sound", candidates[place].start)
        for place in word_sources.originals(candidates, {})
    }
    return Sources("labels", None, word_sources.select(candidates, verdicts, (), {}, None).choices)


def choose_by_listening(
    path: Path, sidecars: Sidecars, decoder: Decoder, recogniser_name: str | None, progress: Progress
) -> Sources:
    """Choose as an ingest would. Only a few samples are recognised, so the CPU is used."""
    from crosscut.pipeline.analysis.analyser import Analyser
    from crosscut.pipeline.analysis.stage_runner import AnalysisTools, Reuse
    from crosscut.speech.recogniser import CPU_RECOGNISER, Recogniser
    from crosscut.store.folder import Folder
    from crosscut.store.stages import Stages

    recogniser = Recogniser(recogniser_name or CPU_RECOGNISER, lambda: "cpu", progress)
    with TemporaryDirectory(prefix="crosscut-") as place, closing(recogniser):
        file, stages = SeenFile(path, stamp_of(path)), Stages(Folder(Path(place)), "inspected")
        tools = AnalysisTools(decoder, recogniser)
        audio, transcripts = Analyser(file, stages, tools, Path(place), lambda doing, share: None, Reuse()).choose(
            sidecars
        )
    return Sources("listening", audio or None, transcripts)
