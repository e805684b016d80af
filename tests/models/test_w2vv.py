import numpy as np
import pytest
import torch

from crosscut import CrosscutError, Recipe
from crosscut.domain.adhoc_settings import SearchTraining
from crosscut.models.vocabulary import Vocabulary
from crosscut.models.w2vv.network import W2VV
from crosscut.models.w2vv.training import OPTIMISERS
from material import topic_of

TINY = {"common": 32, "gru": 8, "word_size": 8, "batch": 32, "rate": 0.02, "epochs": 6}


@pytest.fixture
def network():
    torch.manual_seed(0)
    vocabulary = Vocabulary.of(["the cat bites the dog", "rare", "the cat bites the dog"], 2)
    return W2VV(SearchTraining(**TINY), vocabulary, torch.randn(len(vocabulary), 8), torch.zeros(5)).eval()


def test_a_sentence_is_its_bag_of_words_mean_word_vector_and_mean_gru_state_through_one_layer(network):
    words = network.vocabulary.words
    assert "rare" not in words
    numbers = [words.index(word) for word in ["the", "cat", "bites", "cat"]]
    bag = torch.tensor([{"cat": 2.0, "bites": 1.0}.get(word, 0) for word in words])
    states = network.gru(network.embedding[numbers][None])[0][0]
    joined = torch.cat([bag, network.word2vec[numbers].mean(0), states.mean(0)])
    expected = torch.tanh(
        torch.cat([network.bag.weight.T, network.sentence.weight], 1) @ joined + network.sentence.bias
    )
    padded = network.encode(["The cat bites cat!", "the dog " * 9])[0]
    assert padded == pytest.approx((expected / expected.norm()).detach().numpy(), abs=1e-5)


def test_the_loss_takes_the_hardest_other_video(network):
    words, features, owners = network.vocabulary.numbered(["cat", "dog", "bites"]), torch.randn(3, 5), [0, 0, 1]
    cosines = (network.sentences(words) @ network.videos(features).T).tolist()
    hardest = [max(cosines[i][j] for j in range(3) if owners[j] != owners[i]) for i in range(3)]
    expected = np.mean([max(0, 0.2 + hardest[i] - cosines[i][i]) for i in range(3)])
    assert network.loss(words, features, torch.tensor(owners)).item() == pytest.approx(expected, abs=1e-6)
    assert network.loss(words, features, torch.zeros(3)).item() == 0


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_a_trained_model_finds_videos_that_had_no_captions(topics, topic_captions, optimiser):
    topics.train_search(topic_captions, optimiser=optimiser, **TINY)
    unseen = Recipe(weights={"w2vv": 1}, videos="*_0009?", per_video=1)
    assert [topic_of(topics.search(query, 1, unseen).hits[0].span) for query in ("glacier", "violin strings")] == [
        "t0",
        "t3",
    ]


def test_the_running_mean_is_what_is_kept(topics, topic_captions):
    plain, slow = (topics.train_search(topic_captions, **TINY, averaging=share).held_out_mrr for share in (0, 0.9999))
    assert max(slow) < max(plain) - 0.1


def test_the_rate_steps_down_and_training_stops(topics, topic_captions):
    fit = topics.train_search(topic_captions, **TINY | {"epochs": 99, "step_down": 2, "patience": 5})
    best = int(np.argmax(fit.held_out_mrr))
    assert len(fit.rates) == best + 6
    assert np.divide(fit.rates[best + 1 :], fit.rates[best:-1]) == pytest.approx([0.99, 0.99, 0.495, 0.99, 0.495])


def test_it_trains_on_the_collections_own_captions_over_joined_features(topics, topic_captions, cli):
    root = topics.folder.root
    assert "`crosscut train-search`" in cli("search", "ice", "--recipe", "joined", "-c", root, status=2).err
    assert "`crosscut caption`" in cli("train-search", "-c", root, status=2).err
    topics.import_captions(topic_captions)
    topics.train("other", epochs=1)
    options = [part for name, value in TINY.items() for part in (f"--{name.replace('_', '-')}", value)]
    cli("train-search", "--features", "default", "--features", "other", *options, "-c", root)
    assert topic_of(topics.search("harbour", 1, "w2vv").hits[0].span) == "t1" and "joined" in topics.recipes.names()
    assert topics.search("harbour", 1, Recipe(weights={"w2vv": 1}, unit="shots")).hits[0].id.startswith("shott1_")

    topics.remove(["t0_00096"])
    assert topics.search("harbour", 1, "w2vv").hits
    topics.remove(["t0_00000"])
    assert not list(topics.folder.searchers.iterdir())
    with pytest.raises(CrosscutError, match="train-search"):
        topics.search("harbour", 1, "w2vv")
