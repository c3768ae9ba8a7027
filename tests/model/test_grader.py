import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from yaaggs_omero.model.card import GraderShape, Method
from yaaggs_omero.model.detector import new_detector
from yaaggs_omero.model.feature_map import FeatureMap, neighbours_in, smoothed
from yaaggs_omero.model.grader import Grader, _windows
from yaaggs_omero.model.networks import Networks


@pytest.fixture
def grader():
    torch.manual_seed(0)
    grader = Grader(feature_count=8, width=6)
    for module in grader.modules():
        if isinstance(module, nn.BatchNorm1d) and module.affine:
            nn.init.ones_(module.weight)  # or the blocks would start as the identity, and positions would not count
    nn.init.normal_(grader.classify.weight)
    return grader.eval()


def random_map(cells):
    return FeatureMap(np.array(cells), 20 * torch.randn(len(cells), 8).numpy(), torch.rand(len(cells)).numpy())


def test_a_sparse_convolution_equals_a_dense_one_on_a_map_of_zeros():
    sparse = random_map([(0, 0), (1, 0), (1, 1), (2, 2), (4, 0)])
    kernel = torch.randn(5, 3, 3, 8)
    dense = torch.zeros(8, 5, 3)
    dense[:, sparse.cells[:, 0], sparse.cells[:, 1]] = (features := torch.from_numpy(sparse.features)).T
    expected = functional.conv2d(dense, kernel.permute(0, 3, 1, 2), padding=1)[:, *sparse.cells.T].T
    neighbours = torch.from_numpy(neighbours_in([sparse.cells]))
    assert torch.allclose(_windows(features, neighbours) @ kernel.flatten(1).T, expected, atol=1e-3)


def test_layout_counts_but_position_and_other_slides_in_the_batch_do_not(grader):
    core = random_map([(column, 0) for column in range(6)])
    alone = grader([core])[0]
    moved = FeatureMap(core.cells + 37, core.features, core.cancer_probability)
    scattered = FeatureMap(core.cells * 2, core.features, core.cancer_probability)
    assert torch.allclose(grader([random_map([(37, 38)]), moved])[1], alone, atol=1e-4)
    assert not torch.allclose(grader([scattered])[0], alone, atol=1e-4)


def test_tissue_far_beyond_64_cells_is_seen(grader):
    whole = random_map([(0, 0), (208, 69)])
    cropped = FeatureMap(whole.cells[:1], whole.features[:1], whole.cancer_probability[:1])
    assert not torch.allclose(grader([whole]), grader([cropped]), atol=1e-4)


def test_smoothing_draws_on_touching_tissue_and_never_on_glass():
    cells, values = np.array([(0, 0), (1, 1), (5, 5)]), np.array([6.0, 0.0, 3.0])
    assert smoothed(cells, values).tolist() == pytest.approx([4, 2, 3])


@torch.no_grad()
@pytest.mark.parametrize("method", [Method.YAAGGS, Method.MULTICLASS_MIL, Method.CLAM])
def test_grading_in_numpy_gives_what_training_computes_in_pytorch(method):
    torch.manual_seed(0)
    networks = Networks(new_detector("test_resnet", False, method.classes), method, GraderShape(width=6, members=2))
    for name, value in networks.graders.state_dict().items():
        if value.is_floating_point():
            value.uniform_(*((0.5, 2) if "running_var" in name else (-0.5, 0.5)))
    features, scorer = torch.randn(5, networks.detector.head.in_features), networks.scorer()
    feature_map = scorer.map_of(np.array([(0, 0), (1, 0), (1, 1), (2, 2), (4, 0)]), features.numpy())
    assert np.allclose(feature_map.cancer_probability, networks.detector.cancer_probability(features), atol=1e-5)
    expected = torch.cat([grader([feature_map]) for grader in networks.graders])
    assert np.allclose(scorer.logits(feature_map), expected, atol=1e-4)
