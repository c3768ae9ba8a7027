"""Measure the memory and the loading time of a ViT-L, with random weights, in the format of `transformers`.

    .venv/bin/python -m scripts.benchmark_large_encoder

It trains on two tiny drawn biopsies and grades them, with two workers and an empty cache. It needs 6 GB of disk.
"""

import json
import sys
import tempfile
from pathlib import Path

import transformers

from scripts.measuring import PROGRAM, measured
from yaaggs_omero.tissue.synthetic import write_biopsy

VIT_L = {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16, "patch_size": 16, "image_size": 224}
LOAD = "import sys, yaaggs_omero; model = yaaggs_omero.load_model(sys.argv[1])"


def main(folder: Path) -> None:
    encoder, slides, model = folder / "encoder", folder / "slides", folder / "model"
    transformers.Dinov2Model(transformers.Dinov2Config(**VIT_L)).save_pretrained(encoder)
    slides.mkdir()
    rows = [
        f"{write_biopsy(slides / f'{group}.tiff', group, group, length_mm=0.6)},{group},{group}" for group in (0, 4)
    ]
    (folder / "labels.csv").write_text(
        "\n".join(["slide,case_id,grade_group,split", *(f"{row},train" for row in rows)])
    )
    training, grading = ({"YAAGGS_CACHE": str(folder / name)} for name in ("training", "grading"))
    one_thread, load = grading | {"OMP_NUM_THREADS": "1"}, [sys.executable, "-c", LOAD, model]
    steps = {
        "train": (
            [PROGRAM, "train", "--labels", folder / "labels.csv", "--out", model, "--backbone", encoder],
            training,
        ),
        "Loading, the first time": (load, one_thread),
        "Loading, after that": (load, one_thread),
        "grade": ([PROGRAM, "grade", slides, "--model", model, "--out", folder / "results"], one_thread),
    }
    print(f"The weights take {(encoder / 'model.safetensors').stat().st_size / 1e9:.2f} GB.\n")
    print(f"| | Seconds | Of processor | Peak memory, GB |\n{'| --- ' * 4}|")
    for name, step in steps.items():
        run = measured(*step)
        print(f"| {name} | {run.seconds:.0f} | {run.processor_s:.1f} | {run.peak_gb:.2f} |", flush=True)
    patches = sum(json.loads(file.read_bytes())["patches"] for file in folder.glob("results/**/result.json"))
    print(f"\nA patch takes the detector {run.native_s / patches:.1f} seconds of processor, in fp32.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
