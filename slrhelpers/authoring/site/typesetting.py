"""Corrections that make converted MathML look as TeX would set it: accents and spacing."""

from bs4 import Tag

# The font's glyph for each of the converter's accents, keyed also by whether the accent is narrow.
ACCENTS = {
    ("^", True): "\N{MODIFIER LETTER CIRCUMFLEX ACCENT}",
    ("^", False): "\N{COMBINING CIRCUMFLEX ACCENT}",
    ("\N{MACRON}", False): "\N{OVERLINE}",
    ("\N{HORIZONTAL BAR}", False): "\N{OVERLINE}",
}
MAX_INLINE_SYMBOLS = 25  # A formula can't wrap, so on a phone a longer one must scroll.
OPERATORS = {"~": "\N{TILDE OPERATOR}", "±": "±"}  # the converter takes these for letters


def refine_mathml(formula: Tag) -> None:
    """Modify the <math> element `formula` in place."""
    for accented in formula.select("mover"):
        accent, is_narrow = accented.select(":scope > *")[-1], accented.has_attr("accent")
        if glyph := ACCENTS.get((accent.get_text(), is_narrow)):
            accent.string, accent["stretchy"] = glyph, str(not is_narrow).lower()
            accented["accent"] = "true"
    if formula["display"] == "inline" and len(formula.get_text()) > MAX_INLINE_SYMBOLS:
        formula["class"], formula["tabindex"] = "long", "0"
    for letter in formula.select("mi"):
        if operator := OPERATORS.get(letter.get_text()):
            letter.name, letter.string = "mo", operator
    for sign in formula.select("mo"):
        previous = sign.find_previous_sibling()
        follows_operator = previous and previous.name == "mo" and previous.get_text() not in ")]}|!"
        is_unary = sign.string in ("\N{MINUS SIGN}", "+") and follows_operator
        is_in_number = sign.string == "," and not previous  # written 1{,}000
        if is_unary or is_in_number or sign.string == "/":
            sign["lspace"] = sign["rspace"] = "0"
    for function in formula.select("mi:has(+ :is(mi, mn, msub, mover, mtext))"):
        if len(function.get_text()) > 1:  # such as log
            function["style"] = "margin-right: .17em"
