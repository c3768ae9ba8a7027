"""Run a network on a CPU, through OpenVINO."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from yaaggs_omero.model.card import Int8, Precision
from yaaggs_omero.model.compiling import Graph, compiled_graph, core, openvino
from yaaggs_omero.model.feature_map import Encoder, Values
from yaaggs_omero.model.processors import BF16, network_threads
from yaaggs_omero.slide import Pixels


def int8_encoder(int8: Int8) -> Encoder:
    """Return the encoder of a quantised graph. The layers that are not in int8 run in bf16 if it was tried so."""
    others = Precision.BF16 if BF16 in int8.needs else Precision.FP32
    return encoder(lambda: core().read_model(int8.graph, int8.weights), others, int8.id)


def encoder(graph: Callable[[], Graph], precision: Precision, key: str | None = None) -> Encoder:
    """Compile the graph into a function from patches to features. With a `key` that names the graph, cache it."""
    threads = network_threads()
    settings = {
        "INFERENCE_PRECISION_HINT": "bf16" if precision == Precision.BF16 else "f32",
        "INFERENCE_NUM_THREADS": threads,
        "NUM_STREAMS": max(min(threads, 2), threads // 2),  # a patch to each thread or two beats all threads on one
        "ENABLE_CPU_PINNING": False,
    }
    compiled, weights = compiled_graph(graph, settings, key)
    # Spare requests keep every stream busy while Python fetches the next patch.
    requests = [compiled.create_infer_request() for _ in range(2 * compiled.get_property("NUM_STREAMS") + 1)]

    def encode(patches: Iterable[Pixels]) -> Iterator[Values]:
        running: deque[openvino.InferRequest] = deque()
        for request in requests:  # a request does not keep the weights' memory alive, but this function does
            request.set_input_tensors(dict(enumerate(weights, start=1)))

        def oldest() -> Values:
            request = running.popleft()
            request.wait()
            rows = request.get_output_tensor().data
            return rows.reshape(-1, rows.shape[-1]).copy()

        try:
            for index, pixels in enumerate(patches):
                if len(running) == len(requests):
                    yield oldest()
                running.append(requests[index % len(requests)])
                running[-1].start_async({0: pixels[None]})
            while running:
                yield oldest()
        finally:  # after a failed read, the next slide would otherwise find the requests busy
            for request in running:
                request.wait()

    return encode
