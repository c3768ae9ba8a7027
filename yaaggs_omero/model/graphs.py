"""Turn a network of PyTorch into a graph for OpenVINO, and that into int8. This is the only importer of NNCF."""

import io
import logging
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import torch
from torch import nn

from yaaggs_omero.model.compiling import Graph, openvino
from yaaggs_omero.slide import Pixels

# DenseNet joins channels of very different sizes before it normalises them. One int8 scale for all wipes out the small.
_NOT_QUANTISED = ["Multiply", "Add", "Subtract", "Divide", "Concat", "AvgPool", "MaxPool", "AdaptiveAvgPool"]
_NOT_QUANTISED += ["ReduceMean", "ReduceSum", "ReduceMax", "ReduceMin"]


def graph_of(network: nn.Module, patch_px: int) -> Graph:
    example = torch.zeros(1, patch_px, patch_px, 3, dtype=torch.uint8)
    with warnings.catch_warnings(action="ignore"):  # of deprecations within PyTorch and OpenVINO
        return openvino.convert_model(torch.export.export(network.eval(), (example,)), input=list(example.shape))


def quantised(graph: Graph, patches: Sequence[Pixels], has_vnni: bool) -> Graph:
    """Return the graph in int8, with ranges that fit these patches."""
    logging.getLogger("torch.utils.cpp_extension").disabled = True  # NNCF makes it warn of a missing CUDA
    import nncf
    from nncf.quantization.range_estimator import RangeEstimatorParametersSet

    logging.getLogger("nncf").setLevel(logging.ERROR)  # its own setter also quietens handlers that are not its own
    nodes = graph.get_ordered_ops()
    first = [node for node in nodes if node.get_type_name() == "Convolution"][:1]
    products = [node for node in nodes if node.get_type_name() == "MatMul"]
    pooling = [node for node in products if node.input_value(0).get_node().get_type_name() == "Constant"]
    exact = [node.get_friendly_name() for node in first + pooling]
    settings = nncf.AdvancedQuantizationParameters(
        # Without VNNI, sums of weights of 8 bits can overflow. Weights of 7 bits cannot, but double the error.
        overflow_fix=nncf.OverflowFix.DISABLE if has_vnni else nncf.OverflowFix.ENABLE,
        # The usual range is a patch's mean extreme. It cuts off the strongest responses, and doubles the error.
        activations_range_estimator_params=RangeEstimatorParametersSet.MINMAX,
        disable_bias_correction=True,  # we remove the mean error from the features instead
    )
    with redirect_stdout(io.StringIO()):
        return nncf.quantize(
            graph,
            nncf.Dataset([patch[None] for patch in patches]),
            subset_size=len(patches),
            preset=nncf.QuantizationPreset.MIXED,
            ignored_scope=nncf.IgnoredScope(names=exact, types=_NOT_QUANTISED, validate=False),
            advanced_parameters=settings,
        )


def files_of(graph: Graph) -> tuple[bytes, bytes]:
    """Return the graph as the two files of OpenVINO's own format."""
    with tempfile.TemporaryDirectory() as folder:
        openvino.save_model(graph, Path(folder, "graph.xml"), compress_to_fp16=False)
        return Path(folder, "graph.xml").read_bytes(), Path(folder, "graph.bin").read_bytes()
