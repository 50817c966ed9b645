import json

import pytest

from slrhelpers.errors import UserError
from slrhelpers.gradebook.submission_metadata import (
    SubmissionMetadata,
    read_submission_metadata,
    write_submission_metadata,
)

FORMAT_2_METADATA = {
    "account": {
        "lms": "Canvas",
        "key": "11",
        "name": "zoë",
        "reply_prefix": "zoë_LATE_11_501_",
        "reply_name": "sums.ipynb",
    },
    "source": "Canvas",
    "digest": "abc",
    "has_notebook": True,
    "order": "00000000000000000501",
    "modified": "2030-09-20T12:00:00",
    "late": True,
}


def test_stored_keys_survive_round_trip(tmp_path):
    (tmp_path / "lms.json").write_text(json.dumps(FORMAT_2_METADATA))
    metadata = read_submission_metadata(tmp_path)
    assert metadata.account.feedback_prefix == "zoë_LATE_11_501_"
    write_submission_metadata(tmp_path, metadata)
    assert json.loads((tmp_path / "lms.json").read_bytes()) == FORMAT_2_METADATA


@pytest.mark.parametrize("text", ["", "[]", '{"account": 1}', '{"account": null}'])
def test_corrupt_file_is_rejected(tmp_path, text):
    (tmp_path / "lms.json").write_text(text)
    with pytest.raises(UserError, match="is damaged"):
        read_submission_metadata(tmp_path)


@pytest.mark.parametrize(
    ("source", "sort_key", "expected_flag"),
    [
        ("Canvas", "0501", False),
        ("Blackboard", "2030-09-20T12:00:00", None),
        ("folder", None, None),
    ],
)
def test_late_flag_is_none_unless_source_reports_lateness(source, sort_key, expected_flag):
    assert SubmissionMetadata(None, source, "", True, sort_key).late_flag is expected_flag
