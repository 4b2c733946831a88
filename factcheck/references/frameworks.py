"""LangChain's and LlamaIndex's documents, known by their shape so that neither is imported."""

from collections.abc import Mapping
from typing import Any, Protocol

from .passages import Passage

_NAME_KEYS = ("source", "file_path", "file_name", "url")


class FrameworkDocument(Protocol):
    """It has `page_content` or `get_content()` too."""

    @property
    def metadata(self) -> Mapping[str, Any]: ...


def as_passage(item: Any, place: str) -> Any:
    """Turn a document or a node into a passage, named for its file and page. Leave all else."""
    if not isinstance(metadata := getattr(item, "metadata", None), Mapping):
        return item
    text = (
        item.get_content() if hasattr(item, "get_content") else getattr(item, "page_content", None)
    )
    if not isinstance(text, str):
        return item
    names = (*map(metadata.get, _NAME_KEYS), getattr(item, "id", None), getattr(item, "id_", None))
    source = str(next(filter(None, names), place))
    # A loader's `page` may count from 0 or from 1. Its label is what the page shows.
    page = metadata.get("page_label") or metadata.get("page_number")
    return Passage(text, f"{source} page {page}" if page else source)
