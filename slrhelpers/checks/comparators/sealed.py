"""Compare a number with digests, so that the students' copy holds neither it nor its mistakes.

Released notebooks hold these digests and the encrypted advice, so their format must not change.
"""

import hashlib
import json
from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np

from slrhelpers.checks.comparators.numbers import ROUNDED, get_default_decimals
from slrhelpers.checks.comparison import CORRECT, WRONG, Comparison, Mistake, report_mistakes
from slrhelpers.errors import UserError

Advice = str | tuple[str, str]  # a sentence, or a label for the class report and a sentence


class Seal(NamedTuple):
    decimals: int
    # By the digest of a rounded answer: a JSON list, encrypted with that answer. The list is empty
    # for the correct answer, a label for one that is rounded too far, and else a label and advice.
    entries: dict[str, bytes]


def make_author_mistake(advice: Advice, number: int) -> Mistake:
    """Build the mistake for `advice`, which is item `number` of a check's `mistakes`."""
    label, text = _split_advice(advice, number)
    return Mistake(label, "is not right", text.rstrip(".").replace("{", "{{").replace("}", "}}"))


def make_seal(
    name: str, value: float, decimals: int | None, mistakes: Mapping[float, Advice]
) -> Seal:
    """Seal the expected `value` of the answer `name`, and the advice for each of its `mistakes`."""
    if not all(isinstance(number, Real) and np.isfinite(number) for number in (value, *mistakes)):
        raise UserError("Give check.number a number, and `mistakes={wrong number: 'advice'}`.")
    if decimals is None:
        decimals = get_default_decimals(value)
    correct_steps = _quantize(value, decimals)

    payloads: dict[float, tuple[str, ...]] = {}
    for fewer_decimals in range(decimals):
        if coarse_value := round(value, fewer_decimals):
            payloads |= dict.fromkeys(_quantize(coarse_value, decimals), (ROUNDED.label,))
    for number, (wrong_value, advice) in enumerate(mistakes.items(), 1):
        wrong_steps = _quantize(wrong_value, decimals)
        if wrong_steps & correct_steps:
            raise UserError(
                f"The mistake {wrong_value} rounds to the answer. Ask for more `decimals`."
            )
        payloads |= dict.fromkeys(wrong_steps, _split_advice(advice, number))
    payloads |= dict.fromkeys(correct_steps, ())

    entries = {}
    for step, payload in payloads.items():
        key = _make_key(name, step)
        entries[_hash_key(key)] = _apply_keystream(json.dumps(payload).encode(), key)
    return Seal(decimals, dict(sorted(entries.items())))


def compare_sealed(answer: float, name: str, seal: Seal) -> Comparison:
    key = _make_key(name, np.rint(answer * 10.0**seal.decimals))
    encrypted = seal.entries.get(_hash_key(key))
    if encrypted is None:
        return WRONG
    match json.loads(_apply_keystream(encrypted, key)):
        case [label, text]:
            return report_mistakes(make_author_mistake((label, text), 0))
        case [_]:
            return report_mistakes(ROUNDED, precision=seal.decimals)
    return CORRECT


def _split_advice(advice: Advice, number: int) -> tuple[str, str]:
    return (f"mistake-{number}", advice) if isinstance(advice, str) else advice


def _quantize(value: float, decimals: int) -> set[float]:
    """Return `value` in units of its last decimal. A tie gives both neighbours."""
    return {np.rint(value * 10.0**decimals + offset) for offset in (-1e-6, 1e-6)}


def _make_key(name: str, step: float) -> bytes:
    return f"{name} {step + 0.0:.0f}".encode()  # Adding 0.0 turns -0.0 into 0.0.


def _hash_key(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:16]


def _apply_keystream(text: bytes, key: bytes) -> bytes:
    """Encrypt or decrypt `text` by XOR."""
    keystream = hashlib.shake_256(key).digest(len(text))
    return bytes(byte ^ mask for byte, mask in zip(text, keystream, strict=True))
