import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intergroup.analysis.errors import InputError
from intergroup.analysis.files import read_text
from intergroup.analysis.tables import names, numbers, read_table

cell = st.sampled_from(["NA", "None", "Žižek", "東京", "a, b", "x;y", 'say "hi"', "two\nlines", "007"])


@given(
    st.lists(st.tuples(cell, cell), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([[], [["My data, May"]], [["sep=;"], []]]),
    st.sampled_from([("group", "job_class"), (" Group", "Job Class "), ("GROUP", "job-class")]),
)
def test_a_table_reads_the_same_however_it_was_saved(rows, separator, ending, title, header):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, lineterminator=ending).writerows([*title, header, [], *rows, ["", ""]])
    table = read_table(saved.getvalue(), "file", ["group", "job_class"])
    assert list(table.itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,c\n1,2", "lacks b"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n1,\n", "line 3: b is blank"),
        ("a,b\n1,2,5\n", "line 2: 3 cells"),
        ("a,b,A\n1,2,3\n", "two columns called a"),
        ('a,b\n1,"2\n3\n', "line 2: unexpected end"),
        ("a;b\n1;1,250\n", "decimals or thousands"),
        ("a;b\n1;many\n", "line 2: b 'many' is not a number"),
    ],
)
def test_a_faulty_table_names_its_fault(text, cause):
    with pytest.raises(InputError, match=cause):
        numbers(read_table(text, "file", ["a", "b"]), "b", "file")


def test_decimal_commas_and_spellings():
    table = read_table("a;b\nTufa;0,5\n tufa ;1,250\nTUFA;-3\n", "file", ["a", "b"])
    assert numbers(table, "b", "file").tolist() == [0.5, 1.25, -3] and set(names(table.a)) == {"Tufa"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_ordinary_encoding_is_read(encoding, tmp_path):
    (tmp_path / "old.csv").write_text("café €", encoding=encoding)
    assert read_text(tmp_path / "old.csv") == "café €"


@pytest.mark.parametrize("spelling", ["cook 1.", "COOK\u00a01", "\uff43\uff4f\uff4f\uff4b \uff11"])
def test_a_slip_in_typing_makes_no_new_name(spelling):
    distinct = ["Cook 1", "Cook 1.1", "Cook 11", "C++", "C#", "G1²", "G12", "🩷", "🩵", ".", ""]
    assert names(pd.Series([*distinct, spelling])).tolist() == [*distinct, "Cook 1"]


def test_unseen_characters_are_not_there():
    table = read_table("run,\u200bgroup\n1,Tufa \u200b\n2,\u200b\n", "f", ["run", "group"], ["group"])
    assert table.group.tolist() == ["Tufa", ""]
