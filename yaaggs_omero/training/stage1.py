"""Train the backbone by multiple-instance learning: score the patches, learn from each slide's top ones, and repeat."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import numpy as np
import timm
import torch
from torch import Tensor, nn

from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import Precision, id_of
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.feature_map import smoothed
from yaaggs_omero.model.folder import encoder_on
from yaaggs_omero.model.scorer import LastLayers, Linear
from yaaggs_omero.model.torch_runtime import has_fast_bf16, torch_encoder
from yaaggs_omero.progress import track
from yaaggs_omero.slide import Pixels
from yaaggs_omero.training import distributed
from yaaggs_omero.training.augmentation import augmented
from yaaggs_omero.training.calibration import roc_auc
from yaaggs_omero.training.cohort import Example
from yaaggs_omero.training.epochs import Epochs, History, Tuning, checkpoint_for, score_words
from yaaggs_omero.training.features import FeatureCache
from yaaggs_omero.training.last_layers import pattern_shares
from yaaggs_omero.training.patches import cache_patches, cached_patches, require_room_for_patches
from yaaggs_omero.training.recipes import DetectorRecipe, Recipe

Seed = tuple[int, ...]
Scores = dict[str, Tensor]  # for each example's key, its patches' latest probabilities of cancer

_AUC_TOLERANCE = 0.01
_LONG_JOB_PATCHES = 2000  # from this many, compiling the detector for one pass saves time

log = logging.getLogger(__name__)


class _Learner(nn.Module):
    """The detector with its last layers and their loss, as the one module that DistributedDataParallel needs."""

    def __init__(self, detector: Detector, start: LastLayers, keeps_start: bool) -> None:
        super().__init__()
        self.detector = detector
        self.head = _torch_layer(start.head, keeps_start)
        self.patterns = _torch_layer(start.patterns, keeps_start) if start.patterns else None
        self.to(detector.mean.device)

    def forward(self, pixels: Tensor, labels: Sequence[LabelledSlide]) -> Tensor:
        device = self.detector.mean.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device)):
            features = self.detector(pixels.to(device))[:, 0].float()
        possible = torch.tensor([_possible_classes(label, self.head.out_features) for label in labels], device=device)
        losses = -self.head(features).log_softmax(dim=1).masked_fill(~possible, -torch.inf).logsumexp(dim=1)
        if self.patterns:
            shares = torch.tensor([pattern_shares(label) for label in labels], device=device)
            losses = losses - (self.patterns(features).log_softmax(dim=1) * shares).sum(dim=1)
        return losses.mean()

    def last_layers(self) -> LastLayers:
        def fixed(layer: nn.Linear) -> Linear:
            return Linear(layer.weight.detach().cpu().numpy(), layer.bias.detach().cpu().numpy())

        return LastLayers(fixed(self.head), fixed(self.patterns) if self.patterns else None)


def _torch_layer(start: Linear, keeps_weights: bool) -> nn.Linear:
    layer = nn.Linear(start.weight.shape[1], len(start.bias))
    if keeps_weights:
        layer.load_state_dict({"weight": torch.tensor(start.weight), "bias": torch.tensor(start.bias)})
    return layer


def _possible_classes(label: LabelledSlide, classes: int) -> list[bool]:
    """Return which of the detector's classes a patch may have, if it stands for a slide with this label."""
    if not label.is_cancer or classes == 2:
        return [not label.is_cancer] + [label.is_cancer] * (classes - 1)
    return [False] + [share > 0 or label.grade_group is None for share in pattern_shares(label)]


