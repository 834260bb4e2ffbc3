from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.labels import Label
from core.manifests.manifest import Sample
from core.methods.default.method import load_default
from core.methods.default.network.outputs import CHANNELS, DISEASE, PATCHES, SIZE, Look
from core.study import Frame
from core.synthetic import lesions
from core.synthetic.journey import BLOOD, Journey
from core.training.network.bank import Bank
from core.training.network.scenes import Scene
from resources import MODELS

torch = pytest.importorskip("torch", reason="needs the 'train' extra")

from core.training.network.batches import Batches, Mixture  # noqa: E402
from core.training.network.convolution import Convolution  # noqa: E402
from core.training.network.feeding import Feed  # noqa: E402
from core.training.network.fitting import DEVICE, fit, pooled  # noqa: E402
from core.training.network.guidance import Guidance  # noqa: E402
from core.training.network.losses import students_loss  # noqa: E402
from core.training.network.pruning import is_pruned, prune  # noqa: E402
from core.training.network.restoring import restore_weights  # noqa: E402
from core.training.network.student import DESIGNS, Student  # noqa: E402
from core.training.network.teacher import FEATURES, Lesson  # noqa: E402


@pytest.mark.parametrize(("side", "stride"), [(3, 1), (3, 2), (5, 1), (5, 2)])
def test_the_quick_depthwise_gradient_is_torchs_own(side, stride):
    plain = torch.nn.Conv2d(4, 4, side, stride, side // 2, groups=4)
    features = torch.randn(2, 4, 14, 14, requires_grad=True)
    gradients = [
        torch.autograd.grad(layer(features).square().sum(), features)[0]
        for layer in (plain, Convolution(plain))
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("look", Look)
def test_a_student_restored_from_the_shipped_file_answers_as_that_file_does(look):
    network, student = load_default(MODELS).network, Student(DESIGNS[look], from_imagenet=False)
    restore_weights(student, network.folder / look.file, network.layout.channels)
    view = Frame.of(Journey().picture(BLOOD[0][30])).view(SIZE)
    with torch.no_grad():
        own = pooled(student(torch.tensor(view[None], device=DEVICE)).patches)[0].cpu().numpy()
    rounding = 1.5 if DESIGNS[look].eight_bit else 0.01
    assert own == pytest.approx(network._look(look, view, 0).channels, abs=rounding)


@pytest.mark.parametrize("look", Look)
def test_pruning_drops_the_channels_that_repeat_others_and_so_changes_no_answer(look):
    network, student = load_default(MODELS).network, Student(DESIGNS[look], from_imagenet=False)
    restore_weights(student, network.folder / look.file, network.layout.channels)
    journey = Journey()
    views = np.array([Frame.of(journey.picture(n)).view(SIZE) for n in range(0, 900, 100)])

    @torch.no_grad()
    def answer():
        return pooled(student(torch.tensor(views[:1], device=DEVICE)).patches)

    before, block = answer(), student.backbone.blocks[2][1]
    assert is_pruned(student)
    # Each channel is followed by its twin, and the layers after them take half of each.
    squeeze = [block.se.conv_reduce] if look is Look.SECOND else []
    excite = [block.se.conv_expand] if look is Look.SECOND else []
    for layer in (block.conv_pw, block.conv_dw, *excite):
        layer.assign(layer.kernel.repeat_interleave(2, 0), layer.bias.repeat_interleave(2, 0))
    for layer in (block.conv_pwl, *squeeze):
        layer.assign(layer.kernel.repeat_interleave(2, 1) / 2, layer.bias)
    assert not is_pruned(student)
    prune(student, views[1:])
    assert is_pruned(student)
    torch.testing.assert_close(answer(), before, atol=0.2, rtol=0.03)


def test_a_student_is_marked_on_the_teachers_answers_and_learns_from_them(monkeypatch):
    monkeypatch.setattr("core.training.network.feeding.BATCH", 2)
    views = np.array([Frame.of(Journey().picture(index)).view(SIZE) for index in (0, 500)])
    bank = Bank(
        [Sample(Path(f"{n}.png"), labels=frozenset({Label.NORMAL})) for n in (0, 1)], views, {}, {}
    )
    plain = Mixture(**dict.fromkeys(asdict(Mixture()), 0) | {"plain": 1})
    feed = Feed(Batches(bank, Guidance.from_labels(bank), np.ones(2, bool), [], plain), seed=0)
    student, (batch,) = Student(DESIGNS[Look.FIRST], from_imagenet=False), feed(range(1))

    def bias_gradient(logit):
        def teacher(views):
            patches = torch.full((2, len(CHANNELS), PATCHES, PATCHES), logit, device=DEVICE)
            return Lesson(patches, torch.randn(2, FEATURES, PATCHES, PATCHES, device=DEVICE))

        student.zero_grad()
        students_loss([student], teacher, feed, batch).backward()
        assert student.head.imitation.direction.grad.any()
        return student.head.patches.bias.grad[CHANNELS.index(DISEASE)]

    assert bias_gradient(8.0) < 0 < bias_gradient(-12.0)


@given(st.integers(0, 10_000), st.sampled_from([lesions.red_spot, lesions.blood]))
def test_a_drawn_red_lesion_lies_where_the_picture_turned_red(seed, draw):
    rng = np.random.default_rng(seed)
    plain = Scene.of(np.full((SIZE, SIZE, 3), (170, 110, 70), np.uint8), rng)
    scene = plain.with_drawn_lesion(draw, rng)
    on_it = (scene.lesion > 0.3) & (plain.view[..., 1] == 110)
    red, green, _ = scene.view[on_it].T.astype(float)
    assert on_it.any() and (red / green > 170 / 110).all()


@given(st.integers(0, 10_000))
def test_a_drawn_worms_label_lies_where_the_picture_changed(seed):
    rng = np.random.default_rng(seed)
    plain = Scene.of(np.full((SIZE, SIZE, 3), (170, 110, 70), np.uint8), rng)
    scene = plain.with_drawn(Label.HOOKWORM, rng)
    near = cv2.dilate((scene.view != plain.view).any(axis=2).view(np.uint8), np.ones((5, 5)))
    assert near[(scene.worms[..., 0] > 0.5) & (scene.field > 0)].all()
    assert not scene.worms[..., 1].any()


def test_training_that_is_interrupted_ends_where_an_unbroken_run_does(tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.network.fitting._CHECKPOINT_SECONDS", -1)

    def run(name, stop_at=None):
        torch.manual_seed(0)
        model = torch.nn.Linear(3, 1)

        def loss_of(step):
            batch = np.random.default_rng(step).random((4, 3), np.float32)
            return model(torch.tensor(batch)).square().mean()

        for done in fit(model, {model: 1.0}, iter, loss_of, steps=10, checkpoint=tmp_path / name):
            if done == stop_at:
                break
        return model.weight.detach()

    halfway = run("broken.pt", stop_at=4)
    assert torch.equal(run("broken.pt"), run("whole.pt"))
    assert not torch.equal(halfway, run("whole.pt"))
