"""The W2VV++ network, which maps sentences and videos into one common space."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn, tanh
from torch.nn.functional import dropout, embedding, normalize

from crosscut.base.vectors import Vectors
from crosscut.domain.adhoc_settings import SearchTraining
from crosscut.models.checkpoints import read_checkpoint
from crosscut.models.vocabulary import EDGE, PAD, Vocabulary
from crosscut.text.tokens import STOP_WORDS


class W2VV(nn.Module):
    """Encodes a sentence by one layer over its bag of words, its mean word2vec vector and its GRU's mean state.

    That layer's weights are split: `bag` has those for the bag of words, and `sentence` the rest. `counted` tells which
    words enter the bag, and `centre` is the mean of the visual features.
    """

    word2vec: Tensor
    centre: Tensor
    counted: Tensor

    def __init__(self, settings: SearchTraining, vocabulary: Vocabulary, word2vec: Tensor, centre: Tensor) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.register_buffer("word2vec", word2vec)
        self.register_buffer("centre", centre)
        counted = [number > EDGE and word not in STOP_WORDS for number, word in enumerate(vocabulary.words)]
        self.register_buffer("counted", torch.tensor(counted))
        self.bag = nn.EmbeddingBag(len(vocabulary), settings.common, mode="sum", padding_idx=PAD)
        self.embedding = nn.Parameter(word2vec.clone())
        self.gru = nn.GRU(settings.word_size, settings.gru, batch_first=True)
        self.sentence = nn.Linear(settings.word_size + settings.gru, settings.common)
        self.video = nn.Linear(len(centre), settings.common)
        # Glorot initialisation, with the bound of the whole layer.
        bound = (6 / (len(vocabulary) + settings.word_size + settings.gru + settings.common)) ** 0.5
        for weights in (self.bag.weight, self.sentence.weight):
            nn.init.uniform_(weights, -bound, bound)
        nn.init.xavier_uniform_(self.video.weight)
        for bias in (self.sentence.bias, self.video.bias):
            nn.init.zeros_(bias)

    @classmethod
    def load(cls, path: Path) -> "W2VV":
        state, settings, vocabulary = read_checkpoint(path, SearchTraining)
        network = cls(settings, vocabulary, state["word2vec"], state["centre"])
        network.load_state_dict(state)
        return network.eval()

    def sentences(self, words: Tensor) -> Tensor:
        not_padding, known = (words != PAD)[..., None], (words > EDGE)[..., None]
        mean_vector = (self.word2vec[words] * known).sum(1) / known.sum(1).clamp(min=1)
        mean_state = (self.gru(embedding(words, self.embedding))[0] * not_padding).sum(1) / not_padding.sum(1)
        return self._to_common_space(
            self.bag(words * self.counted[words]) + self.sentence(torch.cat([mean_vector, mean_state], 1))
        )

    def videos(self, features: Tensor) -> Tensor:
        kept = dropout(normalize(features - self.centre), self.settings.feature_dropout, self.training)
        return self._to_common_space(self.video(kept))

    def loss(self, words: Tensor, features: Tensor, owners: Tensor) -> Tensor:
        """Returns the margin loss against each sentence's hardest negative in the batch.

        `owners` has each row's video, since a row of the same video is not a negative.
        """
        cosines = self.sentences(words) @ self.videos(features).T
        hardest = cosines.masked_fill(owners[:, None] == owners, -torch.inf).max(dim=1).values
        return (self.settings.margin + hardest - cosines.diagonal()).clamp(min=0).mean()

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> Vectors:
        return self.sentences(self.vocabulary.numbered(texts).to(self.centre.device)).cpu().numpy()

    def _to_common_space(self, sums: Tensor) -> Tensor:
        return normalize(dropout(tanh(sums), self.settings.dropout, self.training))
