"""The paper's route: stage 1 learns by multiple-instance learning, and stage 2 from its feature maps.

The networks learn from the train split, so only the patients of the tune split can show how far to trust them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import GraderShape, Method
from yaaggs_omero.model.scorer import Familiarity, LastLayers, Scorer
from yaaggs_omero.training.cohort import Cohort, Example, encoded_again, folds_of, require_both_kinds
from yaaggs_omero.training.epochs import History, Tuning
from yaaggs_omero.training.features import FeatureCache
from yaaggs_omero.training.last_layers import cooled, fit_last_layers, sample_of, warmth_of
from yaaggs_omero.training.recipes import Recipe
from yaaggs_omero.training.stage1 import train_detector
from yaaggs_omero.training.stage2 import train_grader

FEWEST_PATIENTS_TO_DIVIDE = 120  # of the tune split, between choosing the epochs and setting the thresholds


@dataclass(frozen=True)
class FirstStage:
    features: FeatureCache  # of the trained backbone
    cohort: Cohort  # with those features
    layers: LastLayers
    history: History


def train_first_stage(
    features: FeatureCache, cohort: Cohort, method: Method, recipe: Recipe, seed: int, earlier: Scorer | None
) -> FirstStage:
    """Train stage 1. Under `torchrun`, every process takes part."""
    train = cohort.of_split("train")
    require_both_kinds(example.label for example in train)
    if not cohort.of_split("tune"):
        raise YaaggsError("The tune split has no readable slide. Label slides of more cases, or use --method frozen.")
    learns = not recipe.detector.only_last_layer
    layers = earlier.layers if earlier and learns else fit_last_layers(sample_of(train), method.classes)
    layers = layers if recipe.detector.learns_patterns else LastLayers(layers.head)
    if not learns:
        return FirstStage(features, cohort, layers, [])
    layers, history = train_detector(features, layers, train, _divided(cohort)[0], recipe, seed)
    features = replace(features, detector=features.detector.eval())  # which forgets the key of the old weights
    examples = encoded_again(cohort.examples, features, "Encoding slides with the trained backbone")
    return FirstStage(features, replace(cohort, examples=examples), layers, history)


def train_second_stage(
    first: FirstStage, method: Method, recipe: Recipe, seed: int, earlier: Scorer | None
) -> tuple[Scorer, Sequence[Example], History]:
    """Train stage 2. Return the scorer, the examples that had no part in it, and each epoch's loss and score."""
    train, (tuning, untouched) = first.cohort.of_split("train"), _divided(first.cohort)
    sample, layers, detector = sample_of(train), first.layers, first.features.detector
    if recipe.detector.fit_head_last:
        layers = fit_last_layers(sample)
        benign = [
            (one, layers.head) for example, one in sample_of(tuning.examples).items() if not example.label.is_cancer
        ]
        layers = cooled(layers, warmth_of(benign))
    shape = GraderShape(width=recipe.grader.width, members=1)
    start = earlier.ensemble.weights() if earlier and earlier.ensemble and earlier.shape == shape else None
    ensemble, history = train_grader(
        method, layers.head, start, train, tuning, recipe.grader, seed, detector.mean.device
    )
    familiarity = Familiarity.fitted(sample.values())
    of_benign = Familiarity.fitted(one for example, one in sample.items() if not example.label.is_cancer)
    return (
        Scorer(method, shape, detector.description.pools_tissue, layers, None, ensemble, familiarity, of_benign),
        untouched,
        history,
    )


def _divided(cohort: Cohort) -> tuple[Tuning, list[Example]]:
    """Return the tuning examples that are watched during training, and those that set the thresholds.

    A small tune split does both. It then chooses no epoch, since its scores would be better than new patients'.
    """
    tune = cohort.of_split("tune")
    if len({example.patient for example in tune}) < FEWEST_PATIENTS_TO_DIVIDE:
        return Tuning(tune, chooses=False), tune
    halves = list(zip(tune, folds_of(tune, 2, seed=0), strict=True))
    return Tuning([one for one, half in halves if half], chooses=True), [one for one, half in halves if not half]
