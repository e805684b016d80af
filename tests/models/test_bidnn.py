import numpy as np
import pytest
import torch

from crosscut import BiDNN, CrosscutError
from crosscut.models.fusion.autoencoder import AutoencoderModule
from crosscut.models.fusion.bidnn import BiDNNModule
from crosscut.models.fusion.holdout import held_out_folds
from crosscut.models.fusion.network import network_of
from material import SMALL, topical


def with_random_biases(module):
    for parameter in module.parameters():
        if parameter.ndim == 1:
            torch.nn.init.normal_(parameter, std=0.3)
    return module.eval()


@pytest.fixture
def inputs():
    torch.manual_seed(0)
    return torch.randn(6, 5), torch.randn(6, 7)


@pytest.fixture(scope="module")
def data():
    return topical()


@pytest.fixture(scope="module")
def trained(data):
    return BiDNN(**SMALL).fit(data["speech"], data["visual"], data["video"], device="cpu")


def arrays(module):
    return {name: value.detach().numpy() for name, value in module.named_parameters()}


def test_the_module_and_its_numpy_twin_follow_the_eight_equations(inputs):
    module = with_random_biases(BiDNNModule(5, 7, 4, 3, 0.2))
    p, f, network = arrays(module), np.tanh, network_of(arrays(module))
    for x1, x2, got1, got2 in zip(*(t.detach().numpy() for t in (*inputs, *module(*inputs))), strict=True):
        h1_1, h1_2 = f(p["W1_1"] @ x1 + p["b1_1"]), f(p["W1_2"] @ x2 + p["b1_2"])
        h2_1, h2_2 = f(p["W2"] @ h1_1 + p["b2_1"]), f(p["W3"].T @ h1_2 + p["b2_2"])
        h3_1, h3_2 = f(p["W3"] @ h2_1 + p["b3_1"]), f(p["W2"].T @ h2_2 + p["b3_2"])
        o1, o2 = f(p["W4_1"] @ h3_1 + p["b4_1"]), f(p["W4_2"] @ h3_2 + p["b4_2"])
        for got, wanted in (
            *((got1, o1), (got2, o2), (network.to_visual(x1), o1), (network.to_speech(x2), o2)),
            (network.embed(x1, x2), np.concatenate([h2_1, h2_2])),
        ):
            np.testing.assert_allclose(got, wanted, atol=1e-6)
    assert sum(value.ndim == 2 for value in p.values()) == 6


def test_the_loss_is_the_mean_squared_error_of_both_translations(inputs):
    module, (x1, x2) = with_random_biases(BiDNNModule(5, 7, 4, 3, 0.2)), inputs
    o1, o2 = module(x1, x2)
    torch.testing.assert_close(module.loss(x1, x2), ((o1 - x2) ** 2).mean() + ((o2 - x1) ** 2).mean())


def test_tied_weights_receive_the_gradients_of_both_networks(inputs):
    tied, untied = with_random_biases(BiDNNModule(5, 7, 4, 3, 0)), BiDNNModule(5, 7, 4, 3, 0, tied=False)
    untied.load_state_dict(tied.state_dict() | {"W2_2": tied.W3.T, "W3_2": tied.W2.T})
    tied.loss(*inputs).backward()
    untied.loss(*inputs).backward()
    for both, first, second in ((tied.W2, untied.W2, untied.W3_2), (tied.W3, untied.W3, untied.W2_2)):
        assert first.grad.abs().max() > 1e-3 and second.grad.abs().max() > 1e-3
        torch.testing.assert_close(both.grad, first.grad + second.grad.T)


def test_dropout_acts_only_while_training(inputs):
    module = BiDNNModule(5, 7, 40, 30, 0.2)
    assert not torch.equal(module.train()(*inputs)[0], module(*inputs)[0])
    assert torch.equal(module.eval()(*inputs)[0], module(*inputs)[0])


