"""Grade one slide with one model: examine it, encode each patch once, score the patches, and decide."""

import math
from dataclasses import asdict, dataclass

import numpy as np

from yaaggs_omero.errors import OurFaultError
from yaaggs_omero.model.decision import decide, likely_patterns
from yaaggs_omero.model.feature_map import FeatureMap, Values, encoded
from yaaggs_omero.model.folder import Model
from yaaggs_omero.readers.scanner import scanner_of
from yaaggs_omero.references import Scan
from yaaggs_omero.results import Answer, Result, ReviewReason, Tile, answer_of, message_for, notice_for
from yaaggs_omero.slide import Box, Pixels, Slide
from yaaggs_omero.tissue.examination import Examination
from yaaggs_omero.tissue.extent import measure_extent


@dataclass(frozen=True)
class Graded:
    result: Result
    thumbnail: Pixels  # of the whole frame
    feature_map: FeatureMap  # its rows are the result's tiles


def grade(slide: Slide, scan: Scan, model: Model) -> Graded:
    """Grade an open slide, or raise `NotGradableError` with the reason."""
    card = model.card
    examination = Examination(slide, card.patching)  # finds the tissue, and cuts it into patches
    boxes, feature_map, fine_heat = _stage_1(examination, model)
    evidence = model.scorer.evidence(feature_map)  # stage 2
    if not np.isfinite(evidence.log_probabilities).all():
        raise OurFaultError(f"Model {card.id} gives no finite answer. Train it again.")
    decision = decide(evidence, card.calibration)

    needs_review = (*decision.needs_review, *_doubts_of_scan(slide, examination, model))
    answer = answer_of(decision.grade_group, needs_review)
    tiles = _tiles(boxes, feature_map, model, decision.grade_group if answer == Answer.CANCER else None)
    result = Result(
        slide=str(scan.reference),
        name=scan.name,
        scan_version=scan.version,
        omero_group=scan.group_id,
        scanner=scanner_of(scan, slide.frame),
        status="graded",
        message=message_for(decision.grade_group, card.barely_seen_groups, needs_review),
        grade_group=decision.grade_group,
        probabilities=decision.probabilities,
        cancer_probability=decision.cancer_probability,
        plausible_groups=decision.plausible_groups,
        barely_seen_groups=card.barely_seen_groups,
        needs_review=needs_review,
        patches=len(tiles),
        model=card.id,
        demonstration=card.demonstration,
        precision=model.precision,
        notice=notice_for(card.demonstration),
        frame=slide.frame,
        tile_threshold=card.calibration.tile_threshold,
        tiles=tiles,
        **measure_extent(examination, tiles, fine_heat, card.calibration.tile_threshold, answer),
    )
    return Graded(result, examination.tissue.thumbnail, feature_map)


def _stage_1(examination: Examination, model: Model) -> tuple[list[Box], FeatureMap, Values]:
    """Return the patches' places, their feature map, and the probability of cancer in each cell of each patch."""
    boxes, cells, shares, features, heat = [], [], [], [], []
    for patch, rows in encoded(examination.patches(), model.encoder):
        boxes.append(patch.box)
        cells.append((patch.column, patch.row))
        shares.append(patch.tissue_share)
        features.append(rows[0].copy())
        of_cells = rows[1:] if len(rows) > 1 else rows
        heat.append(model.scorer.layers.head.cancer_probability(of_cells).reshape(math.isqrt(len(of_cells)), -1))
    return boxes, model.scorer.map_of(np.array(cells), np.array(features), np.array(shares, np.float32)), np.array(heat)


def _doubts_of_scan(slide: Slide, examination: Examination, model: Model) -> list[ReviewReason]:
    findings = examination.findings
    doubts = {
        ReviewReason.UNUSUAL_STAIN: findings.condition.has_odd_stain,
        ReviewReason.OUT_OF_FOCUS: findings.is_out_of_focus,
        ReviewReason.LITTLE_TISSUE: findings.condition.is_scant,
        ReviewReason.TISSUE_NOT_ASSESSED: findings.account.is_partial,
        ReviewReason.COARSE_SCAN: max(slide.frame.mpp_x, slide.frame.mpp_y) > model.card.patching.coarsest_mpp,
    }
    return [why for why in doubts if doubts[why]]


def _tiles(boxes: list[Box], feature_map: FeatureMap, model: Model, cancer_group: int | None) -> tuple[Tile, ...]:
    """Return the tiles. Those of a sure cancer have their likely pattern, if the model has learnt patterns."""
    heat = [round(one, 4) for one in feature_map.cancer_probability.tolist()]
    rows = [row for row, one in enumerate(heat) if one >= model.card.calibration.tile_threshold]
    patterns, layers = {}, model.scorer.layers
    if cancer_group and rows and (of_patterns := layers.pattern_probabilities(feature_map.features[rows])) is not None:
        patterns = dict(zip(rows, likely_patterns(of_patterns, cancer_group), strict=True))
    return tuple(
        Tile(**asdict(box), cancer_probability=heat[row], tissue_share=round(share, 2), pattern=patterns.get(row))
        for row, (box, share) in enumerate(zip(boxes, feature_map.tissue_share.tolist(), strict=True))
    )
