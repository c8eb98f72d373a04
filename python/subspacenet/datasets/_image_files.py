"""Decodes one image file: upright, opaque and at its full depth."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from .._input.arrays import Array
from ._listing import Header, Size
from ._refusals import MAX_IMAGE_BYTES, check_start, reading
from ._strays import HEIC_START
from ._trees import File

# Pillow knows more, but they are not photographs, and it opens EPS by running another program.
_FORMATS = "PNG JPEG PPM GIF BMP TIFF WEBP JPEG2000 PCX SUN SGI QOI TGA AVIF".split()  # noqa: SIM905
_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


class EncodedImage(NamedTuple):
    file: File

    @property
    def name(self) -> str:
        return self.file.name

    def header(self) -> Header:
        with self._opened() as (image, data):
            dtype = _dtype(image)
            size = image.size if _is_sideways(image, data) else image.size[::-1]
            return Header(size, _channels(image), dtype)

    def pixels(self, wanted: Size) -> Array:
        with self._opened() as (image, data):
            if image.format == "PNG":
                _open(data).verify()  # Decoding does not look at the checksums.
            if _is_deep_colour(image):
                return _deep_colour(data)
            # A JPEG decodes much faster at a half, quarter or eighth of its size. Keeping twice
            # what is wanted leaves the last step to the antialiased resize.
            if image.format in ("JPEG", "MPO"):
                width, height = wanted if _is_sideways(image, data) else wanted[::-1]
                image.draft(None, (2 * width, 2 * height))
            dtype, channels = _dtype(image), _channels(image)
            ImageOps.exif_transpose(image, in_place=True)
            if dtype != np.uint8:
                return _deep_grey(image, dtype)[..., None]
            if image.has_transparency_data:
                return _on_white(np.asarray(image.convert("RGBA")))[..., :channels]
            plain = image if image.mode in ("L", "RGB") else image.convert("RGB")
            return np.atleast_3d(np.asarray(plain))[..., :channels]

    @contextmanager
    def _opened(self) -> Iterator[tuple[ImageFile, bytes]]:
        with reading(self.name):
            data = self.file.read(MAX_IMAGE_BYTES + 1)
            check_start(data)
            if len(data) > MAX_IMAGE_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_IMAGE_BYTES:,} bytes")
            with _open(data) as image:
                _check(image, data)
                yield image, data


def _open(data: bytes) -> ImageFile:
    try:
        if HEIC_START.match(data) and b"avif" not in data[:32]:
            _register_heic()
            return Image.open(BytesIO(data), formats=["HEIF"])
        return Image.open(BytesIO(data), formats=_FORMATS)
    except (UnidentifiedImageError, KeyError):  # An older Pillow does not know the name AVIF.
        raise ValueError("it is damaged, or not in a supported format such as PNG") from None


@cache
def _register_heic() -> None:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        raise ValueError("HEIC photos need the heic extra: pip install pillow-heif") from None
    register_heif_opener()


def _check(image: ImageFile, data: bytes) -> None:
    limit = Image.MAX_IMAGE_PIXELS
    if limit and image.width * image.height > limit:
        raise ValueError(f"it has more than {limit:,} pixels, and may be a decompression bomb")
    # The further frames of a camera's JPEG are previews and depth maps.
    if image.format != "MPO" and getattr(image, "is_animated", False):
        raise ValueError("it has several frames or pages. Save each as a file of its own")
    if data.startswith((b"P5", b"P6")):
        _check_netpbm_length(image, data)
    in_planes = image.mode.startswith("RGB") and _tag(image, ExifTags.Base.PlanarConfiguration) == 2
    if in_planes and max(_tag(image, ExifTags.Base.BitsPerSample)) > 8:
        raise ValueError("its 16-bit colours are in separate planes. Save them interleaved")


def _tag(image: ImageFile, tag: int) -> Any:
    """The value of a TIFF tag, or None."""
    return getattr(image, "tag_v2", {}).get(tag)


def _check_netpbm_length(image: ImageFile, data: bytes) -> None:
    """Pillow ignores spare bytes, but after a line-end conversion they shift the pixels."""
    start = image.tile[0][2]
    depth = 1 if int(data[:start].split()[-1]) < 256 else 2
    spare = data[start + image.width * image.height * len(image.getbands()) * depth :]
    if spare.strip() or (spare and data[start - 1 : start + 1] == b"\r\n"):
        raise ValueError("it is longer than its header says, as after a conversion of line ends")


def _is_sideways(image: ImageFile, data: bytes) -> bool:
    """Whether turning the image upright swaps the sides that Pillow reports."""
    if image.format == "TIFF":
        return False  # Pillow reports these as upright already.
    # To find EXIF after a PNG's pixels, Pillow decodes them, which is seldom worth the time.
    exif = image.getexif() if b"eXIf" in data[-(2**17) :] else Image.Image.getexif(image)
    return exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)


def _channels(image: ImageFile) -> int:
    if image.mode in ("P", "PA"):
        palette = np.reshape(image.getpalette() or [], (-1, 3))
        return 1 if (palette == palette[:, :1]).all() else 3
    return 1 if Image.getmodebase(image.mode) == "L" else 3


def _dtype(image: ImageFile) -> np.dtype[Any]:
    is_deep_pgm = image.format == "PPM" and image.mode == "I"
    if image.mode.startswith("I;16") or is_deep_pgm or _is_deep_colour(image):
        return np.dtype(np.uint16)
    if image.mode == "I" and _tag(image, ExifTags.Base.SampleFormat) in (None, (1,)):
        return np.dtype(np.int64)  # Unsigned 32-bit values, in a type that the engine reads.
    if image.mode == "L" and _tag(image, ExifTags.Base.SampleFormat) == (2,):
        return np.dtype(np.int16)  # Likewise for signed bytes.
    return np.dtype({"I": np.int32, "F": np.float32}.get(image.mode, np.uint8))


def _layout(arguments: Any) -> str:
    """The arrangement of bytes that one of Pillow's decoders is told to expect."""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _is_deep_colour(image: ImageFile) -> bool:
    return image.format in ("PNG", "TIFF") and any(
        _layout(tile[3]).startswith(("RGB;16", "RGBA;16", "RGBX;16")) for tile in image.tile
    )


