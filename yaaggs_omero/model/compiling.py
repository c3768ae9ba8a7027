"""Compile a graph for this processor, once for each machine. The workers share a large graph's weights."""

import fcntl
import gc
import hashlib
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from yaaggs_omero.cache import cache_folder, digest, mapped_checked, prune, read_checked, write_checked
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.feature_map import FEATURES_VERSION, LARGE_WEIGHTS_BYTES

# The telemetry of OpenVINO and NNCF sends on import. When it cannot be imported, both do without.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as openvino  # noqa: E402
from openvino import opset13 as operations  # noqa: E402

Graph: TypeAlias = openvino.Model
_Compiled = tuple[openvino.CompiledModel, list[openvino.Tensor]]  # with the weights that it takes as further inputs


def compiled_graph(graph: Callable[[], Graph], settings: dict[str, Any], key: str | None) -> _Compiled:
    """Return the compiled graph. With a `key` that names it, it is compiled only if the cache has no sound copy."""
    if key is None:
        return core().compile_model(graph(), "CPU", settings), []
    processor = [core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    name = digest(key, FEATURES_VERSION, version("timm"), openvino.__version__, settings, processor)

    def stored() -> _Compiled | None:
        with suppress(OSError, RuntimeError):
            if content := read_checked(cache_folder("compiled") / name):
                compiled = core().import_model(content, "CPU", settings)
                if len(compiled.inputs) == 1:
                    return compiled, []
                if weights := mapped_checked(_entry_of_weights(compiled)):
                    return compiled, _tensors_in(weights, compiled)
        return None

    if found := stored():
        return found
    with ExitStack() as one_at_a_time:  # compiling takes much memory, and the other workers need only the outcome
        with suppress(OSError):
            fcntl.flock(one_at_a_time.enter_context((cache_folder("locks") / "compiling").open("a")), fcntl.LOCK_EX)
        if found := stored():
            return found
        if found := _compiled_into_cache(graph(), settings, name):
            return found
        gc.collect()  # this process's own copy of the weights
        if found := stored():
            return found
    raise YaaggsError(f"The backbone that was just put in {cache_folder('compiled')} cannot be read. Check that disk.")


def _compiled_into_cache(graph: Graph, settings: dict[str, Any], name: str) -> _Compiled | None:
    """Compile the graph and store it. Return it, unless it is better read from the cache, whose weights are shared."""
    weights = _weights_as_inputs(graph, getattr(openvino.Type, settings["INFERENCE_PRECISION_HINT"]))
    compiled = core().compile_model(graph, "CPU", settings)
    with suppress(OSError):
        prune("compiled")
        if weights and mapped_checked(_entry_of_weights(compiled)) is None:
            write_checked(_entry_of_weights(compiled), *weights)
        write_checked(cache_folder("compiled") / name, compiled.export_model().getvalue())
        if weights:
            return None
    return compiled, _tensors_in(memoryview(bytearray().join(weights)), compiled)


def _weights_as_inputs(graph: Graph, precision: openvino.Type) -> list[memoryview]:
    """If the graph's matrices are large, make them its inputs, and return their bytes in this precision.

    OpenVINO rearranges a constant into each process's own memory. An input it reads where it lies, in a shared file.
    """
    products = [node for node in graph.get_ordered_ops() if node.get_type_name() == "MatMul"]
    matrices = [(node, node.input_value(1).get_node()) for node in products]
    matrices = [(node, matrix) for node, matrix in matrices if matrix.get_type_name() == "Constant"]
    if sum(matrix.get_byte_size() for _, matrix in matrices) < LARGE_WEIGHTS_BYTES:
        return []
    weights, checksum = [], hashlib.sha256(precision.get_type_name().encode())
    for at, (node, matrix) in enumerate(matrices):
        checksum.update(matrix.data.data)
        # An input of a fixed size would get memory of its own all the same. So its name tells its size instead,
        # with a checksum of the weights up to it.
        graph.add_parameters([parameter := operations.parameter([-1], precision)])
        parameter.output(0).set_names({f"{at}:{matrix.data.size}:{checksum.hexdigest()[:32]}"})
        shaped = operations.reshape(parameter, np.array(matrix.shape), special_zero=False)
        product = operations.matmul(operations.convert(node.input_value(0), precision), shaped, **node.get_attributes())
        node.output(0).replace(operations.convert(product, node.get_element_type()).output(0))
        values = matrix.data
        if precision != matrix.get_element_type():
            lower = openvino.Tensor(precision, matrix.shape)
            operations.convert(matrix, precision).evaluate([lower], [matrix.get_tensor_view()])
            values = lower.data
        weights.append(values.data)
    graph.validate_nodes_and_infer_types()
    return weights


def _entry_of_weights(compiled: openvino.CompiledModel) -> Path:
    """Name the file by its content, so that a graph can never meet another graph's weights."""
    return cache_folder("compiled") / f"{compiled.inputs[-1].any_name.split(':')[2]}-weights"


def _tensors_in(content: memoryview, compiled: openvino.CompiledModel) -> list[openvino.Tensor]:
    """Return the weights that lie one after another in `content`, without copying them."""
    tensors, start = [], 0
    for one in compiled.inputs[1:]:
        size = int(one.any_name.split(":")[1])
        piece = np.frombuffer(content, np.uint8, size * one.element_type.size, start)
        tensors.append(openvino.Tensor(piece, openvino.Shape([size]), one.element_type))
        start += piece.nbytes
    return tensors


@cache
def core() -> openvino.Core:
    return openvino.Core()
