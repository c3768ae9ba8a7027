"""Slide + model -> Result."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain

import numpy as np
import torch

from yaaggs_omero import grades
from yaaggs_omero.errors import OurFaultError
from yaaggs_omero.extent import measure_pieces, outline_in_frame
from yaaggs_omero.model.card import Precision
from yaaggs_omero.model.decision import Decision, Evidence, decide, is_near_a_boundary, steadied
from yaaggs_omero.model.folder import Model
from yaaggs_omero.model.grader import FeatureMap
from yaaggs_omero.model.patterns import likely_patterns
from yaaggs_omero.results import Result, ReviewReason, Tile, UnassessedArea, message_for, notice_for
from yaaggs_omero.slides.examination import Examination
from yaaggs_omero.slides.looks import LOOKS
from yaaggs_omero.slides.patches import Patch
from yaaggs_omero.slides.references import Scan
from yaaggs_omero.slides.slide import Box, Pixels, Slide


@dataclass(frozen=True)
class Graded:
    result: Result
    thumbnail: Pixels  # of the whole frame
    feature_map: FeatureMap  # its rows are the result's tiles


@dataclass(frozen=True)
class _Scoring:
    """What both networks made of a slide."""

    precision: Precision
    tiles: tuple[Tile, ...]
    feature_map: FeatureMap
    evidence: Evidence


def grade(slide: Slide, scan: Scan, model: Model) -> Graded:
    """Grade an open slide, or raise `NotGradableError` with the reason."""
    examination = Examination(slide, model.card.patching)
    scoring = _score(examination, model, model.precision)
    if _needs_full_precision(scoring, model):
        scoring = _score(examination, model, Precision.FP32)
    evidence = steadied(scoring.evidence, _further_looks(examination, model, scoring.precision), model.card.calibration)
    if not np.isfinite(evidence.log_probabilities).all():  # it would come out as benign
        raise OurFaultError(f"Model {model.card.id} gives no finite answer. Train it again.")

    decision = decide(evidence, model.card.calibration)
    findings = examination.findings
    doubts = {
        ReviewReason.UNUSUAL_STAIN: findings.condition.has_odd_stain,
        ReviewReason.OUT_OF_FOCUS: findings.is_out_of_focus,
        ReviewReason.LITTLE_TISSUE: findings.condition.is_scant,
        ReviewReason.TISSUE_NOT_ASSESSED: findings.account.is_partial,
        ReviewReason.COARSE_SCAN: max(slide.frame.mpp_x, slide.frame.mpp_y) > model.card.patching.coarsest_mpp,
    }
    needs_review = (*decision.needs_review, *(why for why in doubts if doubts[why]))
    result = _result(slide, scan, model, examination, scoring, decision, needs_review)
    return Graded(result, examination.tissue.thumbnail, scoring.feature_map)


def _score(examination: Examination, model: Model, precision: Precision) -> _Scoring:
    """Patches -> stage 1 -> feature map -> stage 2."""
    feature_map, places = _feature_map(examination.patches(), model, precision)
    tiles = tuple(
        Tile(**asdict(box), cancer_probability=round(probability, 4), tissue_share=round(share, 2))
        for (box, share), probability in zip(places, feature_map.cancer_probability.nan_to_num().tolist(), strict=True)
    )
    return _Scoring(precision, tiles, feature_map, model.networks.evidence(feature_map))


def _feature_map(
    patches: Iterable[Patch], model: Model, precision: Precision
) -> tuple[FeatureMap, list[tuple[Box, float]]]:
    """Return stage 1's map, with each patch's box and share of tissue. Pixels are let go once they have been seen."""
    cells, places = [], []

    def pixels() -> Iterator[Pixels]:
        for patch in patches:
            cells.append((patch.column, patch.row))
            places.append((patch.box, patch.tissue_share))
            yield patch.pixels

    features = model.encoder(precision)(pixels())
    return FeatureMap(torch.tensor(cells), features, model.networks.detector.cancer_probability(features)), places


def _further_looks(examination: Examination, model: Model, precision: Precision) -> Iterator[Evidence]:
    """Yield what the networks make of each other look. A look is taken only when it is asked for."""
    for look in LOOKS:
        patches = examination.look_again(look)
        if first := next(patches, None):
            yield model.networks.evidence(_feature_map(chain([first], patches), model, precision)[0])


def _needs_full_precision(scoring: _Scoring, model: Model) -> bool:
    if scoring.precision == Precision.FP32:
        return False
    found = model.card.precisions[scoring.precision]
    return is_near_a_boundary(scoring.evidence, model.card.calibration, found.margin, found.benign_margin)


def _with_patterns(scoring: _Scoring, cancer_rows: list[int], model: Model, grade_group: int) -> tuple[Tile, ...]:
    """Return all tiles, those of cancer with their likely pattern if the model has learnt patterns."""
    tiles = list(scoring.tiles)
    probabilities = model.networks.detector.pattern_probabilities(scoring.feature_map.features[cancer_rows])
    if cancer_rows and probabilities is not None:
        for row, pattern in zip(cancer_rows, likely_patterns(probabilities.numpy(), grade_group), strict=True):
            tiles[row] = tiles[row].model_copy(update={"pattern": pattern})
    return tuple(tiles)


def _result(
    slide: Slide,
    scan: Scan,
    model: Model,
    examination: Examination,
    scoring: _Scoring,
    decision: Decision,
    needs_review: tuple[ReviewReason, ...],
) -> Result:
    card, is_cancer = model.card, decision.grade_group != grades.BENIGN
    threshold = card.calibration.tile_threshold
    rows = [row for row, tile in enumerate(scoring.tiles) if is_cancer and tile.cancer_probability >= threshold]
    tiles = _with_patterns(scoring, rows, model, decision.grade_group)
    mask, account = examination.tissue.mask, examination.findings.account
    pieces = measure_pieces(mask, slide.frame, [tiles[row] for row in rows])
    unassessed = tuple(
        UnassessedArea(
            reason=omission.cause.value,
            area_mm2=round(omission.area_mm2, 3),
            outline=outline_in_frame(*omission.place, mask, slide.frame) if omission.place else (),
        )
        for omission in account.omissions
    )
    return Result(
        slide=str(scan.reference),
        name=scan.name,
        scan_version=scan.version,
        omero_group=scan.group_id,
        status="graded",
        message=message_for(decision.grade_group, card.barely_seen_groups, needs_review),
        grade_group=decision.grade_group,
        probabilities=decision.probabilities,
        cancer_probability=decision.cancer_probability,
        plausible_groups=decision.plausible_groups,
        barely_seen_groups=card.barely_seen_groups,
        needs_review=needs_review,
        cancer_length_mm=pieces[0].cancer_length_mm,
        cancer_share=round(pieces[0].cancer_length_mm / pieces[0].length_mm, 2),
        tissue_mm2=round(account.tissue_mm2, 3),
        unassessed_share=round(account.unassessed_share, 4),
        patches=len(tiles),
        model=card.id,
        demonstration=card.demonstration,
        precision=scoring.precision,
        notice=notice_for(card.demonstration),
        frame=slide.frame,
        tile_threshold=threshold,
        pieces=pieces,
        unassessed=unassessed,
        tiles=tiles,
    )
