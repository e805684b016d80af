"""Makes parameters, initialised as in the BiDNN paper."""

import torch
from torch import nn


def glorot(outputs: int, inputs: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(outputs, inputs)))


def zeros(size: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(size))
