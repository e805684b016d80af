"""The bidirectional network of Vukotić, Raymond and Gravier, in the notation of their equations.

Network 1 takes speech to pictures and network 2 takes pictures to speech. They share W2 and W3,
transposed, and nothing else.
"""

from torch import Tensor, nn, tanh
from torch.nn.functional import dropout, linear, mse_loss

from crosscut.models.fusion.layers import glorot, zeros


class BiDNNModule(nn.Module):
    """The BiDNN in torch. `W1_2` is the paper's W for layer 1 of network 2, and biases are named the same way."""

    def __init__(self, speech: int, visual: int, hidden: int, central: int, dropout: float, tied: bool = True) -> None:
        super().__init__()
        self.dropout, self.tied = dropout, tied
        self.W1_1, self.W1_2 = glorot(hidden, speech), glorot(hidden, visual)
        self.W2, self.W3 = glorot(central, hidden), glorot(hidden, central)
        self.W4_1, self.W4_2 = glorot(visual, hidden), glorot(speech, hidden)
        self.b1_1, self.b1_2 = zeros(hidden), zeros(hidden)
        self.b2_1, self.b2_2 = zeros(central), zeros(central)
        self.b3_1, self.b3_2 = zeros(hidden), zeros(hidden)
        self.b4_1, self.b4_2 = zeros(visual), zeros(speech)
        if not tied:
            self.W2_2, self.W3_2 = glorot(central, hidden), glorot(hidden, central)

    def forward(self, x1: Tensor, x2: Tensor) -> tuple[Tensor, Tensor]:
        """Returns both translations: `o1` should be `x2`, and `o2` should be `x1`."""
        W2_2, W3_2 = (self.W3.T, self.W2.T) if self.tied else (self.W2_2, self.W3_2)
        h1_1 = tanh(linear(x1, self.W1_1, self.b1_1))
        h1_2 = tanh(linear(x2, self.W1_2, self.b1_2))
        h2_1 = tanh(linear(h1_1, self.W2, self.b2_1))
        h2_2 = tanh(linear(h1_2, W2_2, self.b2_2))
        h3_1 = tanh(linear(self._drop(h2_1), self.W3, self.b3_1))
        h3_2 = tanh(linear(self._drop(h2_2), W3_2, self.b3_2))
        o1 = tanh(linear(h3_1, self.W4_1, self.b4_1))
        o2 = tanh(linear(h3_2, self.W4_2, self.b4_2))
        return o1, o2

    def loss(self, x1: Tensor, x2: Tensor) -> Tensor:
        o1, o2 = self(x1, x2)
        return mse_loss(o1, x2) + mse_loss(o2, x1)

    def _drop(self, central: Tensor) -> Tensor:
        return dropout(central, self.dropout, self.training)
