"""Importing an instructor's table for `slr quiz --data`, as `slr new` imports one for a lab."""

from pathlib import Path

from slrhelpers.authoring.new import load_lab_model
from slrhelpers.errors import UserError
from slrhelpers.quizzes.context import ModelForm
from slrhelpers.quizzes.directory import ImportedData

_FORMS_BY_LOGS = {
    (None, None): ModelForm.LINE,
    ("log", None): ModelForm.LOG_X,
    (None, "log"): ModelForm.LOG_Y,
    ("log", "log"): ModelForm.LOG_BOTH,
}


def import_quiz_data(path: Path, formula: str) -> ImportedData:
    model = load_lab_model(path, formula)
    x, y = model.x, model.y
    form = ModelForm.GROUPS if model.data.levels else _FORMS_BY_LOGS.get((x.log, y.log))
    if form is None:
        raise UserError(f"The questions use the natural logarithm, so write log() in '{formula}'.")
    default_settings = {
        "form": form.value,
        "x_name": x.title.replace("_", " "),
        "y_name": y.title.replace("_", " "),
        "x_units": x.units,
        "y_units": y.units,
    }
    table = model.data.used_rows[[x.column, y.column]]
    return ImportedData(
        table.to_csv(index=False, lineterminator="\n"), default_settings, model.import_messages
    )
