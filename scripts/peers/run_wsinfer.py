"""SLIDES NETWORK OUT BATCH READERS [speedup]: WSInfer's own steps, with a local model. Prints the patch count."""

import json
import sys
from pathlib import Path

from wsinfer.modellib.models import LocalModelTorchScript
from wsinfer.modellib.run_inference import run_inference
from wsinfer.patchlib import segment_and_patch_directory_of_slides
from wsinfer_zoo.client import ModelConfiguration, TransformConfigurationItem

if __name__ == "__main__":
    slides, network, out, batch, readers, *options = sys.argv[1:]
    side_px, mpp = json.loads(Path(network).with_name("input.json").read_text())
    steps = [TransformConfigurationItem("Resize", {"size": side_px}), TransformConfigurationItem("ToTensor", None)]
    model = LocalModelTorchScript(ModelConfiguration("detector", 2, ["benign", "cancer"], side_px, mpp, steps), network)
    segment_and_patch_directory_of_slides(slides, out, patch_size_px=side_px, patch_spacing_um_px=mpp)
    run_inference(slides, out, model, int(batch), int(readers), speedup="speedup" in options)
    print(sum(len(table.read_text().splitlines()) - 1 for table in Path(out).glob("model-outputs-csv/*.csv")))
