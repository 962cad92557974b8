"""The encoder's network in onnxruntime, from its own file or in a form that opens four times as fast."""

import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_WEIGHTS = "weights.bin"


class Optimised(NamedTuple):
    """A network as this machine's onnxruntime has rewritten it."""

    graph: NDArray[np.uint8]
    weights: NDArray[np.uint8]


def runtime() -> Any:
    """Import onnxruntime, which reads the switch for its telemetry only then."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def optimise(network: Path) -> Optimised:
    """Rewrite a network. It needs a temporary folder with room for a copy."""
    options = _options()
    with tempfile.TemporaryDirectory(prefix="beanproof-") as folder:
        options.optimized_model_filepath = graph = str(Path(folder, "graph.onnx"))
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", _WEIGHTS)
        _session(str(network), options)
        return Optimised(np.fromfile(graph, np.uint8), np.fromfile(Path(folder, _WEIGHTS), np.uint8))


def open_session(network: Path | Optimised) -> Any:
    """Return a session. Both forms of a network give the same numbers."""
    options = _options()
    if isinstance(network, Path):
        return _session(str(network), options)
    options.graph_optimization_level = runtime().GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.use_external_initializer_file_buffers_directly", "1")
    options.add_external_initializers_from_files_in_memory(
        [_WEIGHTS], [network.weights], [network.weights.size]
    )
    session = _session(network.graph.tobytes(), options)
    session.weights = network.weights  # It computes from this memory, and would not keep it alive.
    return session


def _options() -> Any:
    options = runtime().SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return options


def _session(network: str | bytes, options: Any) -> Any:
    # A fallback would print to standard output, and there is nothing to fall back to.
    return runtime().InferenceSession(network, options, ["CPUExecutionProvider"], enable_fallback=False)
