"""Find properties, such as the site or scanner, that nearly give the label away. A model would learn those instead."""

from collections.abc import Iterator, Mapping, Sequence

from scipy.stats import fisher_exact

from yaaggs_omero.grades import BENIGN

Described = tuple[int | None, Mapping[str, str]]  # a slide's grade group, and its site, scanner and so on

_PURITY = 0.9  # of the slides with one value, this share must be of one kind
_CONTRAST = 0.25  # and the share among the other slides lower by this much
_CHANCE = 0.001
_HIGH_GRADE = 3


def confounds(slides: Sequence[Described]) -> Iterator[str]:
    """Yield one warning for each property that tells cancer from benign or, failing that, high grades from low."""
    cancers = [(group >= _HIGH_GRADE, about) for group, about in slides if group]
    questions = [
        (("are benign", "have cancer"), [(group != BENIGN, about) for group, about in slides]),
        (("that have cancer are of group 1 or 2", "that have cancer are of group 3 or higher"), cancers),
    ]
    for name in dict.fromkeys(name for _, about in slides for name in about):
        found = (_clearest([(about.get(name, ""), kind) for kind, about in some], words) for words, some in questions)
        if sentence := next(filter(None, found), None):
            yield (
                f"The {name} nearly gives away the label: {sentence}. A model can learn the {name} in place of the "
                f"cancer. Add slides of the other kind with that {name}, or leave those slides out."
            )


def _clearest(slides: Sequence[tuple[str, bool]], words: tuple[str, str]) -> str | None:
    """Return a sentence on the value whose slides are most clearly of one kind, or None. Empty values are ignored."""
    counts: dict[str, list[int]] = {}
    for value, kind in slides:
        if value:
            counts.setdefault(value, [0, 0])[kind] += 1
    totals, found = [sum(one[kind] for one in counts.values()) for kind in (0, 1)], []
    for value, own in counts.items():
        others, kind = [totals[0] - own[0], totals[1] - own[1]], own[1] > own[0]
        share, elsewhere = own[kind] / sum(own), others[kind] / max(1, sum(others))
        if share >= _PURITY and share - elsewhere >= _CONTRAST:
            sentence = f'{share:.0%} of the slides at "{value}" {words[kind]}, against {elsewhere:.0%} of the others'
            found.append((fisher_exact([own, others]).pvalue, sentence))
    return min(found)[1] if found and min(found)[0] < _CHANCE else None
