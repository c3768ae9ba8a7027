"""SLIDES NETWORK OUT BATCH READERS: TIAToolbox's patch predictor, with a local model. Prints the patch count."""

import json
import sys
from pathlib import Path

import numpy as np
import torch
import zarr
from tiatoolbox.models.engine.patch_predictor import PatchPredictor
from tiatoolbox.models.models_abc import ModelABC


class Detector(ModelABC):
    def __init__(self, network: str) -> None:
        super().__init__()
        self.network = torch.jit.load(network)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.network(images).softmax(dim=1)

    @staticmethod
    def postproc(probabilities: np.ndarray) -> np.ndarray:
        return probabilities.argmax(axis=-1)

    @staticmethod
    def infer_batch(model: torch.nn.Module, batch_data: torch.Tensor, *, device: str = "cpu") -> np.ndarray:
        with torch.inference_mode():
            return model(batch_data.permute(0, 3, 1, 2).float() / 255).numpy()


if __name__ == "__main__":
    slides, network, out, batch, readers = sys.argv[1:]
    side_px, mpp = json.loads(Path(network).with_name("input.json").read_text())
    outputs = PatchPredictor(Detector(network), int(batch), int(readers), verbose=False).run(
        sorted(Path(slides).iterdir()),
        patch_mode=False,
        patch_input_shape=(side_px, side_px),
        stride_shape=(side_px, side_px),
        input_resolutions=[{"units": "mpp", "resolution": mpp}],
        save_dir=Path(out, "results"),
        output_type="zarr",
    )
    print(sum(zarr.open(str(path), mode="r")["coordinates"].shape[0] for path in outputs.values()))
