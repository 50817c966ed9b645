import stat
import zipfile

import pytest
from support.courses import make_plain_lab
from support.lms import make_zip_bytes, read_collected_files
from support.marking import make_zip

from slrhelpers.errors import UserError
from slrhelpers.lms import unpacking
from slrhelpers.lms.collect import collect_download


def test_path_traversal_and_links_are_skipped(course_fixture, tmp_path):
    course_fixture.write_source(make_plain_lab())
    student_zip = make_zip_bytes({"sums.ipynb": "work", "../../b-2/sums/sums.ipynb": "injected"})
    unsafe_names = ["a_1_2_x/../../../out.txt", "/a_1_2_absolute.txt", "a_1_2_x\\..\\..\\out.txt"]
    files = {"a_1_3_all.zip": student_zip} | dict.fromkeys(unsafe_names, "outside")
    path = make_zip(tmp_path / "all.zip", files)
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("a_1_4_link.txt")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(link, "../../../source")

    report = collect_download(course_fixture.course, course_fixture.lab, path)

    assert read_collected_files(course_fixture) == {"a-1/sums.ipynb": b"work"}
    assert len(report.skipped_files) == 5
    assert not list(course_fixture.root.parent.rglob("out.txt"))


def test_student_zip_is_expanded_but_data_zip_is_not(course_fixture, collect_files):
    data_zip = make_zip_bytes({"d.csv": "1"})
    inner_zip = make_zip_bytes({"lab/sums.ipynb": "work", "lab/data.zip": data_zip})
    collect_files({"a_1_1_x.zip": make_zip_bytes({"inner.zip": inner_zip})})
    expected_files = {"a-1/sums.ipynb": b"work", "a-1/data.zip": data_zip}
    assert read_collected_files(course_fixture) == expected_files


def test_corrupt_or_deeply_nested_zip_stays_packed(course_fixture, collect_files):
    nested_zip = make_zip_bytes({"x.ipynb": "work"})
    for filename in ("2.zip", "1.zip"):
        nested_zip = make_zip_bytes({filename: nested_zip})
    report = collect_files({"b_2_2_x.zip": "truncated", "c_3_3_x.zip": nested_zip})
    assert read_collected_files(course_fixture).keys() == {"b-2/x.zip", "c-3/2.zip"}
    assert [reason for _, reason in report.skipped_files] == [
        "left packed, since it is damaged or has a password",
        "left packed, since it lies within 2 other zips",
    ]


@pytest.mark.parametrize("is_zipped", [False, True])
def test_attempt_quota_skips_only_excess_files(
    course_fixture, collect_files, monkeypatch, is_zipped
):
    monkeypatch.setattr(unpacking, "MAX_ATTEMPT_BYTES", 1000)
    monkeypatch.setattr(unpacking, "MAX_ATTEMPT_FILES", 5)
    monkeypatch.setattr(unpacking, "MAX_DOWNLOAD_BYTES", 3000)
    sizes = {"big.csv": 5000, "m.csv": 500, "s.csv": 100, "x.ipynb": 600}
    large_files = {name: "0" * size for name, size in sizes.items()}
    if is_zipped:
        large_files = {"x.zip": make_zip_bytes(large_files)}
    files = {f"a_1_1_{name}": content for name, content in large_files.items()}
    files |= {"b_2_2_x.ipynb": "work", "c_3_3_x.ipynb": "0" * 1001}
    files |= {f"b_2_3_{index}.csv": "" for index in range(9)}

    report = collect_files(files)

    expected_paths = {"a-1/x.ipynb", "a-1/s.csv", "b-2/x.ipynb"}
    expected_paths |= {f"b-2/{index}.csv" for index in range(4)}
    assert read_collected_files(course_fixture).keys() == expected_paths
    assert [label.removeprefix("a_1_1_") for label, _ in report.skipped_files] == [
        "m.csv and 1 more",
        "b_2_3_4.csv and 4 more",
        "c_3_3_x.ipynb",
    ]
    assert report.notes == [("c-3", "no file is a notebook")]


def test_too_many_files_are_rejected_before_any_is_written(
    course_fixture, collect_files, monkeypatch
):
    monkeypatch.setattr(unpacking, "MAX_DOWNLOAD_FILES", 20)
    with pytest.raises(UserError, match="20 files"):
        collect_files({f"a_{user_id}_1_x.ipynb": "" for user_id in range(21)})
    assert not (course_fixture.root / "submitted").exists()


def test_expanded_zips_count_toward_download_quota(course_fixture, collect_files, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_DOWNLOAD_BYTES", 5000)
    student_zip = make_zip_bytes({"x.ipynb": "0" * 2000})
    with pytest.raises(UserError, match="nothing was collected"):
        collect_files({f"a_{user_id}_1_x.zip": student_zip for user_id in range(3)})
    assert read_collected_files(course_fixture) == {}
    assert read_collected_files(course_fixture, "attempts") == {}


@pytest.mark.parametrize("filename", ["a_1_1_x.zip", "a-1.zip"])
def test_reserved_names_in_student_zip_are_renamed(course_fixture, collect_files, filename):
    members = {"x.ipynb": "work", "timestamp.txt": "2001-01-01", "LMS.json": "{}"}
    collect_files({filename: make_zip_bytes(members)})
    expected_paths = {"a-1/x.ipynb", "a-1/timestamp (2).txt", "a-1/LMS (2).json"}
    assert read_collected_files(course_fixture).keys() == expected_paths


def test_timestamp_in_staff_directory_is_kept(course_fixture, collect_files):
    collect_files({"a/x.ipynb": "work", "a/timestamp.txt": "2030-09-20 10:00 UTC"})
    assert "a/timestamp.txt" in read_collected_files(course_fixture)
