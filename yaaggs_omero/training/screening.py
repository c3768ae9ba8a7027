"""Make the screen: fit its one layer to the training patches, and set its thresholds on the tuning slides."""

import logging
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn
from torch.nn import functional

from yaaggs_omero.model.card import Precision, Screening, id_of
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.familiarity import Familiarity
from yaaggs_omero.model.feature_map import Encoder, Values, log_odds
from yaaggs_omero.model.first_look import around_warmth
from yaaggs_omero.model.screen import Estimate, cleared_by
from yaaggs_omero.progress import track
from yaaggs_omero.training.calibration import limit_of_familiar
from yaaggs_omero.training.trials import Trials, agreement_of

LEAST_CLEARED_SHARE = 0.15  # of benign patches. The screen itself costs about that share of the detector's time
_MOST_PATCHES = 8000
_PENALTY = 30
_THRESHOLD_MARGIN = 0.5  # in log odds, below the coldest estimate of a suspicious tuning patch
_LEAST_MARGIN = 0.4  # short tuning slides have few cleared patches, and so understate the screen's error

log = logging.getLogger(__name__)


class _FirstStage(nn.Module):
    """The mean and the spread of what the detector's backbone makes of a halved patch, at a quarter of its size.

    The backbone runs to its end here. Compiling it drops the later stages, since no output depends on them.
    """

    def __init__(self, detector: Detector) -> None:
        super().__init__()
        self.detector = detector

    def forward(self, pixels: Tensor) -> Tensor:
        halved = functional.avg_pool2d(pixels.permute(0, 3, 1, 2).float(), 2).permute(0, 2, 3, 1)
        maps = self.maps_of(halved)
        return torch.cat([part for one in maps for part in (one.mean(dim=(2, 3)), one.std(dim=(2, 3)))], dim=1)

    def maps_of(self, pixels: Tensor) -> list[Tensor]:
        """Return the widest and the last of those maps, or none if the backbone is not built of such stages."""
        outputs: list[object] = []
        hooks = [part.register_forward_hook(lambda *call: outputs.append(call[2])) for part in self.detector.modules()]
        try:
            self.detector(pixels)
        finally:
            for hook in hooks:
                hook.remove()
        side = int(pixels.shape[1]) / 4
        maps = [one for one in outputs if isinstance(one, Tensor) and one.ndim == 4]
        maps = [one for one in maps if int(one.shape[2]) == int(one.shape[3]) and abs(int(one.shape[2]) - side) < 1.5]
        if not maps or self.detector.description.input_px:
            return []
        return list(dict.fromkeys([max(reversed(maps), key=lambda one: int(one.shape[1])), maps[-1]]))


@torch.no_grad()
def make_screen(trials: Trials) -> tuple[Screening, tuple[bytes, bytes]] | None:
    """Return the screen's settings and the files of its graph, or None if a screen would save no time."""
    from yaaggs_omero.model import graphs, openvino_runtime

    stage, patch_px = _FirstStage(trials.networks.detector).eval(), trials.card.patching.input_px
    if not stage.maps_of(torch.zeros(1, patch_px, patch_px, 3)):
        log.info("This backbone has no first stage that could serve as a screen.")
        return None
    graph = graphs.quantised(graphs.graph_of(stage, patch_px), trials.sample)
    layer = _fitted_layer(openvino_runtime.encoder(lambda: graph, Precision.INT8), trials)
    files = graphs.files_of(graphs.with_linear_layer(graph, *layer))
    encode = openvino_runtime.encoder(partial(openvino_runtime.read_graph, *files), Precision.INT8)
    estimates = [
        Estimate.of(encode(slide.patches.pixels(range(slide.patches.count))), trials.scorer.feature_count)
        for slide in track(trials.slides, "Trying the screen", len(trials.slides))
    ]
    screening = _screening(estimates, trials, id_of(b"".join(files)))
    is_kept = screening.agreement.agrees and screening.cleared_share >= LEAST_CLEARED_SHARE
    outcome = "It is kept." if is_kept else "It is not kept, since it saves too little or changes too many grades."
    log.info("The screen clears %.0f%% of the benign tuning patches. %s", 100 * screening.cleared_share, outcome)
    return (screening, files) if is_kept else None


def _fitted_layer(first_stage: Encoder, trials: Trials) -> tuple[Values, Values]:
    """Return the weights and the bias that turn the first stage's output into what `Estimate.of` reads."""
    rng, train = np.random.default_rng(0), trials.cohort.train
    share = _MOST_PATCHES / sum(slide.patches.count for slide in train)
    seen, wanted = [], []
    for slide in track(train, "Making the screen", len(train)):
        if rows := np.flatnonzero(rng.random(slide.patches.count) < share).tolist():
            seen.append(first_stage(slide.patches.pixels(rows)))
            wanted.append(trials.store.features(slide)[rows].numpy())
    inputs, features = np.concatenate(seen), np.concatenate(wanted)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    spread += 0.05 * spread.mean() + 1e-12
    standard = (inputs - mean) / spread
    ridge = Ridge(_PENALTY).fit(standard, np.hstack([features, np.log(trials.scorer.distances(features) + 1e-6)]))
    familiarity = Familiarity(standard.shape[1])
    familiarity.fit([torch.from_numpy(standard)])
    weights = np.hstack([ridge.coef_.T, familiarity.whitening.numpy()]) / spread[:, None]
    bias = np.concatenate([ridge.intercept_, np.zeros(standard.shape[1])]) - mean @ weights
    return weights.astype(np.float32), bias.astype(np.float32)


def _screening(estimates: Sequence[Estimate], trials: Trials, screen_id: str) -> Screening:
    """Set the thresholds so that the screen passes on every tuning patch that the detector finds suspicious."""
    scorer, calibration = trials.scorer, trials.card.calibration
    maps = [trials.store.feature_map(slide) for slide in trials.slides]
    suspicious_from = min(calibration.tile_threshold, calibration.hot_tile)
    is_suspicious = np.concatenate([one.cancer_probability for one in maps]) >= suspicious_from
    heat = log_odds(np.concatenate([scorer.cancer_probability(one.features) for one in estimates]))
    thresholds = Screening(
        id=screen_id,
        passes_from=float(heat[is_suspicious].min(initial=0)) - _THRESHOLD_MARGIN,
        own_distance_limit=limit_of_familiar(np.concatenate([one.own_distance for one in estimates])),
        distance_margin=1,
        cleared_share=0,
        agreement=agreement_of(trials.exact, trials.exact, calibration),
    )
    screened, distance_margin = [], 1.0
    of_benign: list[bool] = []
    for slide, exact, estimate in zip(trials.slides, maps, estimates, strict=True):
        cleared = cleared_by(thresholds, estimate, scorer, calibration)
        of_benign += [] if slide.label.is_cancer else cleared.tolist()
        cleared &= ~around_warmth(exact)
        ratios = scorer.distances(exact.features) / estimate.distances
        distance_margin = float(ratios[cleared].max(initial=distance_margin))
        features = np.where(cleared[:, None], estimate.features, exact.features)
        screened.append(scorer.evidence(scorer.map_of(exact.cells, features)))
    measured = {
        "distance_margin": distance_margin,
        "cleared_share": round(sum(of_benign) / max(1, len(of_benign)), 2),
        "agreement": agreement_of(trials.exact, screened, calibration, _LEAST_MARGIN),
    }
    return thresholds.model_copy(update=measured)
