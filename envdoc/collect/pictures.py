"""Finds the local pictures and files that an env's docs point to, so that its page can keep them.

A picture is filed beside the catalog, as a preview is. A link to a file becomes that file's address on the web.
"""

import hashlib
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit
from xml.etree import ElementTree

from envdoc import paths
from envdoc.model.base import Text
from envdoc.model.envs import Env
from envdoc.plumbing import files
from envdoc.render.folders import PICTURE_FILE

MAX_BYTES = 8 * files.MB
_MAY_POINT = re.compile(r"\]\(|\]:|<a |<img|\{figure\}|\{image\}|figure::|image::", re.IGNORECASE)
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"
_SVG_TAGS = {
    "svg", "g", "defs", "symbol", "use", "title", "desc", "path", "rect", "circle", "ellipse", "line", "polyline",
    "polygon", "text", "tspan", "textPath", "marker", "pattern", "mask", "clipPath", "linearGradient",
    "radialGradient", "stop", "style", "image", "a",
}  # fmt: skip


def attached(env: Env, root: Path, pictures: dict[str, bytes]) -> Env:
    """The env with the targets of its texts resolved. Their pictures are added to `pictures`."""
    return _with_targets(env, lambda text: dict(_resolved(text, env, root, pictures)))


def restored(env: Env, folder: Path, pictures: dict[str, bytes]) -> Env:
    """The env of a catalog that was saved in `folder`. Those of its pictures that lie there are added to `pictures`."""

    def found(text: Text) -> Iterator[tuple[str, str]]:
        for address, target in text.targets.items():
            if not PICTURE_FILE.fullmatch(target):
                yield address, target
            elif (file := _inside(folder / target, folder)) and (name := _filed(file, pictures)):
                yield address, name

    return _with_targets(env, lambda text: dict(found(text)))


def _with_targets(env: Env, targets_of: Callable[[Text], dict[str, str]]) -> Env:
    def changed(text: Text) -> Text:
        return text.model_copy(update={"targets": targets_of(text)})

    notes = [note.model_copy(update={"text": changed(note.text)}) for note in env.notes]
    docstring, documents = env.docstring and changed(env.docstring), list(map(changed, env.documents))
    return env.model_copy(update={"docstring": docstring, "notes": notes, "documents": documents})


def _resolved(text: Text, env: Env, root: Path, pictures: dict[str, bytes]) -> Iterator[tuple[str, str]]:
    if not text.location or not _MAY_POINT.search(text.markdown):
        return
    from envdoc.render import author_text  # late: most texts point nowhere

    source = paths.find(text.location, root)
    parts = Path(text.location.path).parts
    if not source.is_absolute() or len(source.parents) < len(parts):
        return
    top = source.parents[len(parts) - 1]  # the project, or the folder that holds the package
    allowed = root if text.location.base == "project" else top / parts[0]
    repository = _repository(env) if env.source and env.source.base == text.location.base else None
    for tag, address in author_text.addresses(text.markdown):
        path, _, fragment = address.partition("#")
        if not path or re.match(r"[\w+.-]+:|//", path):
            continue
        relative = unquote(path.partition("?")[0]).lstrip("/")
        file = _inside(source.parent / relative, allowed) or _inside(top / relative, allowed)
        if file and tag == "img" and (name := _filed(file, pictures)):
            yield address, name
        elif file and tag == "a" and repository and file.is_relative_to(top.resolve()):
            in_repository = quote(file.relative_to(top.resolve()).as_posix())
            yield address, f"{repository}{in_repository}#{fragment}".removesuffix("#")


def _repository(env: Env) -> str | None:
    """The web address of the folder that the path of the env's source starts from."""
    address = urlsplit(env.source_url or "")._replace(fragment="").geturl()
    return address.removesuffix(env.source.path) if env.source and address.endswith(env.source.path) else None


def _inside(path: Path, folder: Path) -> Path | None:
    """The file, if it exists within the folder once `..` and symbolic links are followed."""
    try:
        file = path.resolve()
        return file if file.is_relative_to(folder.resolve()) and file.is_file() else None
    except (OSError, ValueError, RuntimeError):  # a name that no file can have, or a loop of links
        return None


def _filed(file: Path, pictures: dict[str, bytes]) -> str | None:
    """Adds a picture to `pictures`, named by its content. A file that is too large or is no picture is left out."""
    from PIL import Image  # late: it is slow to import

    try:
        if file.stat().st_size > MAX_BYTES:
            return None
        content = file.read_bytes()
        if file.suffix.lower() == ".svg":
            kind, content = "svg", _drawing_only(content)
        else:
            kind = str(Image.open(io.BytesIO(content), formats=_FORMATS).format).lower()
    except (OSError, ValueError, SyntaxError, RecursionError, Image.DecompressionBombError):
        return None
    name = f"previews/{hashlib.sha256(content).hexdigest()[:16]}.{kind}"
    if not PICTURE_FILE.fullmatch(name):
        return None
    pictures[name] = content
    return name


def _drawing_only(svg: bytes) -> bytes:
    """An SVG with only the elements that draw. Opened in a tab of its own, the original could run script."""
    root = ElementTree.fromstring(svg)
    if root.tag not in (f"{_SVG}svg", "svg"):
        raise ValueError("not an SVG")
    for element in root.iter():  # it reads an element's children only after they have been filtered here
        element.tag = "g" if element.tag.removeprefix(_SVG) == "a" else element.tag.removeprefix(_SVG)
        element[:] = [child for child in element if child.tag.removeprefix(_SVG) in _SVG_TAGS]
        given = {name.removeprefix(_XLINK): value for name, value in element.attrib.items()}
        element.attrib = {name: value for name, value in given.items() if _is_harmless(name, value)}
    root.set("xmlns", _SVG.strip("{}"))
    return bytes(ElementTree.tostring(root, encoding="utf-8"))


def _is_harmless(attribute: str, value: str) -> bool:
    """Whether an SVG's attribute neither handles an event nor points out of the file."""
    if attribute == "href":
        return value.startswith(("#", "data:image/png", "data:image/jpeg"))
    return not attribute.lower().startswith(("on", "{"))
