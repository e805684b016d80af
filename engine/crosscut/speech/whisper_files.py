"""Converts a Whisper model to CTranslate2's format, once, and keeps the result beside the model cache."""

import tempfile
from pathlib import Path

from crosscut.base import serial
from crosscut.base.downloads import fetch_model
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress


def converted_whisper(name: str, progress: Progress) -> Path:
    from huggingface_hub import cached_assets_path

    source = fetch_model(name, progress)
    if (source / "model.bin").exists():
        return source
    weights = [(file.name, file.stat().st_mtime_ns) for file in sorted(source.glob("*.safetensors"))]
    target = cached_assets_path("crosscut", "whisper") / serial.key(str(source.resolve()), weights)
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

    from crosscut.base.pretrained import loading

    with loading(name):
        from transformers import AutoConfig, WhisperFeatureExtractor

        if AutoConfig.from_pretrained(source, trust_remote_code=False).model_type != "whisper":
            raise CrosscutError(f"{name} is not a Whisper model")
        # transformers 5 saves these settings inside processor_config.json, where faster-whisper does not look.
        features = WhisperFeatureExtractor.from_pretrained(source)
        TransformersConverter(str(source), copy_files=["tokenizer.json"]).convert(str(target), quantization="float16")
        features.to_json_file(target / "preprocessor_config.json")
