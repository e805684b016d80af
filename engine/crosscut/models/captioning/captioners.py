"""What describes a picture in a sentence: a pretrained model, or the attention captioner."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import torch
from PIL.Image import Image
from torch import Tensor, nn
from torchvision.transforms.functional import normalize, to_tensor

from crosscut.base.devices import gpu_errors
from crosscut.base.downloads import fetch_model
from crosscut.base.errors import CrosscutError
from crosscut.base.progress import Progress
from crosscut.base.torch_guards import for_inference
from crosscut.base.vectors import Vectors
from crosscut.domain.adhoc_settings import CaptionTraining
from crosscut.models.captioning.attention import Decoder
from crosscut.models.checkpoints import read_checkpoint
from crosscut.models.encoders.backbones import pretrained_network
from crosscut.models.encoders.names import backbone

_SIDE = 224
_PROMPT = "Describe this picture in one short sentence."
_MOST_TOKENS = 40


@dataclass(frozen=True)
class Description:
    """`attention` has a row for each word of `text`."""

    text: str
    attention: Vectors | None = None


class Captioner(Protocol):
    def describe(self, picture: Image) -> Description: ...


def load_captioner(name: str, beam: int, device: str, progress: Progress) -> Captioner:
    if Path(name).is_file():
        return AttentionCaptioner(Path(name), beam, device, progress)
    return PretrainedCaptioner(name, device, progress)


class Grid:
    """A ResNet without its pooling. The picture is squeezed and not cropped, so that the grid covers all of it."""

    def __init__(self, name: str, device: str, progress: Progress) -> None:
        if not ((parts := backbone(name)) and name.startswith("resne")):
            raise CrosscutError(f"the captioner needs a ResNet or ResNeXt, such as resnet101, not {name!r}")
        layers = list(pretrained_network(*parts, progress).children())[:-2]
        self._network, self._device = for_inference(nn.Sequential(*layers), device), device

    @torch.no_grad()
    def __call__(self, pictures: Sequence[Image]) -> Tensor:
        pixels = torch.stack([to_tensor(picture.resize((_SIDE, _SIDE))) for picture in pictures]).to(self._device)
        grids: Tensor = self._network(normalize(pixels, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
        return grids.flatten(2).transpose(1, 2)


class AttentionCaptioner:
    def __init__(self, path: Path, beam: int, device: str, progress: Progress) -> None:
        state, settings, vocabulary = read_checkpoint(path, CaptionTraining)
        self._decoder = Decoder(settings, vocabulary, state["project.weight"].shape[1])
        self._decoder.load_state_dict(state)
        for_inference(self._decoder, device)
        self._grid, self._beam = Grid(settings.backbone, device, progress), beam

    @gpu_errors()
    def describe(self, picture: Image) -> Description:
        sentence = self._decoder.beam_search(self._grid([picture])[0], self._beam)
        words = self._decoder.vocabulary.words
        return Description(" ".join(words[number] for number in sentence.words), sentence.attention.cpu().numpy())


class PretrainedCaptioner:
    def __init__(self, name: str, device: str, progress: Progress) -> None:
        from transformers import AutoModelForImageTextToText, AutoProcessor

        from crosscut.base.pretrained import complete_model, loading, require_vocabulary

        folder = fetch_model(name, progress)
        with loading(name):
            # Splitting a small frame into tiles would cost seventeen times as much, and show nothing more.
            self._processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False, do_image_splitting=False)
            require_vocabulary(name, getattr(self._processor, "tokenizer", self._processor), folder)
            model = complete_model(name, AutoModelForImageTextToText, folder, dtype=torch.float32)
            request = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": _PROMPT}]}]
            self._prompt = self._processor.apply_chat_template(request, add_generation_prompt=True)
        self._model = for_inference(model, device)

    @gpu_errors()
    @torch.inference_mode()
    def describe(self, picture: Image) -> Description:
        inputs = self._processor(text=self._prompt, images=[picture], return_tensors="pt").to(self._model.device)
        tokens = self._model.generate(**inputs, max_new_tokens=_MOST_TOKENS, do_sample=False)[0]
        text = " ".join(
            self._processor.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True).split()
        )
        first, stop, _ = text.partition(". ")
        return Description(first + stop.strip())
