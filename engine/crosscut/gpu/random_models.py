"""The real architectures with random weights, saved as Crosscut loads them, so that no check needs a download."""

from pathlib import Path
from typing import Any

import torch

from crosscut.gpu.inputs import WORDS
from crosscut.gpu.measuring import Setup


def _transformers() -> Any:
    import transformers

    return transformers


def siglip(setup: Setup) -> Path:
    """SigLIP 2's base towers, with a small vocabulary."""
    hf, folder = _transformers(), setup.scratch / "siglip"
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 1} if setup.small else {}
    hf.SiglipModel(hf.SiglipConfig(text_config=sizes, vision_config=sizes)).save_pretrained(folder)
    hf.BertTokenizer(_numbered(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])).save_pretrained(folder)
    hf.SiglipImageProcessor(resample=2).save_pretrained(folder)
    return folder


def minilm(setup: Setup) -> Path:
    hf, folder = _transformers(), setup.scratch / "minilm"
    config = hf.BertConfig(hidden_size=384, intermediate_size=1536, num_hidden_layers=1 if setup.small else 6)
    hf.BertModel(config).save_pretrained(folder)
    hf.BertTokenizer(_numbered(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])).save_pretrained(folder)
    return folder


def imagenet(setup: Setup, architecture: str) -> str:
    """The encoder's name, such as `resnet50:FILE`."""
    from safetensors.torch import save_file
    from torchvision import models

    architecture = "resnet18" if setup.small else architecture
    state, file = models.get_model(architecture).state_dict(), setup.scratch / f"{architecture}.safetensors"
    for name, weights in state.items():
        if name.endswith("bn3.weight"):  # untrained, each residual block would double the variance
            weights *= 0.2
    save_file(state, file)
    return f"{architecture}:{file}"


def smolvlm(setup: Setup) -> Path:
    """SmolVLM-256M, with a small vocabulary."""
    hf, folder = _transformers(), setup.scratch / "smolvlm"
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    side, vision_layers, text_layers = (64, 1, 1) if setup.small else (512, 12, 30)
    processor = hf.Idefics3Processor(
        hf.Idefics3ImageProcessor(size={"longest_edge": side}, max_image_size={"longest_edge": side}),
        hf.BertTokenizer(_numbered(words), model_input_names=["input_ids", "attention_mask"]),
        image_seq_len=(side // 64) ** 2,
        chat_template="<image> " + WORDS[0],
    )
    vision = {"hidden_size": 768, "num_attention_heads": 12, "num_hidden_layers": vision_layers, "patch_size": 16}
    text = {"hidden_size": 576, "intermediate_size": 1536, "num_attention_heads": 9, "num_key_value_heads": 3}
    config = hf.Idefics3Config(
        vision_config=vision | {"image_size": side},
        text_config=text | {"num_hidden_layers": text_layers, "vocab_size": len(processor.tokenizer)},
        image_token_id=processor.image_token_id,
        scale_factor=4,
        pad_token_id=0,
    )
    hf.Idefics3ForConditionalGeneration(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def whisper(setup: Setup) -> Path:
    """whisper-large-v3-turbo, as transformers 5 saves it."""
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers.models.whisper.tokenization_whisper import LANGUAGES

    hf, folder = _transformers(), setup.scratch / "whisper"
    pieces = sorted(ByteLevel.alphabet())
    pieces += [f"Ġ{number}" for number in range(50_256 - len(pieces))]
    pieces.append("")  # CTranslate2 knows a multilingual vocabulary by this token
    tasks = ["translate", "transcribe", "startoflm", "startofprev", "nospeech", "notimestamps"]
    special = [f"<|{name}|>" for name in ("endoftext", "startoftranscript", *LANGUAGES, *tasks)]
    numbers = _numbered(pieces + special)
    tokenizer = hf.WhisperTokenizer(numbers, [], extra_special_tokens=special[1:])
    hf.WhisperProcessor(hf.WhisperFeatureExtractor(feature_size=128), tokenizer).save_pretrained(folder)
    width, heads, encoder_layers, decoder_layers = (64, 2, 1, 1) if setup.small else (1280, 20, 32, 4)
    config = hf.WhisperConfig(
        vocab_size=51_866,
        num_mel_bins=128,
        d_model=width,
        encoder_layers=encoder_layers,
        decoder_layers=decoder_layers,
        encoder_attention_heads=heads,
        decoder_attention_heads=heads,
        encoder_ffn_dim=4 * width,
        decoder_ffn_dim=4 * width,
    )
    with torch.device(setup.device):  # a CPU takes long to draw 800 million weights
        model = hf.WhisperForConditionalGeneration(config).half()
    model.generation_config = hf.GenerationConfig(
        suppress_tokens=[],
        begin_suppress_tokens=[],
        lang_to_id={f"<|{code}|>": numbers[f"<|{code}|>"] for code in LANGUAGES},
        alignment_heads=[[decoder_layers - 1, head] for head in range(heads // 2)],
    )
    model.save_pretrained(folder)
    return folder


def _numbered(tokens: list[str]) -> dict[str, int]:
    return {token: number for number, token in enumerate(tokens)}
