"""The templates, with a module for each lesson. docs/quizzes.md says how to add one."""

from slrhelpers.quizzes.bank import (
    assumptions,
    categories,
    inference,
    interpretation,
    least_squares,
    line,
    logarithms,
    models,
    r_squared,
    resampling,
)
from slrhelpers.quizzes.template import Template

_MODULES_IN_LESSON_ORDER = (
    models,
    line,
    least_squares,
    interpretation,
    r_squared,
    assumptions,
    categories,
    inference,
    resampling,
    logarithms,
)
TEMPLATES = {
    template.name: template
    for module in _MODULES_IN_LESSON_ORDER
    for template in vars(module).values()
    if isinstance(template, Template)
}
