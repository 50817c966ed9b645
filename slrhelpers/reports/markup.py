"""Renders Markdown, maths and cell outputs as HTML that runs no script and needs no network."""

import base64
import html
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

MimeBundle = Mapping[str, Any]

MAX_TEXT_LENGTH = 20_000  # Characters shown of one cell or output.
MAX_HTML_OUTPUT_LENGTH = 200_000
MAX_FORMULA_LENGTH = 2000
IMAGE_MIME_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
MATH_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover"
)
MATH_ATTRIBUTES = (
    "accent alttext columnalign display displaystyle fence form mathvariant stretchy width"
)
ALLOWED_URL_PREFIXES = {"src": ("data:image/",), "href": ("https://", "http://")}
SAVED_FIGURE_NOTE = Markup('<p class="note">This figure is as it was saved in the notebook.</p>')
ARITHMETIC_ASTERISKS = re.compile(r"(?<=[\w)\]])\*{1,2}(?=[\w(]|[-.]\d)")
ANSI_COLOR_CODE = re.compile(r"\x1b\[[\d;]*m")
MACRO_DEFINITION = re.compile(r"\\(def|newcommand|newenv)")


def _filter_attribute(tag: str, attribute: str, value: str) -> str | None:
    """Drop a URL that could load a remote image or run a script."""
    allowed_prefixes = ALLOWED_URL_PREFIXES.get(attribute)
    if allowed_prefixes is None or value.startswith(allowed_prefixes):
        return value
    return None


_sanitizer = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATH_TAGS.split()),
    attributes={"a": {"href"}, "img": {"src", "alt"}}
    | {tag: {"colspan", "rowspan"} for tag in ("td", "th")}
    | {tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()},
    url_schemes={"data", "http", "https"},
    attribute_filter=_filter_attribute,
)


def render_mathml(latex: str, options: Mapping[str, Any]) -> str:
    """Convert `latex` to MathML, or to escaped code if it cannot be converted safely."""
    fallback = f"<code>{html.escape(latex)}</code>"
    # A macro can expand recursively without end.
    if len(latex) > MAX_FORMULA_LENGTH or MACRO_DEFINITION.search(latex):
        return fallback
    try:
        mathml = convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # The converter's exception classes have no common base.
        return fallback
    return mathml.replace("<math ", f'<math alttext="{html.escape(latex)}" ', 1)


def create_markdown_parser(allow_html: bool, **dollarmath_options: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": allow_html}).enable(["table", "strikethrough"])
    return parser.use(
        dollarmath_plugin,
        renderer=render_mathml,
        allow_labels=False,
        double_inline=True,
        **dollarmath_options,
    )


def _parse_arithmetic_asterisks(state: StateInline, silent: bool) -> bool:
    """Parse the asterisks in 2*3*4 and x**2 as text, before the emphasis rule sees them."""
    match = ARITHMETIC_ASTERISKS.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _render_image_token(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    """Render an image that is in the notebook, or else say where it is."""
    token = tokens[index]
    url = str(token.attrs["src"])
    alt_text = token.content or "Pasted image"
    if url.startswith("data:image/"):
        return str(render_image(url, alt_text))
    name = unquote(url.removeprefix("attachment:"))
    if name not in env["attachments"]:
        return html.escape(f"[Image that is not in the notebook: {name}]")
    bundle = env["unrendered_attachments"].pop(name, {})
    return str(render_image(get_image_url(bundle), alt_text))


_instructor_parser = create_markdown_parser(allow_html=True)
# With these options the dollar signs in "$5 to $6" are currency, not maths delimiters.
_student_parser = create_markdown_parser(allow_html=False, allow_digits=False, allow_space=False)
_student_parser.inline.ruler.before("emphasis", "arithmetic", _parse_arithmetic_asterisks)
_student_parser.add_render_rule("image", _render_image_token)


@lru_cache(maxsize=1024)
def render_instructor_markdown(source: str) -> Markup:
    return Markup(_sanitizer.clean(_instructor_parser.render(source)))


@lru_cache(maxsize=1024)
def render_inline_markdown(source: str) -> Markup:
    """Render a heading or a rubric line, without an enclosing paragraph."""
    return Markup(_sanitizer.clean(_instructor_parser.renderInline(source)))


def render_student_markdown(
    source: str, attachments: Mapping[str, MimeBundle] | None = None
) -> Markup:
    """Render untrusted Markdown, in which any HTML stays text.

    Each of `attachments` is shown once: where `source` first refers to it, or else at the end.
    """
    unrendered_attachments = dict(attachments or {})
    env = {"attachments": attachments or {}, "unrendered_attachments": unrendered_attachments}
    rendered = _student_parser.render(_truncate(source), env)
    for bundle in unrendered_attachments.values():
        rendered += str(render_image(get_image_url(bundle), "Pasted image"))
    return Markup(_sanitizer.clean(rendered))


def render_preformatted(text: str, css_class: str) -> Markup:
    visible_text = _truncate(ANSI_COLOR_CODE.sub("", text)).rstrip()
    if not visible_text:
        return Markup()
    return Markup('<pre class="{}">{}</pre>').format(css_class, visible_text)


def render_cell(cell: Mapping[str, Any]) -> Markup:
    """Render a student's cell, with its attachments or its outputs."""
    source = "".join(cell["source"])
    if cell["cell_type"] != "code":
        return render_student_markdown(source, cell.get("attachments"))
    outputs = Markup().join(map(render_output, cell["outputs"]))
    return render_preformatted(source, "code") + outputs


def render_output(output: Mapping[str, Any]) -> Markup:
    if output["output_type"] == "stream":
        return render_preformatted("".join(output["text"]), "output")
    if output["output_type"] == "error":
        message = f"{output['ename']}: {output['evalue']}".removesuffix(": ")
        return render_preformatted(message, "error")
    bundle = output["data"]
    if image := render_image(get_image_url(bundle), "Figure"):
        return image + SAVED_FIGURE_NOTE if is_saved_output(output) else image
    html_output = "".join(bundle.get("text/html", ""))
    if 0 < len(html_output) <= MAX_HTML_OUTPUT_LENGTH:
        return Markup('<div class="output">{}</div>').format(Markup(_sanitizer.clean(html_output)))
    if markdown := bundle.get("text/markdown") or bundle.get("text/latex"):
        return render_student_markdown("".join(markdown))
    return render_preformatted("".join(bundle.get("text/plain", "")), "output")


def is_saved_output(output: Mapping[str, Any]) -> bool:
    """Return whether `output` was copied from the submission instead of produced by the grader."""
    return bool(output.get("metadata", {}).get("slr_saved"))


def get_image_url(bundle: MimeBundle) -> str:
    """Return the image in `bundle` as a data URL, or "" if it has none."""
    for mime_type in IMAGE_MIME_TYPES:
        stored = bundle.get(mime_type)
        if not isinstance(stored, str | list):
            continue
        content = "".join(map(str, stored)) if isinstance(stored, list) else stored
        if mime_type == "image/svg+xml":  # An SVG's scripts do not run inside <img>.
            content = base64.b64encode(content.encode(errors="replace")).decode()
        return f"data:{mime_type};base64,{content}"
    return ""


def render_image(url: str, alt_text: str) -> Markup:
    return Markup('<img alt="{}" src="{}">').format(alt_text, url) if url else Markup()


def _truncate(text: str) -> str:
    """Replace lone surrogates, and cut `text` at MAX_TEXT_LENGTH."""
    text = text.encode(errors="replace").decode()
    return text if len(text) <= MAX_TEXT_LENGTH else f"{text[:MAX_TEXT_LENGTH]}\n[…]"
