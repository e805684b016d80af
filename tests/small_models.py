"""Tiny models with random weights, saved as people's own models are."""

import json
import string

import torch
from safetensors.torch import load_file, save_file
from transformers import BertConfig, BertModel, BertTokenizer

WIDTH = 32


def save_bert(folder, seed=0):
    """Its tokens are letters, so any text is long."""
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ":", *string.ascii_lowercase]
    tokens += [f"##{letter}" for letter in string.ascii_lowercase]
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=WIDTH,
        intermediate_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.3,
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        BertModel(config).save_pretrained(folder)
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    return folder


def save_sentence_encoder(folder, pooling="mean", dense=False, prompts=None):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer

    modules = [Transformer(str(save_bert(folder.with_name(f"{folder.name}-bert")))), Pooling(WIDTH, pooling)]
    if dense:
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            modules.append(Dense(WIDTH, 16))
    model = SentenceTransformer(modules=[*modules, Normalize()], prompts=prompts, device="cpu")
    model.save(str(folder), create_model_card=False)
    return model


def rename_layers(folder, containing):
    weights = load_file(folder / "model.safetensors")
    renamed = {name.replace(containing, "other"): tensor.clone() for name, tensor in weights.items()}
    assert renamed.keys() != weights.keys()
    save_file(renamed, folder / "model.safetensors", {"format": "pt"})


def remove_tokenizer(folder):
    for name in ("tokenizer.json", "vocab.txt", "vocab.json", "merges.txt"):
        (folder / name).unlink(missing_ok=True)


def forget_revisions(collection):
    """Leaves the manifest as format 1 had it: with no revision of any encoder."""
    stored = json.loads(collection.folder.manifest.read_text())
    for record in stored["models"].values():
        record["learnt"].update(text_revision=None, visual_revision=None)
    collection.folder.manifest.write_text(json.dumps(stored))
