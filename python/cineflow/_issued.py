"""Types that users receive and never construct, so that what they are made of can change."""

import inspect
from typing import ClassVar, Self


class Issued:
    __slots__ = ()
    __signature__ = inspect.Signature()
    _comes_from: ClassVar[str]

    def __init__(self, *unused: object) -> None:
        raise TypeError(f"`{type(self).__name__}` has no constructor; get one from {self._comes_from}")

    @classmethod
    def _blank(cls) -> Self:
        return object.__new__(cls)
