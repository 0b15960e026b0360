"""Where a model's files are: in a folder, in the hub's cache, or still to be downloaded."""

import io
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kernelviz.errors import KernelvizError
from kernelviz.extras import install_advice
from kernelviz.progress import checkpoint

Model = str | os.PathLike[str]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
GRAPHS = ("onnx/model.onnx", "model.onnx")
SETTINGS = ("config.json", "tokenizer_config.json")
WHAT_SUITS = (
    f"Choose a BERT-like encoder that has {TOKENIZER} and {' or '.join(GRAPHS)}, "
    f"such as {DEFAULT_MODEL}."
)

_DEFAULT_SIZES = {SETTINGS[0]: 650, SETTINGS[1]: 366, TOKENIZER: 711_661, GRAPHS[0]: 90_387_606}
_EXTRA = ("onnx", "onnxruntime", "tokenizers", "huggingface_hub")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_downloading = threading.Lock()


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    graph: Path


class NotDownloaded(KernelvizError):
    pass


def require_extra() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise KernelvizError(
            f"A real transformer needs the “models” extra. {install_advice('models')}"
        )


def is_ready(model: Model = DEFAULT_MODEL) -> bool:
    """Whether there is nothing to download. A folder's content is checked when it is loaded."""
    if _folder(model):
        return True
    return _is_hub_name(model) and bool(find_spec("huggingface_hub") and _cached(str(model)))


def files_of(model: Model) -> ModelFiles:
    require_extra()
    if folder := _folder(model):
        return _files_in(folder)
    if files := _cached(_hub_name(model)):
        return files
    raise NotDownloaded(
        f"The model “{model}” has not been downloaded. Download it, or choose a model's folder."
    )


def download_size(model: Model = DEFAULT_MODEL) -> int:
    """The bytes in the model's files on the hub; none for a folder."""
    return 0 if _folder(model) else sum(_sizes(_hub_name(model)).values())


def download(model: Model = DEFAULT_MODEL) -> None:
    """Fetch what is missing. A file joins the cache only when whole, and the graph comes last."""
    require_extra()
    if is_ready(model):
        return
    from huggingface_hub import hf_hub_download

    name = _hub_name(model)
    activity = f"Downloading {name}"
    checkpoint(activity, 0.0)
    sizes = _sizes(name)
    done, total = 0, max(sum(sizes.values()), 1)
    with _in_small_steps(), _explained(name):
        for file, size in sizes.items():
            hf_hub_download(name, file, tqdm_class=_reporter(activity, done, total))
            done += size
    checkpoint(activity, 1.0)


def _folder(model: Model) -> Path | None:
    if not isinstance(model, str | os.PathLike) or not str(model).strip():
        raise KernelvizError(f"The model must be a name on the hub or a folder. {WHAT_SUITS}")
    path = os.path.expanduser(model)
    return Path(path).resolve() if os.path.isdir(path) else None


def _is_hub_name(model: Model) -> bool:
    return (
        isinstance(model, str)
        and len(model) <= 96
        and bool(_HUB_NAME.fullmatch(model))
        and not re.search(r"--|\.\.|[.-](/|$)|\.git$", model)
    )


def _hub_name(model: Model) -> str:
    if not _is_hub_name(model):
        raise KernelvizError(f"“{model}” is neither a folder nor a name on the hub. {WHAT_SUITS}")
    return str(model)


def _files_in(folder: Path) -> ModelFiles:
    graphs = [folder / name for name in GRAPHS if os.path.isfile(folder / name)]
    if not graphs or not os.path.isfile(folder / TOKENIZER):
        lacking = TOKENIZER if graphs else "ONNX file"
        raise KernelvizError(f"The folder “{folder.name}” has no {lacking}. {WHAT_SUITS}")
    return ModelFiles(folder / TOKENIZER, graphs[0])


def _cached(name: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, TOKENIZER)
    for graph in (try_to_load_from_cache(name, file) for file in GRAPHS):
        if isinstance(tokenizer, str) and isinstance(graph, str):
            return ModelFiles(Path(tokenizer), Path(graph))
    return None


def _sizes(name: str) -> dict[str, int]:
    """The files to fetch, in order, and their sizes."""
    if name == DEFAULT_MODEL:
        return _DEFAULT_SIZES
    require_extra()
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    sizes = {}
    with _explained(name):
        for file in (*SETTINGS, TOKENIZER, *GRAPHS):
            checkpoint(f"Looking up {name}")
            try:
                sizes[file] = get_hf_file_metadata(hf_hub_url(name, file)).size or 0
            except HfHubHTTPError as error:
                # A mirror may not say which is absent, the model or the file. One found file tells.
                is_absent = sizes and error.response.status_code in (403, 404)
                if is_absent or isinstance(error, EntryNotFoundError):
                    continue
                raise
            if file in GRAPHS:
                break
    if TOKENIZER not in sizes or sizes.keys().isdisjoint(GRAPHS):
        lacking = "ONNX file" if TOKENIZER in sizes else TOKENIZER
        raise KernelvizError(f"The model “{name}” has no {lacking}. {WHAT_SUITS}")
    return sizes


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client lets its HTTP library's own errors through.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            advice = f"the hub has no public model of that name. {WHAT_SUITS}"
        elif isinstance(error, OSError) and error.strerror and not _is_connection(error):
            advice = f"{error.strerror}. Set HF_HOME to a folder with room that you can write to."
        else:
            advice = (
                "the hub could not be reached. Check the network and try again, "
                "or choose a folder that holds the model."
            )
        raise KernelvizError(f"Cannot download “{name}”: {advice}") from error


def _is_connection(error: OSError) -> bool:
    return isinstance(error, ConnectionError | TimeoutError)


@contextmanager
def _in_small_steps() -> Iterator[None]:
    """Xet reports from its own threads, and plain HTTP every 10 MB: neither lets Cancel work."""
    from huggingface_hub import constants

    while not _downloading.acquire(timeout=0.1):
        checkpoint("Waiting for another download")
    before = constants.HF_HUB_DISABLE_XET, constants.DOWNLOAD_CHUNK_SIZE
    try:
        constants.HF_HUB_DISABLE_XET, constants.DOWNLOAD_CHUNK_SIZE = True, 2**18
        yield
    finally:
        constants.HF_HUB_DISABLE_XET, constants.DOWNLOAD_CHUNK_SIZE = before
        _downloading.release()


def _reporter(activity: str, done: int, total: int) -> type:
    """A progress bar for one file that draws nothing, and calls `checkpoint` instead."""
    from tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(file=io.StringIO(), disable=True, initial=options.get("initial", 0))

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            checkpoint(activity, min((done + self.n) / total, 1.0))

    return Reporter
