"""Shows what a search should look and sound like: its best frames, its best sentences and the words around them."""

import numpy as np

from crosscut.domain.hits import Hit
from crosscut.domain.recipe import BUILT_IN
from crosscut.ranking.expansion import FRAMES, SENTENCES, Expansion, Neighbour, whole_passage
from crosscut.ranking.likely_words import likely_words
from crosscut.ranking.passage_parts import frames_of
from crosscut.ranking.ranker import Ranker


def expand_search(ranker: Ranker, text: str) -> Expansion:
    """It waits for the encoders. Nothing has measured its accuracy, so it has no `trust`."""
    model = ranker.model
    spoken = ranker.rank(text, BUILT_IN["speech"], SENTENCES).hits
    transcripts = [Neighbour(hit.segment, hit.score, sentence=whole_passage(model, hit.segment)) for hit in spoken]
    scores = np.zeros(len(model), np.float32)
    for hit in spoken:
        scores[model.row_at(hit.span)] = max(hit.score, 0)
    words = likely_words(model, (hit.segment.text for hit in spoken), scores, model.has_speech)
    frames = [_with_frame(ranker, text, hit) for hit in ranker.rank(text, BUILT_IN["visual"], FRAMES).hits]
    return Expansion(words, transcripts, frames)


def _with_frame(ranker: Ranker, text: str, hit: Hit) -> Neighbour:
    keyframe = ranker.match(text, BUILT_IN["visual"], hit).keyframe
    frame = next((one.span for one in frames_of(ranker.model, hit.span)[0] if one.keyframe == keyframe), None)
    return Neighbour(hit.segment, hit.score, keyframe, frame=frame)
