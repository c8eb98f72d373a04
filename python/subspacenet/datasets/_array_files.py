"""Reads the named arrays in MATLAB, NumPy and IDX files. Nothing is unpickled."""

import gzip
import math
import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from .._input.arrays import Array
from ._refusals import check_unpacked, reading

_IDX_NAME = r"(idx[2-4]-\w+|\.idx[2-4]?)(\.gz)?"
ARRAY_NAME = re.compile(rf"(\.mat|\.np[yz]|{_IDX_NAME})$", re.IGNORECASE)
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def read_arrays(path: Path) -> dict[str, Array]:
    readers = {".mat": _read_mat, ".npz": _read_npz, ".npy": _read_npy}
    return readers.get(path.suffix.lower(), _read_idx_pair)(path)


def _read_npy(path: Path) -> dict[str, Array]:
    return {"images": np.lib.format.open_memmap(path, mode="r")}


def _read_npz(path: Path) -> dict[str, Array]:
    with ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()), path)
    with np.load(path, allow_pickle=False) as arrays:
        return {name: np.asarray(array) for name, array in arrays.items()}


def _read_mat(path: Path) -> dict[str, Array]:
    from scipy.io import matlab

    with path.open("rb") as stream:
        if matlab.matfile_version(stream)[0] == 2:
            return _read_hdf5_mat(path)
        shapes = {name: shape for name, shape, _ in matlab.whosmat(stream)}
        check_unpacked(sum(map(math.prod, shapes.values())), path)
        arrays = matlab.loadmat(stream)
    return {name: _without_cells(np.asarray(arrays[name])) for name in shapes}


def _without_cells(array: Array) -> Array:
    """MATLAB keeps a list of names in cells."""
    if array.dtype == object and all(np.shape(cell) in ((1,), (1, 1)) for cell in array.flat):
        return np.array([cell.item() for cell in array.flat])
    return array


def _read_hdf5_mat(path: Path) -> dict[str, Array]:
    try:
        import h5py
    except ImportError:
        raise ValueError("MATLAB 7.3 files need the h5py extra: pip install h5py") from None
    size = 0

    def read(data: Any) -> Array:
        nonlocal size
        if data.external or data.is_virtual:
            raise ValueError(f"its variable {data.name} is stored in another file")
        size += data.nbytes
        check_unpacked(size, path)
        array: Array = np.asarray(data).T  # HDF5 lists MATLAB's axes backwards.
        if data.attrs.get("MATLAB_class") == b"char":
            return np.array(["".join(map(chr, row)) for row in array])
        return array

    def variable(data: Any) -> Array:
        array = read(data)
        if h5py.check_ref_dtype(data.dtype):
            for index, cell in np.ndenumerate(array):
                array[index] = read(file[cell]) if isinstance(file[cell], h5py.Dataset) else None
        return _without_cells(array)

    with h5py.File(path, "r") as file:
        own = [name for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)]
        return {name: variable(file[name]) for name in own if isinstance(file[name], h5py.Dataset)}


def _read_idx_pair(path: Path) -> dict[str, Array]:
    images = _read_idx(path)
    # EMNIST alone stores its pixels by column.
    arrays = {"images": images.swapaxes(1, 2) if path.name.startswith("emnist-") else images}
    name = re.sub(r"idx\d", "idx1", path.name.replace("images", "labels")).removesuffix(".gz")
    for labels in (path.with_name(name), path.with_name(f"{name}.gz")):
        if "labels" in name and labels.is_file():
            with reading(labels):
                return arrays | {"labels": _read_idx(labels)}
    return arrays


def _read_idx(path: Path) -> Array:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        magic = stream.read(4)
        if len(magic) < 4 or any(magic[:2]) or magic[2] not in _IDX_TYPES:
            raise ValueError("it does not start as an IDX file does")
        dtype = np.dtype(_IDX_TYPES[magic[2]])
        shape = np.frombuffer(stream.read(4 * magic[3]), ">u4").tolist()
        size = math.prod(shape) * dtype.itemsize
        check_unpacked(size, path)
        data = stream.read(size + 1)
    if len(data) != size:
        raise ValueError(f"its length does not fit the shape {tuple(shape)} in its header")
    return np.frombuffer(data, dtype).reshape(shape)
