"""Loads models through transformers without its log messages, and turns its failures into one line.

transformers builds an empty tokenizer when its files are missing, and random layers when their weights are.
It raises no error for either, so both are checked here.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from logging import ERROR, getLogger
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from transformers.utils import logging

from crosscut.base.errors import CrosscutError


@contextmanager
def quietly() -> Iterator[None]:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    sentence_log = getLogger("sentence_transformers")
    sentence_level = sentence_log.level
    sentence_log.setLevel(ERROR)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        sentence_log.setLevel(sentence_level)
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (OSError, ValueError, RuntimeError, TypeError, KeyError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise CrosscutError(f"cannot load {name}: {cause}") from error


def complete_model(name: str, model_class: Any, folder: Path, unused: tuple[str, ...] = (), **options: Any) -> Any:
    """Refuses a checkpoint that lacks the weights of a layer, unless the layer's name starts with one of `unused`."""
    model, report = model_class.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True, **options
    )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise CrosscutError(
            f"{name} lacks {len(missing):,} of its weights, such as {missing[0]}, or has other names for them: "
            "get a complete copy of the model"
        )
    return model


def require_vocabulary(name: str, tokenizer: Any, folder: Path) -> None:
    older_files = set(tokenizer.vocab_files_names.values()) - {"tokenizer.json"}
    has_files = (folder / "tokenizer.json").exists() or all((folder / file).exists() for file in older_files)
    # An empty tokenizer has only its special tokens, and in some models a sign for the space.
    if not has_files or len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:
        raise CrosscutError(f"{name} lacks the files of its tokenizer: get a complete copy of the model")
