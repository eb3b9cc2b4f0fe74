"""The torch side of `recurrent`: the network, its training loop and its checkpoints."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import nn

from affetto.errors import SettingsError
from affetto.features.timeline import STEP_S
from affetto.files import replacing
from affetto.models.sequence.base import State, Training, nest, part
from affetto.models.sequence.songs import Songs

if TYPE_CHECKING:
    from affetto.models.sequence.recurrent import Lstm

CHECKPOINT_VERSION = 1
_DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_EXCERPTS_AT_ONCE = 256


class _Network(nn.Module):
    def __init__(self, options: "Lstm", depth: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        for size in options.layers[:depth]:
            layer = nn.LSTM(inputs, size, batch_first=True, bidirectional=options.bidirectional)
            self.layers.append(layer)
            inputs = size * (2 if options.bidirectional else 1)
        self.output = nn.Linear(inputs, outputs)

    def initialise(self, seed: int) -> None:
        """Draw the weights from a generator of their own, as folds train in parallel threads."""
        generator = torch.Generator().manual_seed(seed)
        for weights in self.parameters():
            reach = weights.shape[-1] ** -0.5
            nn.init.uniform_(weights, -reach, reach, generator=generator)

    def forward(self, excerpts: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            excerpts = layer(excerpts)[0]
        return self.output(excerpts)


def train(options: "Lstm", fitting: Songs, validating: Songs, training: Training) -> State:
    """The weights of the epoch that did best on `validating`, and the targets' scaling."""
    values = np.vstack(fitting.curves + validating.curves)
    centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0) + 1e-9
    fitting, validating = (
        Songs(songs.features, [(curve - centre) / spread for curve in songs.curves], songs.groups)
        for songs in (fitting, validating)
    )
    key = _fingerprint(options, fitting, validating, training.seed)
    weights: State = {}
    for depth in range(1 if options.pretrain else len(options.layers), len(options.layers) + 1):
        network = _Network(options, depth, fitting.features[0].shape[1], len(centre))
        network.initialise(training.seed + depth)
        network.layers.load_state_dict(_tensors(part(weights, "layers")), strict=False)
        checkpoint = training.checkpoints and training.checkpoints / f"{key}-{depth}.npz"
        stage = training.of_part(f"layers{depth}")
        weights = _descend(network.to(_DEVICE), options, fitting, validating, stage, checkpoint)
    return nest("weights", weights) | {"centre": centre, "spread": spread}


def run(options: "Lstm", state: State, features: np.ndarray) -> np.ndarray:
    """One song's curves, shaped (steps, targets)."""
    with torch.device("meta"):
        network = _Network(options, len(options.layers), features.shape[1], len(state["centre"]))
    network.load_state_dict(_tensors(part(state, "weights")), assign=True)
    return state["centre"] + state["spread"] * _curves(network.to(_DEVICE), options, features)


def _descend(
    network: _Network,
    options: "Lstm",
    fitting: Songs,
    validating: Songs,
    training: Training,
    checkpoint: Path | None,
) -> State:
    """Train until the validation error has stopped falling, from the checkpoint if there is one."""
    optimiser = torch.optim.AdamW(
        network.parameters(), options.learning_rate, weight_decay=options.weight_decay
    )
    best, errors = _resume(checkpoint, network, optimiser)
    for epoch in range(options.epochs):
        if epoch == len(errors):
            # Each epoch has its own seed, so a resumed run ends where an unbroken one does.
            rng = np.random.default_rng([training.seed, len(network.layers), epoch])
            error = _epoch(network, optimiser, options, fitting, rng)
            misses = [_curves(network, options, x) - y for x, y in validating]
            errors.append((error, float(np.sqrt(np.nanmean(np.square(np.vstack(misses)))))))
            if not np.isfinite(errors[-1]).all():
                raise SettingsError("the network diverged: lower its learning_rate")
            if errors[-1][1] <= min(validation for _, validation in errors):
                best = _arrays(network.state_dict())
            if checkpoint:
                _save(checkpoint, network, optimiser, best, errors)
        if training.on_epoch:
            training.on_epoch(training.name, epoch, *errors[epoch])
        if epoch - np.array(errors)[: epoch + 1, 1].argmin() >= options.patience:
            break
    return best


