"""The decoder of Show, Attend and Tell: an LSTM that looks at a grid of picture features before each word."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn, tanh
from torch.nn.functional import cross_entropy, dropout, layer_norm

from crosscut.domain.adhoc_settings import CaptionTraining
from crosscut.models.vocabulary import EDGE, PAD, UNKNOWN, Vocabulary

State = tuple[Tensor, Tensor]
_LONGEST = 30
_EVENNESS = 1.0  # the weight of the paper's penalty on places that are looked at more or less than once


@dataclass(frozen=True)
class Sentence:
    """`attention` has a row of weights over the grid for each word."""

    words: list[int]
    attention: Tensor
    log_probability: float


class Decoder(nn.Module):
    def __init__(self, settings: CaptionTraining, vocabulary: Vocabulary, channels: int) -> None:
        super().__init__()
        self.settings, self.vocabulary, size = settings, vocabulary, settings.hidden
        self.project, self.embedding = nn.Linear(channels, size), nn.Embedding(len(vocabulary), size)
        self.first_state = nn.Linear(size, 2 * size)
        self.key, self.query, self.energy = (
            nn.Linear(size, size // 2 + 1),
            nn.Linear(size, size // 2 + 1),
            nn.Linear(size // 2 + 1, 1),
        )
        self.gate, self.lstm = nn.Linear(size, size), nn.LSTMCell(2 * size, size)
        self.output = nn.Linear(2 * size, len(vocabulary))
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)

    def loss(self, grids: Tensor, owners: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """The cross-entropy a word, and the penalty. `owners` has the grid of each row of `words`."""
        places, keys = (part[owners] for part in self._seen(grids))
        state, logits, looked = self._start(places), [], places.new_zeros(places.shape[:2])
        for before, word in zip(words.T, words.T[1:], strict=False):
            scores, attention, state = self._step(places, keys, state, before)
            logits.append(scores)
            looked = looked + attention * (word != PAD)[:, None]
        entropy = cross_entropy(torch.stack(logits, dim=2), words[:, 1:], ignore_index=PAD)
        return entropy, _EVENNESS * ((1 - looked) ** 2).mean()

    @torch.inference_mode()
    def beam_search(self, grid: Tensor, beam: int) -> Sentence:
        """Of the sentences that end within the beam, the likeliest for its length: else the shortest would win."""
        places, keys = self._seen(grid[None])
        state, totals, ended = self._start(places), grid.new_zeros(1), list[Sentence]()
        words, looks = torch.full((1, 1), EDGE, device=grid.device), grid.new_zeros(1, 0, len(grid))
        while len(totals):
            scores, attention, state = self._step(places, keys, state, words[:, -1])
            scores = totals[:, None] + scores.log_softmax(dim=1)
            scores[:, [PAD, UNKNOWN] + [EDGE] * (words.shape[1] == 1)] = -torch.inf
            if words.shape[1] > _LONGEST:
                scores[:, EDGE + 1 :] = -torch.inf
            totals, chosen = scores.flatten().topk(min(beam - len(ended), int(scores.isfinite().sum())))
            rows, following = chosen // scores.shape[1], chosen % scores.shape[1]
            going = following != EDGE
            ends = zip(rows[~going], totals[~going].tolist(), strict=True)
            ended += [Sentence(words[row, 1:].tolist(), looks[row], total) for row, total in ends]
            rows, totals = rows[going], totals[going]
            words = torch.cat([words[rows], following[going, None]], dim=1)
            looks, state = torch.cat([looks[rows], attention[rows, None]], dim=1), (state[0][rows], state[1][rows])
        return max(ended, key=lambda sentence: sentence.log_probability / (len(sentence.words) + 1))

    def _seen(self, grids: Tensor) -> tuple[Tensor, Tensor]:
        places = self.project(self._drop(layer_norm(grids, grids.shape[-1:]))).relu()
        return places, self.key(places)

    def _start(self, places: Tensor) -> State:
        hidden, cell = tanh(self.first_state(places.mean(dim=1))).chunk(2, dim=1)
        return hidden, cell

    def _step(self, places: Tensor, keys: Tensor, state: State, before: Tensor) -> tuple[Tensor, Tensor, State]:
        attention = self.energy(tanh(keys + self.query(state[0])[:, None]))[..., 0].softmax(dim=1)
        context = self.gate(state[0]).sigmoid() * (attention[:, None] @ places)[:, 0]
        state = self.lstm(torch.cat([self.embedding(before), context], dim=1), state)
        return self.output(self._drop(torch.cat([state[0], context], dim=1))), attention, state

    def _drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.settings.dropout, self.training)
