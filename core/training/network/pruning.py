"""Makes a trained student quicker, by dropping the channels that it needs least.

Nearly all of an EfficientNet's time goes on the wide middle of each block. ImageNet needs that
width, but the gut is less varied, and many channels say what others say too. So each block is
narrowed in turn, and its last layer is fitted by least squares to give what it gave before.
"""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from core.arrays import Pixels
from core.training.network.convolution import Convolution
from core.training.network.fitting import DEVICE, normalised, pooled
from core.training.network.student import Student, worm_logits

_BATCH = 8
_RIDGE = 1e-3
"""The share of each channel's variance that is taken for noise, so that no weight grows large."""
_EXCITATION_RIDGE = 0.1
"""The same for a squeeze-and-excite layer, which has only one sample a picture to go by."""
_LEAST_NOISE = 1e-6
"""Keeps the fit solvable where no channel varies, as with a single picture."""


class _Block(NamedTuple):
    whole: nn.Module
    widening: Convolution
    depthwise: Convolution
    excitation: Any
    """Its squeeze-and-excite layers, if it has them."""
    narrowing: Convolution
    has_shortcut: bool

    @property
    def width(self) -> int:
        return len(self.depthwise.bias)


class _Importance(NamedTuple):
    """How much a change in a block's output moves the student's answers."""

    places: list[Tensor]
    """For each batch, a weight for each place of each picture."""
    channels: Tensor
    """(channels, channels): the covariance of the answers' gradient."""


def is_pruned(student: Student) -> bool:
    return tuple(block.width for block in _blocks(student)) == student.design.widths


def prune(student: Student, views: Pixels) -> None:
    """Narrow each block to its design's width, keeping the answers to pictures like ``views``."""
    blocks, widths = _blocks(student), student.design.widths
    batches = torch.tensor(views, device=DEVICE).split(_BATCH)
    importances = _importances(student, batches)
    with torch.no_grad():
        given = wanted = [normalised(batch) for batch in batches]
        for block, width, importance in zip(blocks, widths, importances, strict=True):
            wanted = [block.whole(batch) for batch in wanted]
            if width < block.width:
                moments = _moments(block, given, wanted, importance)
                _keep_channels(block, moments.most_useful(width, importance.channels), given)
                weights, bias = _moments(block, given, wanted, importance).fitted(_RIDGE)
                block.narrowing.assign(weights.T[..., None, None], bias)
            given = [block.whole(batch) for batch in given]


def _blocks(student: Student) -> list[_Block]:
    """The backbone's blocks. The first has no layer that widens, so the stem counts as that."""
    backbone: Any = student.backbone
    first, *rest = (block for stage in backbone.blocks for block in stage)
    with_stem = nn.Sequential(backbone.conv_stem, backbone.bn1, first)
    return [
        _Block(with_stem, backbone.conv_stem, first.conv_dw, first.se, first.conv_pw, False),
        *(
            _Block(one, one.conv_pw, one.conv_dw, one.se, one.conv_pwl, one.has_skip)
            for one in rest
        ),
    ]


def _importances(student: Student, batches: Iterable[Tensor]) -> list[_Importance]:
    """From the gradient of a random sum of the answers, in which the likely ones count most."""
    student = deepcopy(student).requires_grad_(False)
    blocks, noise = _blocks(student), torch.Generator(DEVICE).manual_seed(0)
    outputs: dict[nn.Module, Tensor] = {}
    for block in blocks:
        block.narrowing.register_forward_hook(
            lambda layer, _, output: outputs.update({layer: output.requires_grad_()})
        )
    places: list[list[Tensor]] = [[] for _ in blocks]
    channels = [torch.zeros((), device=DEVICE) for _ in blocks]
    for batch in batches:
        answer = student(batch)
        logits = torch.cat([pooled(answer.patches), worm_logits(answer.worms)], dim=1)
        signs = torch.randn(logits.shape, generator=noise, device=DEVICE).sign()
        total = (logits * signs * (logits.detach() / 4).sigmoid()).sum()
        for at, gradient in enumerate(torch.autograd.grad(total, list(outputs.values()))):
            rows = _rows(gradient)
            places[at].append(rows.norm(dim=1))
            channels[at] = channels[at] + rows.T @ rows
    # Half of the weight is spread evenly, since the places that decide an answer are few.
    means = [torch.cat(each).mean() for each in places]
    return [
        _Importance([one + mean for one in each], covariance)
        for each, mean, covariance in zip(places, means, channels, strict=True)
    ]


