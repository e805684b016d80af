"""The decoder of Show, Attend and Tell: an LSTM that looks at a grid of picture features before each word."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn, tanh
from torch.nn.functional import cross_entropy, dropout, layer_norm

from crosscut.domain.adhoc_settings import CaptionTraining
from crosscut.models.vocabulary import EDGE, PAD, UNKNOWN, Vocabulary

State = tuple[Tensor, Tensor]
_MAX_WORDS = 30
_DOUBLY_STOCHASTIC_WEIGHT = (
    1.0  # the paper's lambda: it penalises regions whose attention over a sentence does not sum to 1
)


@dataclass(frozen=True)
class Sentence:
    """A generated caption, as word numbers. `attention` has a row of weights over the grid for each word."""

    words: list[int]
    attention: Tensor
    log_probability: float


class Decoder(nn.Module):
    def __init__(self, settings: CaptionTraining, vocabulary: Vocabulary, channels: int) -> None:
        super().__init__()
        self.settings, self.vocabulary, size = settings, vocabulary, settings.hidden
        self.project, self.embedding = nn.Linear(channels, size), nn.Embedding(len(vocabulary), size)
        self.first_state = nn.Linear(size, 2 * size)
        attention_size = size // 2 + 1
        self.key, self.query = nn.Linear(size, attention_size), nn.Linear(size, attention_size)
        self.energy = nn.Linear(attention_size, 1)
        self.gate, self.lstm = nn.Linear(size, size), nn.LSTMCell(2 * size, size)
        self.output = nn.Linear(2 * size, len(vocabulary))
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)

    def loss(self, grids: Tensor, owners: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the cross-entropy per word, and the attention penalty.

        `owners` has the grid of each row of `words`.
        """
        regions, keys = (part[owners] for part in self._regions_and_keys(grids))
        state, logits, total_attention = self._initial_state(regions), [], regions.new_zeros(regions.shape[:2])
        for previous_word, word in zip(words.T, words.T[1:], strict=False):
            scores, attention, state = self._step(regions, keys, state, previous_word)
            logits.append(scores)
            total_attention = total_attention + attention * (word != PAD)[:, None]
        entropy = cross_entropy(torch.stack(logits, dim=2), words[:, 1:], ignore_index=PAD)
        return entropy, _DOUBLY_STOCHASTIC_WEIGHT * ((1 - total_attention) ** 2).mean()

    @torch.inference_mode()
    def beam_search(self, grid: Tensor, beam: int) -> Sentence:
        """Returns the finished sentence with the best log probability per word.

        By the total, the shortest would win.
        """
        regions, keys = self._regions_and_keys(grid[None])
        state, totals, finished = self._initial_state(regions), grid.new_zeros(1), list[Sentence]()
        words, attentions = torch.full((1, 1), EDGE, device=grid.device), grid.new_zeros(1, 0, len(grid))
        while len(totals):
            scores, attention, state = self._step(regions, keys, state, words[:, -1])
            scores = totals[:, None] + scores.log_softmax(dim=1)
            scores[:, [PAD, UNKNOWN]] = -torch.inf
            if words.shape[1] == 1:  # a sentence must have a word before it ends
                scores[:, EDGE] = -torch.inf
            if words.shape[1] > _MAX_WORDS:  # now it can only end
                scores[:, EDGE + 1 :] = -torch.inf
            totals, chosen = scores.flatten().topk(min(beam - len(finished), int(scores.isfinite().sum())))
            rows, next_words = chosen // scores.shape[1], chosen % scores.shape[1]
            unfinished = next_words != EDGE
            ends = zip(rows[~unfinished], totals[~unfinished].tolist(), strict=True)
            finished += [Sentence(words[row, 1:].tolist(), attentions[row], total) for row, total in ends]
            rows, totals = rows[unfinished], totals[unfinished]
            words = torch.cat([words[rows], next_words[unfinished, None]], dim=1)
            attentions, state = (
                torch.cat([attentions[rows], attention[rows, None]], dim=1),
                (state[0][rows], state[1][rows]),
            )
        return max(finished, key=lambda sentence: sentence.log_probability / (len(sentence.words) + 1))

    def _regions_and_keys(self, grids: Tensor) -> tuple[Tensor, Tensor]:
        regions = self.project(self._drop(layer_norm(grids, grids.shape[-1:]))).relu()
        return regions, self.key(regions)

    def _initial_state(self, regions: Tensor) -> State:
        hidden, cell = tanh(self.first_state(regions.mean(dim=1))).chunk(2, dim=1)
        return hidden, cell

    def _step(self, regions: Tensor, keys: Tensor, state: State, previous_word: Tensor) -> tuple[Tensor, Tensor, State]:
        """Attends to the regions, and returns the next word's logits, the attention and the LSTM's new state."""
        attention = self.energy(tanh(keys + self.query(state[0])[:, None]))[..., 0].softmax(dim=1)
        context = self.gate(state[0]).sigmoid() * (attention[:, None] @ regions)[:, 0]
        state = self.lstm(torch.cat([self.embedding(previous_word), context], dim=1), state)
        return self.output(self._drop(torch.cat([state[0], context], dim=1))), attention, state

    def _drop(self, values: Tensor) -> Tensor:
        return dropout(values, self.settings.dropout, self.training)
