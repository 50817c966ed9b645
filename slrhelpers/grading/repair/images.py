"""Converting the images in a student's Markdown to cell attachments, which staff's pages show."""

import base64
import mimetypes
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from nbformat import NotebookNode

from slrhelpers.course.files import FileMap, hash_text
from slrhelpers.execution.limits import MB

MAX_LINKED_IMAGES_MB = 10  # for all the files that one notebook links
SVG_TYPE = "image/svg+xml"
LINKED_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", SVG_TYPE)
# The URL of an image in a Markdown link, in a link definition or in an HTML <img>.
IMAGE_URL = re.compile(
    r"""(?:\]\(|\]:|\bsrc=)[ <"']*([^\n"<>]{1,300}?\.(?:png|jpe?g|gif|svg|webp|heic))\b""",
    re.IGNORECASE,
)
NON_FILE_SCHEMES = ("attachment:", "data:", "http://", "https://")
DATA_URI = re.compile(r"data:(image/[\w.+-]{1,20});base64,([A-Za-z0-9+/]++={0,2})", re.IGNORECASE)
ATTACHED_IMG_TAG = re.compile(
    r"""<img\b[^<>]{0,500}?\bsrc\s*=\s*["']?(attachment:pasted-\w+)[^<>]{0,500}>""", re.IGNORECASE
)


def attach_pasted_images(cell: NotebookNode) -> None:
    """Replace each data URI in the Markdown `cell` with an attachment.

    Colab stores a pasted image as a data URI. Left in the source, its base64 would fill the
    stored text of the answer, and push out the words that follow it.
    """
    attachments = dict(cell.get("attachments", {}))

    def attach_image(match: re.Match[str]) -> str:
        mime_type, encoded = match[1].lower(), match[2]
        try:
            content = base64.b64decode(f"{encoded}==")  # browsers accept missing padding
        except ValueError:  # it was truncated, and no browser would show it
            return "damaged-image"
        name = f"pasted-{hash_text(encoded)[:12]}"
        attachments[name] = _build_mime_bundle(mime_type, content)
        return f"attachment:{name}"

    source, replacement_count = DATA_URI.subn(attach_image, cell.source)
    if replacement_count:
        # Jupyter resolves attachments only in Markdown syntax, and only outside an HTML block.
        cell.source = ATTACHED_IMG_TAG.sub(r"\n\n![image](\1)\n\n", source)
        cell.attachments = attachments


def attach_linked_images(cells: Iterable[NotebookNode], files: FileMap) -> Iterator[str]:
    """Attach the images among `files` that the Markdown `cells` link.

    Yield a note for each linked image that cannot be attached.
    """
    # An LMS flattens directories, and a link may be an absolute path on the student's machine.
    path_by_basename = {name.rpartition("/")[2].casefold(): path for name, path in files.items()}
    remaining_bytes = MAX_LINKED_IMAGES_MB * MB
    for cell in cells:
        for url in dict.fromkeys(IMAGE_URL.findall(cell.source)):
            if url.startswith(NON_FILE_SCHEMES):
                continue
            linked_path = unquote(url).removeprefix("./")
            basename = re.split(r"[/\\]", linked_path)[-1]
            path = files.get(linked_path) or path_by_basename.get(basename.casefold())
            mime_type, _ = mimetypes.guess_file_type(basename)
            if path is None:
                yield f"An answer links {basename}, which was not handed in."
            elif mime_type not in LINKED_IMAGE_TYPES or path.stat().st_size > remaining_bytes:
                yield (
                    f"An answer links {basename}. Open it in submitted/: pages show only PNG, "
                    f"JPEG, GIF and SVG, up to {MAX_LINKED_IMAGES_MB} MB in all."
                )
            else:
                content = path.read_bytes()
                remaining_bytes -= len(content)
                bundle = _build_mime_bundle(mime_type, content)
                cell.attachments = {**cell.get("attachments", {}), url: bundle}


def _build_mime_bundle(mime_type: str, content: bytes) -> dict[str, str]:
    """Encode `content` as nbformat does: SVG as text, and other images as base64."""
    if mime_type == SVG_TYPE:
        return {mime_type: content.decode(errors="replace")}
    return {mime_type: base64.b64encode(content).decode()}
