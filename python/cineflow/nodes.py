"""The built-in nodes of `docs/nodes.md`: `non-local-means:h=0.2` is `NonLocalMeans(h=0.2)`."""

from cineflow import _built_in, _core

_CLASSES = {node.__name__: node for node in map(_built_in.class_of, _core.nodes())}
globals().update(_CLASSES)
__all__ = list(_CLASSES)
