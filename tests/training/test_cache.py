import stat

from yaaggs_omero.slides.files import open_file
from yaaggs_omero.slides.folders import state_of
from yaaggs_omero.slides.patches import Patching
from yaaggs_omero.slides.references import Scan
from yaaggs_omero.slides.synthetic import write_biopsy
from yaaggs_omero.training.cache import cached_patches


def scan_of(slide):
    return Scan(slide, slide.name, state_of(slide).version)


def test_patches_are_cut_once_and_again_when_the_slide_or_the_settings_change(tmp_path):
    slide = write_biopsy(tmp_path / "a.tiff", 1, seed=0, length_mm=1.0)
    first = cached_patches(scan_of(slide), open_file, Patching())
    written = first.path.stat().st_mtime_ns
    assert cached_patches(scan_of(slide), open_file, Patching()) == first
    assert first.path.stat().st_mtime_ns == written
    assert stat.S_IMODE(first.path.parent.stat().st_mode) == 0o700

    assert cached_patches(scan_of(slide), open_file, Patching(patch_px=180)).count > first.count
    write_biopsy(slide, 4, seed=0, length_mm=1.0)
    assert cached_patches(scan_of(slide), open_file, Patching()).key != first.key