def _deep_grey(image: ImageFile, dtype: np.dtype[Any]) -> Array:
    """Pillow mistakes the sign of some integers, and heeds "white is zero" only up to 8 bits."""
    stored = {"int16": "int8", "int64": "uint32"}.get(dtype.name, dtype.name)
    pixels = np.asarray(image).astype(stored).astype(dtype)
    white_is_zero = _tag(image, ExifTags.Base.PhotometricInterpretation) == 0
    return np.invert(pixels) if white_is_zero and dtype == np.uint16 else pixels


def _deep_colour(data: bytes) -> Array:
    """Pillow keeps the high byte of a 16-bit colour. Told the other order, it keeps the low one."""
    high, low = _open(data), _open(data)
    for i, tile in enumerate(low.tile):
        layout = _layout(tile[3])
        swapped = layout[:-1] + _OTHER_BYTE_ORDER[layout[-1]]
        arguments = (swapped, *tile[3][1:]) if isinstance(tile[3], tuple) else swapped
        # A tile is a named tuple only in newer versions of Pillow.
        low.tile[i] = tuple.__new__(type(tile), (*tile[:3], arguments))
    for half in (high, low):
        ImageOps.exif_transpose(half, in_place=True)
    pixels = np.asarray(high).astype(np.uint16) << 8 | np.asarray(low)
    return _on_white(pixels) if high.mode == "RGBA" else pixels[..., :3]


def _on_white(rgba: Array) -> Array:
    """Dropping alpha would expose hidden colours, and lose dark strokes on a clear ground."""
    white = np.iinfo(rgba.dtype).max
    ink = np.multiply(white - rgba[..., :3], rgba[..., 3:], dtype=f"u{2 * rgba.itemsize}")
    pixels: Array = (white - (ink + white // 2) // white).astype(rgba.dtype)
    return pixels
