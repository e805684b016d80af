"""Any sentence encoder gives the vectors that its authors meant, and long text is never cut off."""

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding, Transformer
from transformers import AutoModel, AutoTokenizer, Qwen3Config, Qwen3Model, T5Config, T5EncoderModel

from crosscut import CrosscutError, Progress
from crosscut.base.downloads import fetch_model
from crosscut.base.vectors import unit
from crosscut.models.encoders.loading import load_text_encoder
from crosscut.models.encoders.names import ENGLISH, MULTILINGUAL
from small_models import save_bert, save_sentence_encoder

SHORT = ["a violin", "lemons grow on trees in the south", ""]
LONG = "Electroencephalography and Donaudampfschifffahrt, 東京の天気, were discussed at length. " * 25
PROMPTS = {"query": "query: ", "passage": "passage: "}


def load(name, for_queries=False):
    return load_text_encoder(str(name), "cpu", Progress(), for_queries=for_queries)


@torch.inference_mode()
def as_format_1(name, text):
    """The sum of all token states, over pieces of 128 tokens."""
    folder = fetch_model(name, Progress())
    options = {"truncation": True, "padding": True, "return_overflowing_tokens": True, "return_tensors": "pt"}
    pieces = AutoTokenizer.from_pretrained(folder)([text], max_length=128, **options)
    del pieces["overflow_to_sample_mapping"]
    states = AutoModel.from_pretrained(folder)(**pieces).last_hidden_state
    return unit((states * pieces["attention_mask"][..., None]).sum((0, 1)).numpy())


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL, "intfloat/e5-small-v2"])
def test_encoders_with_mean_pooling_give_the_vectors_of_format_1(name):
    texts = [LONG, SHORT[1]]
    for text, vector in zip(texts, load(name).encode(texts), strict=True):
        assert vector @ as_format_1(name, text) > 0.9999


@pytest.mark.parametrize(
    "design",
    [{"pooling": "cls"}, {"pooling": "lasttoken"}, {"dense": True}, {"pooling": "lasttoken", "prompts": PROMPTS}],
)
def test_pooling_dense_layers_and_prompts_are_applied_and_the_end_of_long_text_counts(tmp_path, design):
    reference = save_sentence_encoder(tmp_path / "model", **design)
    prompts = design.get("prompts", {})
    for for_queries, prompt in ((True, prompts.get("query")), (False, prompts.get("passage"))):
        encoder = load(tmp_path / "model", for_queries)
        assert encoder.encode(SHORT) == pytest.approx(reference.encode(SHORT, prompt=prompt), abs=1e-4)
        one, other = encoder.encode(["ab " * 300 + "cd " * 300, "ab " * 300 + "xy " * 300])
        assert np.linalg.norm(one - other) > 0.01


def test_each_piece_of_long_text_gets_the_prompt(tmp_path):
    reference = save_sentence_encoder(tmp_path / "model", prompts=PROMPTS)
    pieces = ["ab " * 64, "xy " * 64]
    del reference[-1]  # The pieces are summed before they are normalised.
    expected = unit(reference.encode(pieces, prompt="passage: ").sum(axis=0))
    assert load(tmp_path / "model").encode(["".join(pieces)])[0] == pytest.approx(expected, abs=1e-4)


def test_a_dense_layer_in_a_pickle_or_a_module_of_the_models_own_is_refused(tmp_path):
    save_sentence_encoder(folder := tmp_path / "model", dense=True)
    modules = (folder / "modules.json").read_text()
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Dense: pass\n")
    (folder / "modules.json").write_text(modules.replace("sentence_transformers.base.modules.dense", "own"))
    with pytest.raises(CrosscutError, match="cannot load"):
        load(folder)
    assert not (tmp_path / "ran").exists()
    (folder / "modules.json").write_text(modules)
    (folder / "2_Dense" / "model.safetensors").rename(folder / "2_Dense" / "pytorch_model.bin")
    with pytest.raises(CrosscutError, match="not in safetensors"):
        load(folder)


@pytest.mark.parametrize("kind", ["t5", "decoder with a chat template", "static"])
def test_encoders_that_are_not_berts_give_their_own_vectors(tmp_path, kind):
    tokenizer = AutoTokenizer.from_pretrained(save_bert(tmp_path / "bert"))
    if kind == "static":
        modules = [StaticEmbedding(tokenizer, embedding_dim=16)]
    else:
        if kind == "t5":
            network = T5EncoderModel(T5Config(vocab_size=64, d_model=16, d_ff=16, d_kv=8, num_layers=1, num_heads=2))
        else:
            heads = {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 8}
            network = Qwen3Model(
                Qwen3Config(vocab_size=64, hidden_size=16, intermediate_size=16, num_hidden_layers=1, **heads)
            )
            tokenizer.chat_template = "{% for message in messages %}say: {{ message['content'] }}{% endfor %}"
        network.save_pretrained(tmp_path / "network")
        tokenizer.save_pretrained(tmp_path / "network")
        modules = [Transformer(str(tmp_path / "network")), Pooling(16, "mean")]
    reference = SentenceTransformer(modules=modules, device="cpu")
    reference.save(str(tmp_path / "model"), create_model_card=False)
    ours = load(tmp_path / "model").encode([*SHORT[:2], "ab " * 300 + "cd", "ab " * 300 + "xy"])
    assert ours[:2] == pytest.approx(unit(reference.encode(SHORT[:2])), abs=1e-4)
    assert np.linalg.norm(ours[2] - ours[3]) > 1e-4
