"""`results.csv`."""

from collections.abc import Iterable

from yaaggs_omero.export.listed import Listed
from yaaggs_omero.spreadsheet import Cell, csv_bytes

COLUMNS = (
    "name",
    "case_id",
    "status",
    "result",
    "grade_group",
    "cancer_probability",
    "cancer_length_mm",
    "cancer_share",
    "needs_review",
    "reason",
    "message",
    "patches",
    "slide",
    "folder",
    "created",
    "model",
    "notice",
    "verdicts",
)


def table_csv(slides: Iterable[Listed]) -> bytes:
    return csv_bytes(COLUMNS, ([cells.get(column) for column in COLUMNS] for cells in map(_cells, slides)))


def _cells(slide: Listed) -> dict[str, Cell]:
    """A slide that is not graded has empty cells where the figures go, never zeros."""
    result = slide.result
    if result is None:
        unreadable = {"status": "not_graded", "result": "Not graded", "reason": "result_unreadable"}
        return {"name": slide.name, **unreadable, "message": slide.problem, "folder": slide.folder}
    stored = result.model_dump(mode="json", include=set(COLUMNS))
    return {key: round(value, 4) if isinstance(value, float) else value for key, value in stored.items()} | {
        "result": result.headline,
        "needs_review": " ".join(result.needs_review),
        "patches": result.patches if result.status == "graded" else None,
        "folder": slide.folder,
        "verdicts": "; ".join(f"{verdict.reviewer}: {verdict.finding}" for verdict in slide.verdicts),
    }
