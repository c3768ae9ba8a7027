"""Give each cancer patch its likely Gleason pattern, in a way that cannot contradict the slide's grade group."""

import numpy as np
from numpy.typing import NDArray


def likely_patterns(probabilities: NDArray[np.float32], grade_group: int) -> list[int]:
    """Return a pattern for each row, which holds one cancer patch's probabilities of patterns 3, 4 and 5.

    The group allows two patterns, and limits how many patches have the higher one. Within those limits each patch
    gets its likelier pattern, and otherwise those that lean most towards the higher pattern get it.
    """
    count = len(probabilities)
    lower, fewest, most = {
        1: (3, 0, 0),
        2: (3, min(1, count - 1), count // 2),
        3: (3, (count + 1) // 2, max(1, count - 1)),
        4: (4, 0, 0),
        5: (4, 1, count),
    }[grade_group]
    of_higher = probabilities[:, lower - 2 :].sum(axis=1)
    patterns = np.full(count, lower)
    patterns[np.argsort(-of_higher, kind="stable")[: np.clip((of_higher > 0.5).sum(), fewest, most)]] += 1
    return patterns.tolist()
