"""`index.html`: the slides by case. All that a case is said to be is decided here; the page only shows it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from yaaggs_omero.export import wording
from yaaggs_omero.export.listed import Listed, Pending
from yaaggs_omero.export.pages import render
from yaaggs_omero.grades import BENIGN
from yaaggs_omero.results import notice_for
from yaaggs_omero.slides.references import OmeroImage, Reference
from yaaggs_omero.verdicts import Verdict


@dataclass(frozen=True)
class _Slide:
    name: str
    case_id: str | None
    grade_group: int | None
    headline: str
    verdicts: Sequence[Verdict]
    flagged: bool = False
    time: str = ""
    details: dict[str, Any] = field(default_factory=dict)


def worklist_html(listed: Sequence[Listed], pending: Sequence[Pending], web_url: str | None) -> bytes:
    outdated = {str(one.scan.reference): one.scan.version for one in pending}
    current = [one for one in listed if not one.result or _is_current(one, outdated)]
    shown = {one.result.slide for one in current if one.result}
    slides = [_of_result(one, web_url) for one in current]
    slides += [_of_pending(one, web_url) for one in pending if str(one.scan.reference) not in shown]

    by_case: dict[str | int, list[_Slide]] = defaultdict(list)
    for position, slide in enumerate(slides):
        by_case[slide.case_id.casefold() if slide.case_id else position].append(slide)
    cases = sorted((_case(slides) for slides in by_case.values()), key=_urgency)
    notice = notice_for(any(one.result.demonstration for one in current if one.result))
    return render("worklist.html", cases=cases, notice=notice)


def _is_current(slide: Listed, versions: dict[str, str]) -> bool:
    """While a slide waits for a new model its result stands; once the scan itself has changed, it does not."""
    assert slide.result
    return versions.get(slide.result.slide, slide.result.scan_version) == slide.result.scan_version


def _of_result(slide: Listed, web_url: str | None) -> _Slide:
    result = slide.result
    if result is None:
        return _Slide(slide.name, None, None, "Not graded", (), details={"notes": [slide.problem]})
    details: dict[str, Any] = {"link": _link(result.reference, web_url), "notes": [result.message]}
    if result.status == "graded":
        details |= {
            "result": result.message,
            "notes": [wording.figures_sentence(result)],
            "warning": wording.review_sentence(result),
            "model": wording.provenance_sentence(result),
            "folder": quote(slide.folder),
            "spots": [wording.probability_words(probability) for probability in slide.spots],
        }
    flagged, time = bool(result.needs_review), result.created.isoformat()
    return _Slide(
        result.name, result.case_id, result.grade_group, result.headline, slide.verdicts, flagged, time, details
    )


def _of_pending(slide: Pending, web_url: str | None) -> _Slide:
    details = {"link": _link(slide.scan.reference, web_url), "notes": [slide.why]}
    return _Slide(slide.scan.name, slide.case_id, None, "Not graded", slide.verdicts, details=details)


def _link(reference: Reference, web_url: str | None) -> str | None:
    return reference.web_address(web_url) if isinstance(reference, OmeroImage) else None


def _case(slides: Sequence[_Slide]) -> dict[str, Any]:
    positive = [slide for slide in slides if slide.grade_group]
    ungraded = sum(slide.grade_group is None for slide in slides)
    worst = max(positive, key=lambda slide: (slide.grade_group, slide.headline), default=None)
    verdicts = [verdict for slide in slides for verdict in slide.verdicts]
    gravest = max(verdicts, key=_gravity, default=None)
    flagged = sum(slide.flagged for slide in slides)
    return {
        "name": slides[0].case_id or slides[0].name,
        "kind": "cancer" if worst else "incomplete" if ungraded else "clear",
        "headline": worst.headline if worst else "Incomplete" if ungraded else "No cancer detected",
        "group": worst.grade_group if worst else BENIGN,
        "positive": len(positive),
        "ungraded": ungraded,
        "flagged": flagged,
        "unreviewed": sum(not slide.verdicts for slide in slides),
        # "Benign" is said of a case only when it has been said of every slide.
        "verdict": gravest.words if gravest and (_gravity(gravest) or all(one.verdicts for one in slides)) else None,
        "attention": bool(worst or ungraded or flagged or (gravest and _gravity(gravest))),
        "time": max(slide.time for slide in slides),
        "slides": [_shown(slide) for slide in sorted(slides, key=lambda slide: slide.name.casefold())],
    }


def _gravity(verdict: Verdict) -> float:
    """Findings that are neither benign nor graded lie between the two."""
    return 0.5 if verdict.grade_group is None else verdict.grade_group


def _urgency(case: dict[str, Any]) -> tuple[Any, ...]:
    return not case["unreviewed"], not case["attention"], -case["group"], -case["ungraded"], case["name"].casefold()


def _shown(slide: _Slide) -> dict[str, Any]:
    kind = "incomplete" if slide.grade_group is None else "cancer" if slide.grade_group else "clear"
    verdicts = [f"{one.words}, by {one.reviewer} on {one.time:%Y-%m-%d}" for one in slide.verdicts]
    return {"name": slide.name, "kind": kind, "result": slide.headline, "verdicts": verdicts, **slide.details}