class _Moments:
    """Sums over samples, from which outputs are fitted to inputs by weighted least squares."""

    def __init__(self, samples: Iterable[tuple[Tensor, Tensor, Tensor]]) -> None:
        """Each sample is inputs and outputs, both (rows, channels), and a weight for each row."""
        sums = [torch.zeros((), dtype=torch.float64, device=DEVICE)] * 5
        for inputs, outputs, weights in samples:
            weighted = inputs.T * weights
            parts = weights.sum(), weighted.sum(1), weights @ outputs
            products = weighted @ inputs, weighted @ outputs
            sums = [
                total + part.double() for total, part in zip(sums, (*parts, *products), strict=True)
            ]
        _, self._input, self._output, squares, crosses = (total / sums[0] for total in sums)
        self._covariance = squares - self._input.outer(self._input)
        self._cross = crosses - self._input.outer(self._output)

    def fitted(self, ridge: float) -> tuple[Tensor, Tensor]:
        """The weights, as (inputs, outputs), and the bias."""
        weights = self._inverse(ridge) @ self._cross
        return weights, self._output - self._input @ weights

    def most_useful(self, count: int, metric: Tensor) -> Tensor:
        """A mask of ``count`` inputs, left by dropping the least useful one again and again.

        An error ``e`` in the outputs costs ``e @ metric @ e``. This is optimal brain surgery
        (Hassibi and Stork 1993), applied to whole inputs.
        """
        inverse = self._inverse(_RIDGE)
        weights = inverse @ self._cross
        values, vectors = torch.linalg.eigh(metric.double())
        weights = weights @ (vectors * values.clamp_min(0).sqrt())
        kept = torch.ones(len(inverse), dtype=torch.bool, device=DEVICE)
        for _ in range(len(kept) - count):
            costs = (weights.square().sum(1) / inverse.diagonal()).where(kept, torch.inf)
            least = costs.argmin()
            share = inverse[least] / inverse[least, least]
            weights -= share.outer(weights[least])
            inverse -= share.outer(inverse[least])
            kept[least] = False
        return kept

    def _inverse(self, ridge: float) -> Tensor:
        variances = self._covariance.diagonal()
        noise = ridge * (variances + variances.mean()) + _LEAST_NOISE
        return torch.linalg.inv(self._covariance + noise.diag())


def _moments(
    block: _Block, given: Sequence[Tensor], wanted: Sequence[Tensor], importance: _Importance
) -> _Moments:
    """Of what the block's last layer takes, and what it should give."""
    return _Moments(
        (
            _rows(_input_of(block.narrowing, block, batch)),
            _rows(output - batch if block.has_shortcut else output),
            weights,
        )
        for batch, output, weights in zip(given, wanted, importance.places, strict=True)
    )


def _keep_channels(block: _Block, kept: Tensor, given: Sequence[Tensor]) -> None:
    layers = [block.widening, block.depthwise]
    if squeeze := getattr(block.excitation, "conv_reduce", None):
        means = torch.cat([_input_of(squeeze, block, batch).flatten(1) for batch in given])
        kernel = squeeze.kernel.flatten(1)
        lost = means[:, ~kept] @ kernel[:, ~kept].T
        moments = _Moments([(means[:, kept], lost, torch.ones_like(means[:, 0]))])
        weights, bias = moments.fitted(_EXCITATION_RIDGE)
        squeeze.assign((kernel[:, kept] + weights.T)[..., None, None], squeeze.bias + bias)
        layers.append(block.excitation.conv_expand)
    for layer in layers:
        layer.assign(layer.kernel[kept], layer.bias[kept])
    block.narrowing.assign(block.narrowing.kernel[:, kept], block.narrowing.bias)


def _input_of(layer: nn.Module, block: _Block, batch: Tensor) -> Tensor:
    taken: list[Tensor] = []
    with layer.register_forward_pre_hook(lambda _, inputs: taken.extend(inputs)):
        block.whole(batch)
    return taken[0]


def _rows(features: Tensor) -> Tensor:
    """(n, channels, height, width) as one row for each place of each picture."""
    return features.permute(0, 2, 3, 1).flatten(0, 2)
