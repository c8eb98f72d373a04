"""Parts as a camera over a belt sees them: COIL-100 objects shifted, turned and scaled."""

import numpy as np
from PIL import Image
from scipy import ndimage

from .few_shot import DATA

SIDE = 200
BELTS = ("plain", "linen", "sandpaper")


def frame(part: int | None, belt: str, rng: np.random.Generator) -> np.ndarray:
    """One colour frame. A part is a COIL object's number, or None for the empty belt."""
    image = Image.new("RGB", (SIDE, SIDE), (40, 40, 40))
    if belt != "plain":
        views = sorted(DATA.glob(f"kth_tips/{belt}/*.png"))[:9]
        image = Image.open(views[rng.integers(len(views))]).convert("RGB").resize(image.size)
    if part is not None:
        thing = Image.open(DATA / f"coil-100/obj{part}__0.png").convert("RGB")
        shape = ndimage.binary_fill_holes(ndimage.binary_opening(np.asarray(thing).max(2) > 50))
        thing.putalpha(Image.fromarray(shape.astype(np.uint8) * 255))
        thing = thing.resize((round(96 * rng.uniform(0.8, 1.25)),) * 2)
        thing = thing.rotate(rng.uniform(0, 360), Image.Resampling.BILINEAR, expand=True)
        corner = (SIDE - np.array(thing.size)) / 2 + rng.uniform(-0.2, 0.2, 2) * SIDE
        image.paste(thing, tuple(corner.astype(int)), thing)
    pixels = np.asarray(image) * rng.uniform(0.95, 1.05) + rng.normal(0, 2, (SIDE, SIDE, 3))
    return pixels.clip(0, 255).astype(np.uint8)


def frames(
    parts: list[int | None], each: int, belt: str, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    images = [frame(part, belt, rng) for part in parts for _ in range(each)]
    return np.stack(images), np.repeat([str(part) for part in parts], each)


def job(belt: str, seed: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Twenty known parts at five frames each, twenty strangers, and the empty belt."""
    parts = np.random.default_rng(seed).permutation(np.arange(1, 101)).tolist()
    groups = {
        "train": (parts[:20], 5),
        "test": (parts[:20], 8),
        "strangers": (parts[20:40], 4),
        "empty": ([None], 20),
    }
    return {
        name: frames(*group, belt, 4 * seed + k) for k, (name, group) in enumerate(groups.items())
    }
