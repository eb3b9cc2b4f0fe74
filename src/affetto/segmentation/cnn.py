"""The convolutional network of thesis chapter 6."""

import copy
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, PositiveFloat, PositiveInt

from affetto.evaluation.splits import assign_folds
from affetto.extras import require
from affetto.features.timeline import Timeline
from affetto.segmentation.detector import Candidates, Detector, Example, Weights
from affetto.segmentation.peaks import distance_to, thesis_peaks
from affetto.segmentation.thesis_features import MelSpectrogram

logger = logging.getLogger(__name__)

_RATE, _PADDING = MelSpectrogram.FRAME_RATE, MelSpectrogram.PADDING


def frame_times(mel: np.ndarray) -> np.ndarray:
    """When each frame of the music starts, which is the middle of its slice."""
    return np.arange(len(mel) - 2 * _PADDING) / _RATE


def gaussian_targets(times_s: np.ndarray, boundaries_s: np.ndarray) -> np.ndarray:
    """1 at a boundary, falling as a Gaussian, and 0 beyond 3 s (section 6.4.1)."""
    distance = distance_to(boundaries_s, times_s)
    return np.where(distance <= 3, np.exp(-0.5 * (distance / 1.5) ** 2), 0).astype(np.float32)


class ThesisCNN(Detector):
    """Scores the middle of each slice. The thesis leaves the last four options open."""

    features: str = "mel_spectrogram"
    threshold: float | None = 0.0
    context: int = Field(80, ge=28, le=2 * _PADDING)
    """Frames in a slice. 80 are 22 s."""
    epochs: PositiveInt = 100
    patience: PositiveInt = 15
    batch: PositiveInt = 64
    l2: float = Field(0.01, ge=0)
    dropout: float = Field(0.5, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.01
    momentum: float = Field(0.9, ge=0, lt=1)
    stride: PositiveInt = 1
    """An epoch sees one in this many slices, drawn afresh."""

    def prepare(self, timeline: Timeline) -> np.ndarray:
        return timeline.values["mel"]

    def network(self, bands: int) -> Any:
        nn = require("torch.nn", extra="torch")
        cells = (((self.context - 7) // 3 - 5) // 2) * (((bands - 5) // 6 - 2) // 2)
        return nn.Sequential(
            *(nn.Conv2d(1, 32, (8, 6)), nn.MaxPool2d((3, 6)), nn.ReLU()),
            *(nn.Conv2d(32, 64, (6, 3)), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Flatten(), nn.Dropout(self.dropout)),
            *(nn.Linear(64 * cells, 128), nn.ReLU(), nn.Linear(128, 1), nn.Sigmoid()),
        )

    def learn(self, examples: Sequence[Example], *, seed: int) -> tuple[Weights, list[Candidates]]:
        torch = require("torch", extra="torch")
        held_out = assign_folds([example.group for example in examples], 10, seed=seed) == 0
        training, validation = (
            _Slices(
                [it for it, out in zip(examples, held_out, strict=True) if out == side],
                self.context,
            )
            for side in (False, True)
        )
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            state = self._train(training, validation)
        weights = {name: values.cpu().numpy() for name, values in state.items()}
        return weights, [
            self.propose(example.prepared, weights) if out else Candidates.none()
            for example, out in zip(examples, held_out, strict=True)
        ]

    def _train(self, training: "_Slices", validation: "_Slices") -> dict[str, Any]:
        torch = require("torch", extra="torch")
        network = _placed(self.network(training.slices.shape[2]))
        kernels = [network[0].weight, network[3].weight]
        # Torch's smaller default weights leave plain SGD at the mean for many epochs.
        for weight in (*kernels, network[8].weight):
            torch.nn.init.kaiming_normal_(weight, nonlinearity="relu")
        torch.nn.init.zeros_(network[10].weight)
        torch.nn.init.constant_(network[10].bias, -2)
        rest = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
        optimiser = torch.optim.SGD(
            [{"params": kernels, "weight_decay": self.l2}, {"params": rest}],
            lr=self.learning_rate,
            momentum=self.momentum,
        )
        checked = slice(None, None, self.stride)
        best_loss, best_epoch, best = np.inf, 0, network.state_dict()
        for epoch in range(self.epochs):
            network.train()
            for rows in torch.randperm(len(training.starts))[checked].split(self.batch):
                output = _forward(network, training.slices, training.starts[rows.numpy()])
                targets = torch.from_numpy(training.targets[rows.numpy()]).to(output.device)
                optimiser.zero_grad()
                torch.nn.functional.mse_loss(output, targets).backward()
                optimiser.step()
            output = _predict(network, validation.slices, validation.starts[checked])
            loss = np.mean((output - validation.targets[checked]) ** 2)
            logger.info("CNN epoch %d: validation loss %.4f", epoch + 1, loss)
            if loss < best_loss:
                best_loss, best_epoch, best = loss, epoch, copy.deepcopy(network.state_dict())
            elif epoch - best_epoch >= self.patience:
                break
        return best

    def propose(self, prepared: np.ndarray, weights: Weights) -> Candidates:
        torch = require("torch", extra="torch")
        network = self.network(prepared.shape[1])
        network.load_state_dict(
            {name: torch.tensor(weights[name]) for name in network.state_dict()}
        )
        curve = _predict(
            _placed(network), _slices(prepared, self.context), _starts(prepared, self.context)
        )
        return thesis_peaks(frame_times(prepared), curve, rate=_RATE)


class _Slices:
    """The spectrograms end to end, with each slice's first frame and target."""

    def __init__(self, examples: Sequence[Example], context: int) -> None:
        mels = [example.prepared for example in examples]
        offsets = np.cumsum([0, *map(len, mels[:-1])])
        self.slices = _slices(np.concatenate(mels), context)
        self.starts = np.concatenate(
            [_starts(m, context) + at for m, at in zip(mels, offsets, strict=True)]
        )
        self.targets = np.concatenate(
            [gaussian_targets(frame_times(it.prepared), it.boundaries_s) for it in examples]
        )


def _slices(mel: np.ndarray, context: int) -> np.ndarray:
    """A view shaped (first frames, context, bands)."""
    return sliding_window_view(mel, context, axis=0).mT


def _starts(mel: np.ndarray, context: int) -> np.ndarray:
    return np.arange(_PADDING, len(mel) - _PADDING) - context // 2


def _placed(network: Any) -> Any:
    torch = require("torch", extra="torch")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return network.to(device, memory_format=torch.channels_last)


def _forward(network: Any, slices: np.ndarray, starts: np.ndarray) -> Any:
    torch = require("torch", extra="torch")
    batch = torch.from_numpy(slices[starts])[:, None]
    return network(batch.to(network[0].weight.device))[:, 0]


def _predict(network: Any, slices: np.ndarray, starts: np.ndarray) -> np.ndarray:
    network.eval()
    with require("torch", extra="torch").no_grad():
        batches = np.array_split(starts, len(starts) // 64 + 1)
        return np.concatenate([_forward(network, slices, rows).cpu().numpy() for rows in batches])
