"""The rows of `results.csv`."""

from yaaggs_omero.results import Result
from yaaggs_omero.spreadsheet import Cell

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
)

Row = tuple[Cell, ...]


def result_row(result: Result, folder: str) -> Row:
    """A slide that is not graded has empty cells where the figures go, never zeros."""
    stored = result.model_dump(mode="json", include=set(COLUMNS))
    cells = {key: round(value, 4) if isinstance(value, float) else value for key, value in stored.items()}
    cells |= {"result": result.headline, "needs_review": " ".join(result.needs_review), "folder": folder}
    if result.status != "graded":
        cells["patches"] = None
    return tuple(cells[column] for column in COLUMNS)


def damaged_row(folder: str, problem: str) -> Row:
    """The row of a slide whose `result.json` cannot be read. Leaving it out would hide the slide."""
    cells = {
        "name": folder.rpartition("/")[2],
        "status": "not_graded",
        "result": "Not graded",
        "reason": "result_unreadable",
        "message": problem,
        "folder": folder,
    }
    return tuple(cells.get(column) for column in COLUMNS)