def _epoch(
    network: _Network,
    optimiser: torch.optim.Optimizer,
    options: "Lstm",
    songs: Songs,
    rng: np.random.Generator,
) -> float:
    """One pass over excerpts cut at random. Returns its RMSE, in standard deviations."""
    length = _excerpt_steps(options)
    excerpts = []
    for features, curves in songs:
        starts = rng.integers(-length // 2, len(curves) - length // 2, -(-len(curves) // length))
        for start in starts.clip(0, max(len(curves) - length, 0)):
            inside = slice(start, start + length)
            if np.isfinite(curves[inside]).any():
                excerpts.append((features[inside], curves[inside]))
    order = rng.permutation(len(excerpts))
    generator = torch.Generator(_DEVICE).manual_seed(int(rng.integers(2**31)))
    errors = []
    for batch in np.array_split(order, max(-(-len(order) // options.batch), 1)):
        if not len(batch):
            continue
        inputs = _padded([excerpts[i][0] for i in batch], 0.0)
        rated = _padded([excerpts[i][1] for i in batch], np.nan)
        noise = torch.randn(inputs.shape, generator=generator, device=_DEVICE)
        predicted = network(inputs.add_(noise, alpha=options.input_noise))
        loss = (predicted - rated)[rated.isfinite()].square().mean()
        errors.append(loss.item())
        if options.loss == "ccc":
            loss = loss + 1 - concordance(rated, predicted).mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    return float(np.sqrt(np.mean(errors))) if errors else 0.0


def concordance(rated: torch.Tensor, predicted: torch.Tensor) -> torch.Tensor:
    """CCC along axis 1 of (excerpts, steps, targets), over the steps at which `rated` is known."""
    known = rated.isfinite()
    share = known / known.sum(1, keepdim=True).clamp(min=1)
    rated = rated.nan_to_num()
    centred = rated - (share * rated).sum(1, keepdim=True)
    twice_covariance = 2 * (share * centred * predicted).sum(1)
    squared_error = (share * (rated - predicted).square()).sum(1)
    return twice_covariance / (twice_covariance + squared_error + 1e-6)


@torch.no_grad()
def _curves(network: _Network, options: "Lstm", features: np.ndarray) -> np.ndarray:
    """Run on overlapping excerpts, each trusted most where it has the most context."""
    length = min(_excerpt_steps(options), len(features))
    last = len(features) - length
    starts = np.unique([*range(0, last, max(length // 2, 1)), last])
    steps = starts[:, None] + np.arange(length)
    outputs = [
        network(torch.from_numpy(features[block]).to(_DEVICE)).cpu().numpy()
        for block in np.split(steps, range(_EXCERPTS_AT_ONCE, len(steps), _EXCERPTS_AT_ONCE))
    ]
    heard = np.arange(1.0, length + 1)
    trust = np.minimum(heard, heard[::-1]) if options.bidirectional else heard**2
    sums = np.zeros((len(features), outputs[0].shape[2]))
    np.add.at(sums, steps, np.concatenate(outputs) * trust[:, None])
    return sums / np.bincount(steps.ravel(), np.tile(trust, len(starts)))[:, None]


def _excerpt_steps(options: "Lstm") -> int:
    return max(round(options.excerpt_s / STEP_S), 1)


def _padded(arrays: list[np.ndarray], filler: float) -> torch.Tensor:
    tensors = [torch.as_tensor(array, dtype=torch.float32) for array in arrays]
    return nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=filler).to(_DEVICE)


def _fingerprint(options: "Lstm", fitting: Songs, validating: Songs, seed: int) -> str:
    """Changes with anything that an epoch's outcome depends on."""
    recipe = options.model_dump_json(exclude={"smooth_s"})
    digest = hashlib.sha256(f"{CHECKPOINT_VERSION} {seed} {len(fitting)} {recipe}".encode())
    for array in [*fitting.features, *fitting.curves, *validating.features, *validating.curves]:
        digest.update(array.tobytes())
    return digest.hexdigest()[:24]


def _save(
    checkpoint: Path,
    network: _Network,
    optimiser: torch.optim.Optimizer,
    best: State,
    errors: list[tuple[float, float]],
) -> None:
    arrays = nest("best", best) | nest("latest", _arrays(network.state_dict()))
    for index, moments in optimiser.state_dict()["state"].items():
        arrays |= nest(f"moments{index}", _arrays(moments))
    with replacing(checkpoint) as scratch:
        np.savez(scratch, allow_pickle=False, errors=np.array(errors), **arrays)


def _resume(
    checkpoint: Path | None, network: _Network, optimiser: torch.optim.Optimizer
) -> tuple[State, list[tuple[float, float]]]:
    if not (checkpoint and checkpoint.exists()):
        return {}, []
    with np.load(checkpoint) as stored:
        arrays = dict(stored)
    network.load_state_dict(_tensors(part(arrays, "latest")))
    settings = optimiser.state_dict()
    indices = settings["param_groups"][0]["params"]
    moments = {index: _tensors(part(arrays, f"moments{index}")) for index in indices}
    optimiser.load_state_dict(settings | {"state": moments})
    return part(arrays, "best"), [tuple(pair) for pair in arrays["errors"].tolist()]


def _arrays(tensors: Mapping[str, torch.Tensor]) -> State:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def _tensors(arrays: State) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
