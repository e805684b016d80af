"""The paper's baseline: an autoencoder with a branch for each modality on both sides of one central layer."""

import torch
from torch import Tensor, nn, tanh
from torch.nn.functional import dropout, linear, mse_loss

from crosscut.models.fusion.layers import glorot, zeros


class AutoencoderModule(nn.Module):
    """The autoencoder in torch. Its central layer is as wide as the BiDNN's two together."""

    def __init__(self, speech: int, visual: int, hidden: int, central: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.W1_1, self.W1_2 = glorot(hidden, speech), glorot(hidden, visual)
        self.W_central, self.b_central = glorot(2 * central, 2 * hidden), zeros(2 * central)
        self.W3_1, self.W3_2 = glorot(hidden, 2 * central), glorot(hidden, 2 * central)
        self.W4_1, self.W4_2 = glorot(speech, hidden), glorot(visual, hidden)
        self.b1_1, self.b1_2 = zeros(hidden), zeros(hidden)
        self.b3_1, self.b3_2 = zeros(hidden), zeros(hidden)
        self.b4_1, self.b4_2 = zeros(speech), zeros(visual)

    def forward(self, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
        """Returns both reconstructions, speech first."""
        h1 = torch.cat([tanh(linear(x1, self.W1_1, self.b1_1)), tanh(linear(x2, self.W1_2, self.b1_2))], dim=1)
        h2 = dropout(tanh(linear(h1, self.W_central, self.b_central)), self.dropout, self.training)
        o1 = tanh(linear(tanh(linear(h2, self.W3_1, self.b3_1)), self.W4_1, self.b4_1))
        o2 = tanh(linear(tanh(linear(h2, self.W3_2, self.b3_2)), self.W4_2, self.b4_2))
        return o1, o2

    def loss(self, x1: Tensor, x2: Tensor) -> Tensor:
        """Returns the reconstruction error.

        Of each three rows, one is whole, one lacks speech and one lacks pictures.
        """
        turn = torch.arange(len(x1), device=x1.device)[:, None] % 3
        o1, o2 = self(x1 * (turn != 1), x2 * (turn != 2))
        return mse_loss(o1, x1) + mse_loss(o2, x2)
