import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.labels import Label
from core.methods.default.network.outputs import SIZE
from core.training.network.scenes import Scene
from core.training.network.variation import Pose

torch = pytest.importorskip("torch", reason="needs the 'train' extra")

from core.training.network.fitting import fit  # noqa: E402
from core.training.network.student import _FixedDepthwise  # noqa: E402


@pytest.mark.parametrize(("side", "stride"), [(3, 1), (3, 2), (5, 1), (5, 2)])
def test_the_quick_depthwise_gradient_is_torchs_own(side, stride):
    plain = torch.nn.Conv2d(4, 4, side, stride, side // 2, groups=4, bias=False)
    features = torch.randn(2, 4, 14, 14, requires_grad=True)
    gradients = [
        torch.autograd.grad(layer(features).square().sum(), features)[0]
        for layer in (plain, _FixedDepthwise(plain))
    ]
    torch.testing.assert_close(*gradients)


@given(st.integers(0, 10_000))
def test_a_pose_moves_the_teachers_patches_as_it_moves_the_picture(seed):
    rng = np.random.default_rng(seed)
    picture, pose = cv2.resize(rng.random((6, 6), np.float32), (SIZE, SIZE)), Pose.random(rng)
    matrix = torch.tensor(pose.matrix[None], dtype=torch.float32)
    grid = torch.nn.functional.affine_grid(matrix, [1, 1, SIZE, SIZE], align_corners=False)
    posed = torch.nn.functional.grid_sample(
        torch.tensor(picture)[None, None], grid, align_corners=False
    )
    assert np.abs(posed[0, 0].numpy() - pose.of(picture)).mean() < 1e-3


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

        def loss_at(step, rng):
            return model(torch.tensor(rng.random((4, 3), np.float32))).square().mean()

        for done in fit(model, {model: 1.0}, loss_at, steps=10, checkpoint=tmp_path / name):
            if done == stop_at:
                break
        return model.weight.detach()

    halfway = run("broken.pt", stop_at=4)
    assert torch.equal(run("broken.pt"), run("whole.pt"))
    assert not torch.equal(halfway, run("whole.pt"))
