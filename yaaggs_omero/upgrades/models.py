"""Read the `model.json` of formats 1 and 2, which had one threshold for cancer and flagged their doubts."""

from typing import Any


def upgraded_card(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the card with the present keys. It keeps its id and its format number, which says how to check that id."""
    calibration = dict(stored.get("calibration", {}))
    threshold = calibration.setdefault("cancer_threshold", 0.5)
    calibration["benign_threshold"] = min(threshold, calibration.get("cancer_plausible_from", 1))
    calibration["hot_tile"] = calibration.get("hot_tile", 0.5)
    needs = (
        ["AVX512VNNI"] if stored.get("format") == 1 else ["AVX2"]
    )  # format 1's sums in int8 can overflow without VNNI
    return stored | {"method": stored.get("method", "yaaggs"), "calibration": calibration, "int8_needs": needs}
