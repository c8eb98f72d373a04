"""Downloads public data sets once, and checks them against their SHA-256."""

import os
from typing import Any, NamedTuple

from .._input.arrays import Array
from .._io.files import FilePath
from ._load import load


class _Remote(NamedTuple):
    url: str
    sha256: str


_REMOTES = {
    "orl": _Remote(
        "https://www.cl.cam.ac.uk/Research/DTG/attarchive/pub/data/att_faces.zip",
        "509d763bd2276aa054d260d7f1000e8be212738134f2f83d8ff13bc2adf1c8ec",
    ),
    "coil100": _Remote(
        "https://cave.cs.columbia.edu/old/databases/SLAM_coil-20_coil-100/coil-100/coil-100.zip",
        "fcb4b8b01c0778f416d8d7a09f45082c4f7075cc74743dcddd5c44307bd4afe7",
    ),
    "georgia_tech": _Remote(
        "https://www.anefian.com/research/gt_db.zip",
        "2c4e379ef7c3cc5580eb409673a1e6eb75c5e5a7efd9bf3beb1de8059e835cbf",
    ),
}


def fetch_orl(*, data_home: FilePath | None = None, **options: Any) -> tuple[Array, Array]:
    """The ORL faces, by AT&T Laboratories Cambridge: 40 people, with 10 grey images of each.

    The download is kept in `data_home`, else in $SUBSPACENET_DATA, else in the user's cache.
    Other options go to `load`.
    """
    return load(_download(_REMOTES["orl"], data_home), **options)


def fetch_coil100(*, data_home: FilePath | None = None, **options: Any) -> tuple[Array, Array]:
    """COIL-100, by Nene, Nayar and Murase: 100 objects in 72 views. Options as for `fetch_orl`."""
    return load(_download(_REMOTES["coil100"], data_home), **options)


def fetch_georgia_tech(*, data_home: FilePath | None = None, **options: Any) -> tuple[Array, Array]:
    """The Georgia Tech faces: 50 people, with 15 photos of each. Options as for `fetch_orl`."""
    return load(_download(_REMOTES["georgia_tech"], data_home), **options)


def _download(remote: _Remote, data_home: FilePath | None) -> str:
    import pooch

    folder = data_home or os.environ.get("SUBSPACENET_DATA") or pooch.os_cache("subspacenet")
    name = remote.url.rpartition("/")[2]
    try:
        return str(pooch.retrieve(remote.url, f"sha256:{remote.sha256}", name, folder))
    except OSError as error:
        raise OSError(
            f"Cannot download {remote.url}: {error}. If you have {name}, put it in {folder}."
        ) from error
