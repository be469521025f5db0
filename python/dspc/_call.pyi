from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

class SharedObject:
    def __init__(self, path: bytes) -> None: ...
    def view(self, symbol: str, size: int) -> NDArray[np.uint8]: ...

class Parameter:
    def __init__(
        self,
        name: str,
        label: str,
        code: str,
        dtype: np.dtype[Any] | None,
        shape: Sequence[int | str | None],
        writable: bool,
        alignment: int,
    ) -> None: ...

class Caller:
    def __init__(
        self,
        object: SharedObject,
        symbol: str,
        parameters: Sequence[Parameter],
        result: Parameter,
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
