import pytest
from support.lms import CANVAS_HEADER

from slrhelpers.errors import UserError
from slrhelpers.gradebook.submission_metadata import LmsAccount
from slrhelpers.lms.adapters.registry import read_lms_gradebook
from slrhelpers.lms.matching import find_score_column, match_rows

BRIGHTSPACE_HEADER = "OrgDefinedId,Last Name,First Name,Sums Points Grade,End-of-Line Indicator"


@pytest.fixture
def parse_gradebook(write_gradebook):
    return lambda text: read_lms_gradebook(write_gradebook(text))


@pytest.fixture
def find_title_index(parse_gradebook):
    """A function that returns the index in `titles` of the column that is selected."""

    def find_index(titles, lab_name, requested_title=None):
        header = ",".join(f"{title} ({index})" for index, title in enumerate(titles))
        gradebook = parse_gradebook(f"{CANVAS_HEADER},{header}\nS,1,,,A\n")
        column = find_score_column(gradebook, lab_name, requested_title)
        return gradebook.columns.score_columns.index(column)

    return find_index


def make_accounts(source, name_by_key):
    """Return accounts whose student id is their key."""
    return {key: LmsAccount(source, key, name) for key, name in name_by_key.items()}


@pytest.mark.parametrize(
    ("lab_name", "titles", "requested_title"),
    [
        ("ae-14", ["AE 1", "AE14: Penguins", "AE 140"], None),
        ("ae-14", ["AE 14 quiz", "ae-14"], None),
        ("lab-01-movies", ["Lab 10", "Lab 1", "Lab"], None),
        ("lab-01-movies", ["Lab 1", "Lab 1: Movies"], None),
        ("ae-14", ["ae-14", "Penguins"], "penguins"),
        ("ae-14", ["Penguins", "Penguins"], "Penguins (1)"),
    ],
)
def test_find_score_column_selects_best_title(find_title_index, lab_name, titles, requested_title):
    assert find_title_index(titles, lab_name, requested_title) == 1


def test_find_score_column_rejects_ambiguous_titles(find_title_index):
    with pytest.raises(UserError, match=r"several columns.*--column:\n  Lab 1 \(0\)\n  Lab 1: "):
        find_title_index(["Lab 1", "Lab 1: Movies quiz"], "lab-01-movies")


def test_find_score_column_rejects_unrelated_titles(find_title_index):
    with pytest.raises(UserError, match="no column like 'ae-14'"):
        find_title_index(["Quiz"], "ae-14")


@pytest.mark.parametrize("participant", ["Teilnehmer/in", "参加者", "참여자 "])
def test_translated_moodle_columns_are_found_by_position(parse_gradebook, participant):
    gradebook = parse_gradebook(
        "ID;Name;E-Mail;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Text;Bewertet;Kommentar\n"
        f"{participant}5;A B;a@example.org;Zur Bewertung;;9,00;Ja;2. Mai 2030, 10:00;Hallo;-;\n"
        f"{participant}6;C D;c@example.org;Zur Bewertung;;9,00;Ja;-;;-;Gut\n"
    )
    columns = gradebook.columns
    assert [(item.title, item.maximum) for item in columns.score_columns] == [("Bewertung", 9)]
    assert columns.submission_time_column == 7
    assert columns.login_columns == [2]
    assert set(columns.required_columns) == {0, 1, 2, 3, 5, 7, 9}
    assert match_rows(gradebook, make_accounts("Moodle", {"6": "C D"})).upload_rows == {"6": [2]}


@pytest.mark.parametrize(
    "header",
    [
        "Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (grade)",
        "Kennung,Name,Stand,Gruppe,Bewertung,Bestwertung,Bewertet",
    ],
)
def test_moodle_team_is_matched_by_name_and_never_by_number(parse_gradebook, header):
    gradebook = parse_gradebook(
        f"{header}\nParticipant 1,A A,,R&D_1,,9,-\nParticipant 2,B B,,Li's,,9,-\n"
        "Participant 3,C C,,R&D_1,,9,-\nParticipant 4,D Red,,Renamed,,9,-\n"
    )
    rows = match_rows(gradebook, make_accounts("Moodle", {"2": "Ramp;D 1", "1": "Lis", "4": "Red"}))
    assert rows.upload_rows == {"2": [1, 3], "1": [2]}
    assert rows.failure_reasons == {"4": "no row is theirs"}


@pytest.mark.parametrize(
    ("name", "is_match"),
    [("Red-Ann OBrien", True), ("Participant", True), ("ab12 Ann OBrien", True), ("Red", False)],
)
def test_moodle_number_matches_only_with_compatible_name(parse_gradebook, name, is_match):
    gradebook = parse_gradebook(
        "Identifier,Full name,Group,Grade,Maximum grade,Last modified (grade)\n"
        "Participant 1,Ann O'Brien,Blue,,9,-\n"
    )
    rows = match_rows(gradebook, make_accounts("Moodle", {"1": name}))
    assert bool(rows.upload_rows) == is_match