def train_detector(
    features: FeatureCache, start: LastLayers, train: Sequence[Example], tuning: Tuning, recipe: Recipe, seed: int
) -> tuple[LastLayers, History]:
    """Train the detector of `features`, and leave it with its best weights.

    Return its last layers, and each epoch's loss and tuning ROC AUC. `start` picks the first patches to learn from.
    """
    detector, settings, examples = features.detector, recipe.detector, [*train, *tuning.examples]
    slides = distributed.share_of([slide for example in examples for slide in example.slides])
    require_room_for_patches(slides, recipe.patching)
    for slide in track(slides, "Keeping the patches", len(slides)):
        cache_patches(slide, features.opener, recipe.patching)
    distributed.wait()

    labels = [(one.key, one.label.split, one.label.grade_group, one.label.gleason_score) for one in examples]
    checkpoint = checkpoint_for(features.detector_key, id_of(start.head.weight.tobytes()), labels, settings, seed)
    _freeze_early_stages(detector, settings.frozen_share)
    torch.manual_seed(seed)
    learner = _Learner(detector, start, settings.frozen_statistics)  # otherwise batch norm will rescale the features
    epochs = Epochs(learner, settings.schedule, checkpoint, _AUC_TOLERANCE if tuning.chooses else None)
    parallel, scores = distributed.in_parallel(learner), epochs.carried
    if not epochs.history:
        scores |= {one.key: torch.from_numpy(one.feature_map(start.head).cancer_probability) for one in examples}
    for epoch in epochs:
        title = f"Stage 1, epoch {epoch + 1} of at most {settings.schedule.epochs}"
        _learn(parallel, train, scores, settings, epochs, (seed, 1, epoch), title)
        distributed.average(detector.backbone.buffers())  # batch norm's statistics differ between processes
        to_score = examples if epoch + 1 < settings.schedule.epochs else tuning.examples
        hottest = _score_again(learner, to_score, scores, recipe, (seed, 3, epoch), title)
        auc = roc_auc([one.label.is_cancer for one in tuning.examples], [hottest[one.key] for one in tuning.examples])
        epochs.finish(auc)
        log.info("%s: loss %.3f, tuning ROC AUC %s", title, epochs.history[-1][0], score_words(auc))
    return learner.last_layers(), epochs.history


def _freeze_early_stages(detector: Detector, share: float) -> None:
    """Freeze the backbone's first stages, whose edges and textures suit any picture. This saves a third of the time."""
    if isinstance(detector.backbone, timm.models.FeatureListNet):  # only its last stage learns
        first_output, learns = next(iter(detector.backbone.return_layers)), not share
        for name, part in detector.backbone.items():
            part.requires_grad_(learns)
            learns |= name == first_output
        return
    if detector.description.library == "transformers":  # its parameters are listed from the first layer on
        parameters = list(detector.parameters())
        for parameter in parameters[: int(share * len(parameters))]:
            parameter.requires_grad = False
        return
    matcher = detector.backbone.group_matcher(coarse=True)  # type: ignore[operator]
    stages = timm.models.group_parameters(detector.backbone, matcher, return_values=True)
    for index, of_stage in stages.items():
        for parameter in of_stage:
            parameter.requires_grad = index >= share * len(stages)


