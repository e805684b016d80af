"""The channels. A new one is a module here and a line in this table."""

from crosscut.ranking.channels.base import Channel
from crosscut.ranking.channels.bidnn import Bidnn, BidnnHalf
from crosscut.ranking.channels.captions import Captions
from crosscut.ranking.channels.catalogue import CatalogueText
from crosscut.ranking.channels.concatenation import Concatenation
from crosscut.ranking.channels.crossmodal import Crossmodal
from crosscut.ranking.channels.keywords import Keywords
from crosscut.ranking.channels.modalities import Speech, Visual
from crosscut.ranking.channels.screen import Screen
from crosscut.ranking.channels.subject import Subject
from crosscut.ranking.channels.w2vv import W2vv

CHANNELS: list[Channel] = [
    Speech(),
    Visual(),
    Bidnn(),
    BidnnHalf("speech"),
    BidnnHalf("visual"),
    Crossmodal(),
    Concatenation(),
    Keywords(),
    Subject(),
    Captions(),
    CatalogueText(),
    W2vv(),
    Screen(),
]