def test_moodle_worksheet_with_reordered_columns_and_replaced_letters(parse_gradebook):
    gradebook = parse_gradebook(
        "Maximum grade,Identifier,Feedback comments,Last modified (grade),Grade,Full name\n"
        "9,Participant 1,,-,,? ?\n9,Participant 2,,-,,C D\n"
    )
    rows = match_rows(gradebook, make_accounts("Moodle", {"1": "李 明", "2": "A B"}))
    assert rows.upload_rows == {"1": [1]}
    assert rows.failure_reasons == {"2": "row 3 has their number, but another name"}
    assert set(gradebook.columns.required_columns) == {0, 1, 3, 5}


def test_moodle_email_column_is_found_after_grade(parse_gradebook):
    gradebook = parse_gradebook(
        "Identifier,Full name,Grade,Maximum grade,Last modified (grade),Email address\n"
        "Participant 1,A B,,9,-,ab@example.org\n"
    )
    assert gradebook.find_rows_by_login("ab") == {1}


def test_translated_blackboard_columns_are_found_by_position(parse_gradebook):
    gradebook = parse_gradebook(
        "Achternaam,Voornaam,Gebruikersnaam,Sums [Totaal: 9 Score] |4\nB,A,ab,\n"
    )
    assert gradebook.columns.score_columns[0].maximum == 9
    assert match_rows(gradebook, make_accounts("Blackboard", {"ab": ""})).upload_rows == {"ab": [1]}


def test_brightspace_student_number_distinguishes_namesakes(parse_gradebook):
    gradebook = parse_gradebook(f"{BRIGHTSPACE_HEADER}\n#N1,B,A,,#\n#N2,B,A,,#\n#N3,D,C,,#\n")
    accounts = make_accounts("Brightspace", {"7": "N2 - A B", "8": "1234 - C D"})
    assert match_rows(gradebook, accounts).upload_rows == {"7": [2], "8": [3]}


def test_brightspace_namesakes_are_not_matched(parse_gradebook):
    gradebook = parse_gradebook(f"{BRIGHTSPACE_HEADER}\n#ab1,B,A,,#\n#ab2,B,A,,#\n#cd,D,C,,#\n")
    rows = match_rows(gradebook, make_accounts("Brightspace", {"1": "A B", "2": "C D", "3": "C D"}))
    assert rows.upload_rows == {}
    assert rows.failure_reasons["1"] == "rows 2, 3 all fit"
    assert rows.failure_reasons["2"] == "row 4 fits another student too"


def test_accents_distinguish_names(parse_gradebook):
    gradebook = parse_gradebook(f"{BRIGHTSPACE_HEADER}\n#a,Lê,Lân,,#\n#b,Le,Lan,,#\n")
    accounts = make_accounts("Brightspace", {"7": "Lan Le", "8": "Lân Lê"})
    assert match_rows(gradebook, accounts).upload_rows == {"7": [2], "8": [1]}


@pytest.mark.parametrize(("keys", "expected_rows"), [("123", {"1": [1], "2": [2]}), ("178", {})])
def test_brightspace_without_names_needs_key_majority(parse_gradebook, keys, expected_rows):
    gradebook = parse_gradebook(
        "OrgDefinedId,Sums Points Grade,End-of-Line Indicator\n#1,,#\n#2,,#\n"
    )
    accounts = make_accounts("Brightspace", dict.fromkeys(keys, ""))
    assert match_rows(gradebook, accounts).upload_rows == expected_rows


def test_work_from_directory_is_matched_by_login_or_name(parse_gradebook):
    gradebook = parse_gradebook(
        f'{CANVAS_HEADER},Sums (1)\n"E, Zoë",1,,ze,A,\n"B, A",2,,AB@example.edu,A,\n'
    )
    accounts = {"ab": LmsAccount("", ""), "zoe-e": LmsAccount("folder", "zoe e")}
    assert match_rows(gradebook, accounts).upload_rows == {"ab": [2], "zoe-e": [1]}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("name,score\na,1\n", "is not a gradebook from"),
        ("Identifier,Full name,Grade,Maximum Grade\nParticipant 1,A,,9\n", "Last modified"),
        (
            "Identifier,Full name,Grade,Scale,Last modified (grade)\nParticipant 1,A,,Pass,-\n",
            "Point",
        ),
    ],
)
def test_unusable_gradebook_is_rejected(parse_gradebook, text, expected_message):
    with pytest.raises(UserError, match=expected_message):
        parse_gradebook(text)
