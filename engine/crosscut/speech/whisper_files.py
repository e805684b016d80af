"""Converts a Whisper model to CTranslate2's format, once, and keeps the result beside the model cache."""

import tempfile
from pathlib import Path
from typing import Any

from crosscut.base import serial
from crosscut.base.checksums import content_revision
from crosscut.base.downloads import WeightsError, fetch_model, is_local
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress


def converted_whisper(name: str, progress: Progress, revision: str | None = None) -> Path:
    from huggingface_hub import cached_assets_path

    try:
        source = fetch_model(name, progress, revision)
    except WeightsError as error:
        if not is_local(name):
            raise
        remedy = "put it back as it was, or run `crosscut ingest --update --recogniser NAME` to move to other weights"
        raise WeightsError(error.fault, remedy) from error
    if not (source / "tokenizer.json").exists():  # faster-whisper would take another model's in its place.
        raise CrosscutError(f"cannot load {name}, which lacks tokenizer.json: get a complete copy of the model")
    if (source / "model.bin").exists():
        return source
    revision = revision or (content_revision(source) if is_local(name) else source.name)
    target = cached_assets_path("crosscut", "whisper") / serial.key(revision)
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            made = Path(scratch, "model")
            convert_whisper(name, source, made)
            try:
                made.rename(target)
            except OSError:
                if not target.exists():  # otherwise another process finished first
                    raise
    return target


def convert_whisper(name: str, source: Path, target: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    from crosscut.base.pretrained import complete_model, loading, require_vocabulary

    class CheckedConverter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            return complete_model(name, model_class, source, **options)

        def load_tokenizer(self, tokenizer_class: Any, path: str, **options: Any) -> Any:
            tokenizer = super().load_tokenizer(tokenizer_class, path, **options)
            require_vocabulary(name, tokenizer, source)
            return tokenizer

    with loading(name):
        from transformers import AutoConfig, WhisperFeatureExtractor

        if AutoConfig.from_pretrained(source, trust_remote_code=False).model_type != "whisper":
            raise CrosscutError(f"{name} is not a Whisper model")
        # transformers 5 saves these settings inside processor_config.json, where faster-whisper does not look.
        features = WhisperFeatureExtractor.from_pretrained(source)
        CheckedConverter(str(source), copy_files=["tokenizer.json"]).convert(str(target), quantization="float16")
        features.to_json_file(target / "preprocessor_config.json")
