"""Slide + model -> Result."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from yaaggs_omero import grades
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.extent import measure_pieces
from yaaggs_omero.model.decision import decide
from yaaggs_omero.model.folder import Model
from yaaggs_omero.model.grader import FeatureMap
from yaaggs_omero.results import Result, Tile, notice_for
from yaaggs_omero.slides.patches import Patch, cut_patches
from yaaggs_omero.slides.references import Scan
from yaaggs_omero.slides.slide import Box, Pixels, Slide
from yaaggs_omero.slides.tissue import find_tissue


@dataclass(frozen=True)
class Graded:
    result: Result
    thumbnail: Pixels  # of the whole frame
    feature_map: FeatureMap  # its rows are the result's tiles


def grade(slide: Slide, scan: Scan, model: Model) -> Graded:
    """Grade an open slide, or raise `NotGradableError` with the reason."""
    card = model.card
    tissue = find_tissue(slide)
    feature_map, tiles = _detect(cut_patches(slide, tissue, card.patching), model)
    evidence = model.networks.evidence(feature_map)
    if not np.isfinite(
        evidence.log_probabilities
    ).all():  # no comparison with NaN holds, so it would come out as benign
        raise YaaggsError(f"Model {card.id} gives no finite answer. Train it again.")
    decision = decide(evidence, card.calibration)

    is_cancer = decision.grade_group != grades.BENIGN
    cancer = [tile for tile in tiles if is_cancer and tile.cancer_probability >= card.calibration.tile_threshold]
    pieces = measure_pieces(tissue.mask, slide.frame, cancer)
    result = Result(
        slide=str(scan.reference),
        name=scan.name,
        scan_version=scan.version,
        omero_group=scan.group_id,
        status="graded",
        message=grades.full_name(decision.grade_group, card.barely_seen_groups),
        grade_group=decision.grade_group,
        probabilities=decision.probabilities,
        cancer_probability=decision.cancer_probability,
        plausible_groups=decision.plausible_groups,
        barely_seen_groups=card.barely_seen_groups,
        needs_review=decision.needs_review,
        cancer_length_mm=pieces[0].cancer_length_mm,
        cancer_share=round(pieces[0].cancer_length_mm / pieces[0].length_mm, 2),
        patches=len(tiles),
        model=card.id,
        demonstration=card.demonstration,
        precision=model.precision,
        notice=notice_for(card.demonstration),
        frame=slide.frame,
        tile_threshold=card.calibration.tile_threshold,
        pieces=pieces,
        tiles=tiles,
    )
    return Graded(result, tissue.thumbnail, feature_map)


def _detect(patches: Iterator[Patch], model: Model) -> tuple[FeatureMap, tuple[Tile, ...]]:
    """Stage 1. Each patch's place is kept, and its pixels are let go as soon as the detector has seen them."""
    cells: list[tuple[int, int]] = []
    boxes: list[Box] = []

    def pixels() -> Iterator[Pixels]:
        for patch in patches:
            cells.append((patch.column, patch.row))
            boxes.append(patch.box)
            yield patch.pixels

    features = model.encode(pixels())
    probabilities = model.networks.detector.cancer_probability(features)
    tiles = tuple(
        Tile(x=box.x, y=box.y, width=box.width, height=box.height, cancer_probability=round(probability, 4))
        for box, probability in zip(boxes, probabilities.nan_to_num().tolist(), strict=True)
    )
    return FeatureMap(torch.tensor(cells), features, probabilities), tiles