def test_the_numpy_twins_of_the_other_networks_match_torch(inputs):
    x1, x2 = inputs
    untied, autoencoder = BiDNNModule(5, 7, 4, 3, 0.2, tied=False), AutoencoderModule(5, 7, 4, 3, 0.2)
    with_random_biases(untied), with_random_biases(autoencoder)
    for module, visual, speech in (
        (untied, *untied(x1, x2)),
        (autoencoder, autoencoder(x1, 0 * x2)[1], autoencoder(0 * x1, x2)[0]),
    ):
        network = network_of(arrays(module))
        np.testing.assert_allclose(network.to_visual(x1.numpy()), visual.detach(), atol=1e-6)
        np.testing.assert_allclose(network.to_speech(x2.numpy()), speech.detach(), atol=1e-6)


def test_training_stops_early_and_translates_unseen_videos_better_than_chance(trained):
    fit = trained.fitted
    assert 1 < fit.epochs < 100 and len(fit.held_out_loss) < 100
    assert min(fit.held_out_loss) < 0.8 * fit.held_out_loss[0]
    assert min(fit.trust.to_speech, fit.trust.to_visual) > 10 * fit.trust.chance


def test_unrelated_modalities_earn_no_trust(data):
    noise = np.random.default_rng(1).normal(size=data["visual"].shape)
    trust = BiDNN(**SMALL).fit(data["speech"], noise, data["video"]).fitted.trust
    assert max(trust.to_speech, trust.to_visual) < 4 * trust.chance


@pytest.mark.parametrize("rows", [40, 2000])
def test_whole_videos_are_held_out(rows):
    videos = np.arange(rows) // 7
    for held_out in held_out_folds(videos, 0):
        assert held_out.any() and not held_out.all()
        assert not set(videos[held_out]) & set(videos[~held_out])


def test_the_seed_decides_the_model_and_the_callers_random_state_is_kept(data, trained):
    state = torch.get_rng_state()
    same, other = (
        BiDNN(**SMALL, seed=s).fit(data["speech"], data["visual"], data["video"], device="cpu") for s in (0, 1)
    )
    assert torch.equal(state, torch.get_rng_state())
    assert np.array_equal(same.embed_speech(data["speech"]), trained.embed_speech(data["speech"]))
    assert not np.allclose(other.embed_speech(data["speech"]), trained.embed_speech(data["speech"]), atol=0.01)


def test_a_saved_model_gives_the_same_embeddings(data, trained, tmp_path):
    trained.save(tmp_path / "model.safetensors")
    loaded = BiDNN.load(tmp_path / "model.safetensors")
    assert np.array_equal(loaded.embed(data["speech"], data["visual"]), trained.embed(data["speech"], data["visual"]))
    assert (loaded.settings, loaded.fitted) == (trained.settings, trained.fitted)


def test_the_rules_for_a_missing_modality(data, trained):
    speech, none = data["speech"][:5], np.zeros((5, 40))
    own = trained.embed_speech(speech)
    np.testing.assert_allclose(trained.embed(speech, none, "double"), np.hstack([own, own]) / 2**0.5, atol=1e-6)
    np.testing.assert_allclose(trained.embed(speech, none, "zero"), np.hstack([own, 0 * own]), atol=1e-6)
    np.testing.assert_allclose(trained.embed(speech, none), trained.embed(speech, trained.to_visual(speech)), atol=1e-4)
    assert not trained.embed(0 * speech, none).any()


@pytest.mark.parametrize(
    ("speech", "visual", "cause"),
    [
        (np.ones((9, 3)), np.ones((8, 3)), "9 rows, but visual has 8"),
        (np.full((9, 3), np.nan), np.ones((9, 3)), "NaN"),
        (np.zeros((9, 3)), np.ones((9, 3)), "no segment has both"),
    ],
)
def test_bad_arrays_are_refused(speech, visual, cause):
    with pytest.raises(CrosscutError, match=cause):
        BiDNN().fit(speech, visual)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_gpu_trains_the_same_network_as_the_cpu(data):
    settings = SMALL | {"dropout": 0, "epochs": 5, "stop_early": False}
    cpu, gpu = (BiDNN(**settings).fit(data["speech"], data["visual"], device=device) for device in ("cpu", "cuda"))
    assert gpu.fitted.device == "cuda:0"
    np.testing.assert_allclose(gpu.embed_speech(data["speech"]), cpu.embed_speech(data["speech"]), atol=0.02)