def draw_patches(example: Example, scores: Tensor, recipe: DetectorRecipe, rng: np.random.Generator) -> list[int]:
    """Return the most suspicious patches of an example, as many for each of its slides as the recipe says.

    On a benign slide they are the hardest mistakes, and are joined by as many others. On a cancer slide only the top
    one is sure to be cancer, since the focus may be tiny. Others are drawn from where the slide looks like cancer.
    Their neighbours count too, or only the easiest kind of cancer would ever be learnt.
    """
    ranked = scores.argsort(descending=True, stable=True).tolist()
    if example.label.is_cancer:
        sure, wanted = 1, recipe.cancer_patches * len(example.slides)
        around = torch.from_numpy(smoothed(example.feature_map().cells, scores.numpy()))
        likely = around.argsort(descending=True, stable=True)[: len(ranked) // 2]
        others = [index for index in likely[around[likely] > 0.5].tolist() if index != ranked[0]]
    else:
        wanted = recipe.benign_patches * len(example.slides)
        others = ranked[(sure := (wanted + 1) // 2) :]
    return ranked[:sure] + rng.permutation(np.array(others, int))[: wanted - sure].tolist()


def _pixels(example: Example, rows: Iterable[int]) -> Iterator[Pixels]:
    """Yield the patches in these rows of the example's feature map."""
    places = [(slide, index) for slide in example.slides for index in range(slide.patches)]
    for slide, run in groupby((places[row] for row in rows), key=lambda place: place[0]):
        yield from cached_patches(slide, (index for _, index in run))


def _learn(
    network: nn.Module,
    examples: Sequence[Example],
    scores: Scores,
    recipe: DetectorRecipe,
    epochs: Epochs,
    seed: Seed,
    title: str,
) -> None:
    rng = np.random.default_rng(seed)
    torch.manual_seed(int(rng.integers(2**62)))
    drawn = [
        (example, index)
        for example in list(examples) * recipe.passes
        for index in draw_patches(example, scores[example.key], recipe, rng)
    ]
    # Every process needs a part of each batch, and batch norm at least two patches.
    count = max(1, min(-(-len(drawn) // recipe.schedule.batch), len(drawn) // (2 * distributed.size())))
    order = np.resize(rng.permutation(len(drawn)), max(len(drawn), 2 * distributed.size()))
    batches = [distributed.share_of(batch.tolist()) for batch in np.array_split(order, count)]

    def pixels_of(position: int) -> Pixels:
        example, index = drawn[position]
        (patch,) = _pixels(example, [index])
        return augmented(patch, np.random.default_rng([*seed, position + 1]), recipe)

    network.train()
    for module in network.modules():
        if recipe.frozen_statistics and isinstance(module, nn.BatchNorm2d):
            module.eval()
    with ThreadPoolExecutor(torch.get_num_threads()) as readers:
        upcoming: Iterator[Pixels] = readers.map(pixels_of, batches[0])
        for step, batch in enumerate(track(batches, title, count)):
            pixels = torch.from_numpy(np.stack(list(upcoming)))
            upcoming = readers.map(pixels_of, batches[step + 1] if step + 1 < count else [])
            labels = [drawn[position][0].label for position in batch]
            epochs.step(network(pixels, labels), step / count)


def _score_again(
    learner: _Learner, examples: Sequence[Example], scores: Scores, recipe: Recipe, seed: Seed, title: str
) -> dict[str, float]:
    """Bring each example's shortlist in `scores` up to date, and return its hottest patch's probability."""
    shortlists = {}
    for position, example in distributed.share_of(list(enumerate(examples))):
        length = recipe.detector.shortlist and recipe.detector.shortlist * len(example.slides)
        shortlists[example] = _shortlist(scores[example.key], length, np.random.default_rng([*seed, position]))
    detector, head = learner.detector, learner.last_layers().head
    precision = Precision.BF16 if has_fast_bf16(detector.mean.device) else Precision.FP32
    is_long = sum(map(len, shortlists.values())) >= _LONG_JOB_PATCHES
    encode = torch_encoder(detector, precision)
    if is_long:
        encode = encoder_on(str(detector.mean.device), precision, lambda: detector, recipe.patching.input_px)
    fresh = {}
    for example, indices in track(shortlists.items(), f"{title}, scoring", len(shortlists)):
        features = np.array([rows[0] for rows in encode(_pixels(example, indices))])
        fresh[example.key] = indices, head.cancer_probability(features).tolist()
    fresh = distributed.merged(fresh)
    for key, (indices, probabilities) in fresh.items():
        scores[key][indices] = torch.tensor(probabilities)
    return {key: max(probabilities) for key, (_, probabilities) in fresh.items()}


def _shortlist(scores: Tensor, length: int | None, rng: np.random.Generator) -> list[int]:
    """Return the top patches' indices, and a third as many at random, so that an overlooked focus can rise."""
    ranked = scores.argsort(descending=True, stable=True).tolist()
    if length is None:
        return ranked
    return ranked[:length] + rng.permutation(np.array(ranked[length:], int))[: length // 3].tolist()
