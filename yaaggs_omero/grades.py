"""ISUP grade groups and Gleason scores. Group 0 stands for benign."""

BENIGN = 0
GRADE_GROUPS = range(6)

# Groups 4 and 5 each cover several pairs of patterns, so only their sums can be named.
_SCORES = {1: "6 or less", 2: "3+4", 3: "4+3", 4: "8", 5: "9 or 10"}


def group_of_score(primary: int, secondary: int) -> int:
    """The grade group of a Gleason score, given as its two patterns."""
    total = primary + secondary
    if total == 7:
        return 3 if primary > secondary else 2
    return 1 if total < 7 else 4 if total == 8 else 5


def short_name(group: int) -> str:
    """A grade group in the fewest words that people may read."""
    return "No cancer detected" if group == BENIGN else f"Grade group {group}"


def full_name(group: int) -> str:
    """A grade group with the Gleason scores that it covers."""
    return short_name(group) if group == BENIGN else f"{short_name(group)} (Gleason score {_SCORES[group]})"
