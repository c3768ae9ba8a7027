"""Find out whether a faster precision gives a model's answers."""

import logging
from functools import partial

import numpy as np

from yaaggs_omero.model.card import Agreement, Precision
from yaaggs_omero.model.folder import corrected
from yaaggs_omero.model.torch_runtime import encoder_for, torch_encoder
from yaaggs_omero.progress import track
from yaaggs_omero.training.trials import Trials, agreement_of

log = logging.getLogger(__name__)


def try_precision(trials: Trials, precision: Precision) -> tuple[Agreement, tuple[bytes, bytes] | None]:
    """Return how the precision compares with fp32 on the tuning slides, and for int8 the files of its graph."""
    detector, patch_px = trials.networks.detector, trials.card.patching.input_px
    int8 = None
    if precision == Precision.INT8:
        from yaaggs_omero.model import graphs, openvino_runtime

        int8 = graphs.files_of(graphs.quantised(graphs.graph_of(detector, patch_px), trials.sample))
        raw = openvino_runtime.encoder(partial(openvino_runtime.read_graph, *int8), precision)
    else:
        raw = encoder_for(detector, patch_px, precision)
    mean_error = (torch_encoder(detector)(trials.sample) - raw(trials.sample)).mean(axis=0)
    offsets = tuple(float(f"{one:.4g}") for one in np.nan_to_num(mean_error))

    encode, fast = corrected(raw, offsets), []
    for slide in track(trials.slides, f"Trying {precision}", len(trials.slides)):
        features = encode(slide.patches.pixels(range(slide.patches.count)))
        fast.append(trials.scorer.evidence(trials.scorer.map_of(np.array(slide.patches.cells()), features)))
    found = agreement_of(trials.exact, fast, trials.card.calibration)
    log.info("%s gives the grade of fp32 on %d of %d slides", precision, found.same_grade, found.slides)
    return found.model_copy(update={"offsets": offsets}), int8
