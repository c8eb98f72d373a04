from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, ClassVar, TypeAlias

from numpy.typing import ArrayLike, NDArray

_Array: TypeAlias = NDArray[Any]

class Run:
    def __init__(
        self, threads: int = 0, progress: Callable[[float], None] | None = None
    ) -> None: ...

def default_threads() -> int: ...
def instruction_sets() -> list[str]: ...
def instruction_set() -> str: ...
def use_instruction_set(name: str) -> None: ...
def measure_multiply_add_peak(run: Run) -> float: ...

class Learner:
    __members__: ClassVar[dict[str, Learner]]

class StageSpec:
    def __init__(
        self,
        learner: Learner,
        patch: tuple[int, int],
        filters: int,
        nonzeros: Sequence[int],
        l1_penalties: Sequence[float],
        ridge: float,
        etas: tuple[float, float],
        cca_ridge: float,
        seed: int,
        given: _Array,
    ) -> None: ...

class Normalization:
    __members__: ClassVar[dict[str, Normalization]]

class Encoder:
    def __init__(
        self,
        block: tuple[int, int],
        overlap: float,
        normalization: Normalization,
        pyramid: Sequence[int],
    ) -> None: ...
    @property
    def arguments(self) -> tuple[Any, ...]: ...

class Network:
    def __init__(
        self, input: Sequence[int], filters: Sequence[_Array], encoder: Encoder, views: int
    ) -> None: ...
    @property
    def filters(self) -> list[_Array]: ...
    @property
    def input(self) -> tuple[int, int, int]: ...
    @property
    def encoder(self) -> Encoder: ...
    @property
    def views(self) -> int: ...
    def responses(self, images: _Array, stage: int, run: Run) -> _Array: ...
    def codes(self, images: _Array, run: Run) -> _Array: ...
    def feature_count(self) -> int: ...
    def transform(self, images: _Array, run: Run) -> tuple[_Array, _Array, _Array, int]: ...

class NetworkSpec:
    def __init__(self, stages: Sequence[StageSpec], encoder: Encoder, views: int) -> None: ...

class PatchQuery: ...

def fit_network(
    images: _Array, labels: _Array, classes: int, spec: NetworkSpec, run: Run
) -> Network: ...
def patch_sums(
    images: _Array, labels: _Array, classes: int, query: PatchQuery, run: Run
) -> _Array: ...
def fit_network_from(
    answer: Callable[[PatchQuery], _Array], input: Sequence[int], spec: NetworkSpec, run: Run
) -> Network: ...
def check_codes_vary(network: Network, images: _Array, run: Run) -> None: ...

class Pairing:
    product: ClassVar[Pairing]
    cosine: ClassVar[Pairing]
    chi_square: ClassVar[Pairing]

_Csr: TypeAlias = tuple[_Array, _Array, _Array, int]

def pairwise(a: _Csr, b: _Csr, kind: Pairing, run: Run) -> _Array: ...
def project_on_sums(x: _Csr, samples: _Csr, weights: _Array, run: Run) -> _Array: ...

class SvmRoute:
    __members__: ClassVar[dict[str, SvmRoute]]

class SvmSpec:
    def __init__(
        self,
        cost: float,
        class_weights: Sequence[float],
        sample_weights: Sequence[float],
        tolerance: float,
        most_passes: int,
        route: SvmRoute,
    ) -> None: ...

class Aspect:
    __members__: ClassVar[dict[str, Aspect]]
    @property
    def name(self) -> str: ...

def resize(images: _Array, shape: Sequence[int], aspect: Aspect) -> _Array: ...

class Labels:
    def __init__(self, names: Sequence[str], indices: _Array) -> None: ...

class Classifier:
    aspect: Aspect
    @property
    def input(self) -> tuple[int, int, int]: ...
    @property
    def labels(self) -> list[str]: ...
    @property
    def networks(self) -> list[Network]: ...
    @property
    def heads(self) -> list[tuple[_Array, _Array]]: ...
    def scores(self, images: _Array, run: Run) -> _Array: ...
    def predict(self, images: _Array, run: Run) -> tuple[_Array, _Array, _Array]: ...
    def network_input(self, member: int, images: _Array, run: Run) -> _Array: ...
    @property
    def calibrated(self) -> bool: ...
    @property
    def mirrored(self) -> list[bool]: ...
    @property
    def novelty_threshold(self) -> float: ...

def tune_classifier(
    images: _Array, labels: Labels, weights: _Array, run: Run
) -> tuple[Classifier, list[dict[str, Any]]]: ...
def fit_classifier(
    network: Network, images: _Array, labels: Labels, spec: SvmSpec, run: Run
) -> tuple[Classifier, int, bool]: ...

class Deflation:
    __members__: ClassVar[dict[str, Deflation]]

class Neighbours:
    def __init__(
        self,
        grid: Sequence[int],
        channel_axis: int,
        graph_offsets: ArrayLike,
        graph_columns: ArrayLike,
        graph_weights: ArrayLike,
        mask: ArrayLike,
    ) -> None: ...

class DecompositionSpec:
    def __init__(
        self,
        components: int,
        power: float,
        deflation: Deflation,
        tolerance: float,
        most_iterations: int,
        neighbours: Neighbours,
    ) -> None: ...

class Decomposition:
    def __init__(self, mean: _Array, components: _Array, mask: _Array) -> None: ...
    @property
    def mean(self) -> _Array: ...
    @property
    def mask(self) -> _Array: ...
    @property
    def components(self) -> _Array: ...
    def transform(self, images: _Array, run: Run) -> _Array: ...
    def reconstruct(self, scores: _Array, run: Run) -> _Array: ...

def fit_decomposition(
    images: _Array, etas: tuple[float, float], spec: DecompositionSpec, run: Run
) -> tuple[Decomposition, _Array, float, _Array]: ...
def sweep_etas(
    images: _Array,
    probes: _Array,
    etas: Sequence[tuple[float, float]],
    spec: DecompositionSpec,
    run: Run,
) -> tuple[_Array, _Array]: ...

_Model: TypeAlias = Network | Classifier | Decomposition

def save_model(path: str | PathLike[str], model: _Model, notes: str) -> None: ...
def load_model(path: str | PathLike[str]) -> tuple[_Model, str]: ...
