"""The five guarantees of the table reader, each over generated tables and on the files that once broke it."""

import csv
import io
import os
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import swarmlib as sl
from swarmlib.datasets import labelled_csv
from swarmlib.protocol import results
from swarmlib.study.reports.own_table import what_was_read

many = settings(max_examples=50)
NOTES = [
    "dry soil",
    'a "big" one',
    "pear;fig;lime;",
    "two\nlines, 3",
    "Größe",
    " padded ",
    "a|b",
    "x,y",
    "12 cm",
]


@st.composite
def tables(draw, least=1):
    """Measurements of every usual kind, with a column of names or without."""
    rng, n = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.sampled_from([12, 30, 90]))
    kinds = [
        lambda: rng.normal(5, 2, n).round(2),
        lambda: rng.normal(0, 1, n).round(8),
        lambda: rng.lognormal(6, 1, n).round(1),
        lambda: rng.permutation(np.resize([1, 2, 3, 4, 5], n)),
        lambda: rng.integers(20_000, 200_000, n) // 100 * 100 + 0.5,
    ]
    chosen = draw(st.lists(st.sampled_from(kinds), min_size=least, max_size=6))
    table = pd.DataFrame({f"m{'abcdef'[j]}": kind() for j, kind in enumerate(chosen)})
    if draw(st.booleans()):
        table.insert(0, "name", [f"s{i}" for i in range(n)])
    return table


def measured(table):
    return table.filter(regex="^m.$")


def rows_of(table):
    return [list(table), *table.astype(object).to_numpy().tolist()]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def saved(content, separator=",", decimal=".", encoding="utf-8", end="\n", **options):
        if isinstance(content, openpyxl.Workbook):
            content.save(path := folder / "table.xlsx")
            return sl.load(path, **options)
        if not isinstance(content, str):
            rows = (
                [str(c).replace(".", decimal) if isinstance(c, float) else c for c in row] for row in content
            )
            csv.writer(file := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
            content = file.getvalue()
        (folder / "table.csv").write_bytes(content.replace("\n", end).encode(encoding))
        return sl.load(folder / "table.csv", **options)

    return saved


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def written(data):
    text = labelled_csv(data, np.ones(len(data.X), int)).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))


def is_right(data, table):
    return data.feature_names == list(measured(table)) and np.array_equal(data.X, measured(table))


# 1. Only what the user can see is read.


@given(tables(), st.sampled_from(["hidden", "veryHidden"]), st.booleans())
def test_hidden_sheets_rows_and_columns_are_not_read(load, table, state, first):
    rows = [[*row, "secret" if i == 0 else 7.5 * i] for i, row in enumerate(rows_of(table))]
    rows.insert(4, ["secret"] * len(rows[0]))
    sheets = {
        "Secret": [["secret", "b"], *([i / 3, i % 7] for i in range(999))],
        "Notes": [["note"]],
        "Data": rows,
    }
    book = workbook(**dict(list(sheets.items())[:: 1 if first else -1]))
    book["Secret"].sheet_state, book["Notes"]["Z400"], book.active = state, "far", 1
    book["Data"].row_dimensions[5].hidden = book["Data"].column_dimensions[
        "ABCDEFGH"[table.shape[1]]
    ].hidden = True
    data = load(book)
    assert is_right(data, table) and "secret" not in f"{written(data)}{what_was_read(data)}".lower()
    assert {"Left out 1 hidden row(s).", "Left out 1 hidden column(s)."} <= set(data.notes)
    assert len(load(book, sheet="secret").X) == 999 and is_right(load(book, sheet=2 if first else 1), table)
    with pytest.raises(ValueError, match=r"shows '\w+', '\w+'\.$"):
        load(book, sheet="other")


def test_error_cells_and_merged_cells_are_no_blanks(load):
    book = workbook(
        Data=[["Trial"], ["dose", "a"], *([1.5 + 8 * (i > 4), (i * i) % 7 / 2] for i in range(10))]
    )
    for merged in ("A1:B1", "A3:A7", "A8:A12"):
        book.active.merge_cells(merged)
    assert load(book, missing="median").X[:, 0].tolist() == [1.5] * 5 + [9.5] * 5
    for error in ("#REF!", "#N/A"):
        book.active["B5"] = error
        for missing in ("error", "median"):
            with pytest.raises(ValueError, match=f"Row 5, column 'a' holds '{error}'"):
                load(book, missing=missing)
        assert written(load(book, missing="skip"))[3] == ["1.5", error, ""]


def test_a_far_cell_is_named_and_a_remark_does_no_harm(load):
    book = workbook(Data=[["a", "b"], *([i % 4 / 2, i % 3 / 2] for i in range(9))], Other=[])
    book["Data"]["F3"], book["Data"]["G3"], book["Other"]["XFD1048576"] = "mean", 0.7, "x"
    assert load(book).feature_names == ["a", "b"]
    book["Data"]["XFD1048576"] = "x"
    with pytest.raises(ValueError, match="XFD1048576"):
        load(book)


# 2. Every row is accounted for.

TITLES = [
    [],
    [["Field trial"]],
    [["Field trial"], []],
    [["Operator", "Smith"], ["Made in 2020"], []],
    [['A "5" title\nof two lines']],
    [[], ['5" pots']],
]


@many
@given(tables(2), st.sampled_from(TITLES), st.integers(0, 2), st.sampled_from([",", ";", "\t", "sheet"]))
def test_titles_and_units_are_passed_over_and_named(load, table, title, descriptions, form):
    header, *rows = rows_of(table)
    units = [
        [u if name != "name" else "" for name, u in zip(header, ["m", "kg", "degC", "psu", "mg/L", "%", "s"])]
    ]
    units += [[f"How is {name}?" for name in header]]
    lines = [*title, header, *units[:descriptions], *rows]
    data = load(workbook(Data=lines)) if form == "sheet" else load(lines, form)
    assert is_right(data, table) and sum("as units" in note for note in data.notes) == descriptions


@many
@given(
    tables(2), st.sampled_from(["n.d.", "NA", "#REF!", "<0.5", "absent", "?"]), st.sampled_from([0, 1, 5, -1])
)
def test_a_row_without_numbers_never_vanishes(load, table, mark, at):
    table = table.astype(object)
    table.loc[table.index[at], list(measured(table))] = mark
    with pytest.raises(ValueError, match=f"Row {table.index[at] + 2}, column 'ma'"):
        load(rows_of(table))
    assert [row[-1] == "" for row in written(load(rows_of(table), missing="skip"))[1:]] == list(
        table.ma == mark
    )


@many
@given(
    tables(2),
    st.sampled_from(["", "Summe", "合計", "Итого"]),
    st.sampled_from(["foot", "head", "groups", "pivot"]),
)
def test_a_total_is_known_by_its_arithmetic(load, table, word, where):
    def total(part):
        return [word if name == "name" else round(float(part[name].sum()), 8) for name in table]

    (header, *rows), half = rows_of(table), len(table) // 2
    lines = {
        "foot": [*rows, total(table)],
        "head": [total(table), *rows],
        "groups": [*rows[:half], total(table[:half]), *rows[half:], total(table[half:]), total(table)],
        "pivot": [total(table[:half]), *rows[:half], total(table[half:]), *rows[half:], total(table)],
    }[where]
    if len(table) > 12 or (measured(table) % 1).any().sum() > 1:  # a few small counts can add up by chance
        data = load([header, *lines])
        assert (
            is_right(data, table)
            and len(written(data)) == 1 + len(lines)
            and "total of other rows" in str(data.notes)
        )


@many
@example(361, 6, 8)  # eight multiples of 0, 0, 1, 1, 2, 2, where 2 is the sum of all before it
@example(359, 30, 8)
@given(st.integers(0, 999), st.sampled_from([6, 30, 200]), st.sampled_from([1, 2, 8]))
def test_sorted_counted_and_gridded_rows_are_no_totals(seed, n, d):
    assume(n * d > 12)  # of smaller tables, one in a thousand has a column that does end in its sum
    rng = np.random.default_rng(seed)
    skewed, ramps = rng.lognormal(3, 1.5, (n, d)).round(1), np.arange(n)[:, None] * rng.choice([0.1, 0.5], d)
    for X in (
        skewed,
        np.sort(skewed, axis=0),
        ramps,
        np.repeat(ramps, 2, axis=0),
        rng.integers(1, 6, (n, d)) / 2,
    ):
        assert sl.load(pd.DataFrame(X), features=range(1, d + 1)).kept.all()


def test_a_count_is_exact():
    table = pd.DataFrame({"ma": [11, 124.1, 110.2, 270.9, 3.4, 5], "mb": [2.4, 32, 15.1, 15.2, 165.2, 4.9]})
    assert sl.load(table).kept.all()


def test_closing_statistics_are_not_clustered_and_a_name_alone_makes_none(load):
    table = pd.DataFrame(np.random.default_rng(0).normal(5, 2, (30, 2)).round(2), columns=["ma", "mb"])
    table.insert(0, "state", [a + b for a in "ABCDEF" for b in "VWXYZ"])
    closing = measured(table).agg(["min", "mean", "std", "median"]).round(3).reset_index().to_numpy().tolist()
    assert is_right(load(rows_of(table) + closing), table)
    for label in ("Total", ""):  # typed in, and out of date
        assert is_right(load([*rows_of(table), [label, 140.0, 150.0]]), table)
    table.loc[27:, "state"] = ["SD", "Mean", "Total"]
    assert is_right(load(rows_of(table)), table)


@many
@given(tables(3), st.sampled_from([(1, 1), (400, 50), (2019, 1), (0, 1), (4000, -2)]))
def test_a_header_of_numbers_is_never_data(load, table, steps):
    header, *rows = rows_of(table)
    names = [
        name if name == "name" else steps[0] + steps[1] * (j - ("name" in header))
        for j, name in enumerate(header)
    ]
    try:
        data = load([names, *rows])
    except ValueError as error:
        assert "Is it the header" in str(error) and "name" not in header
        data = load([names, *rows], header=True)
    assert np.array_equal(data.X, measured(table))


TREES = "Ash,46.5,85.5\nElm,3.4,12.5\nFir,30.3,7.7\nOak,41.3,20.1\n"


@pytest.mark.parametrize(
    "content",
    [
        ",Men,Men\nArea,2020,2020\n" + TREES,
        "Area,Income,Rent\n,2021,2021\n" + TREES,
        ",2024,2024\nname,a,b\n" + TREES,
        "name,a,b\n,(1),(2)\n" + TREES,
        "name,a,b\n,[1/s],1\n" + TREES,
        "name,a,b\n" + TREES + "Gesamt,121.5,125.8\n",
        "name,a,b\n" + TREES + "Total,121.5,31.45\n",
        "name,a,b\n" + TREES + "N,4,4\nMean,30.375,31.45\nSE,9.60,18.20\n",
        "name,a,b\n" + TREES + "\nSource: a survey\n1) estimated\n",
        "car model name,a,b\n" + TREES.replace("\n", "\n2015 Ford ", 3).replace("Ash", "2019 Kia Ash"),
    ],
)
def test_other_lines_round_the_data(load, content):
    assert load(content).X.tolist() == [[46.5, 85.5], [3.4, 12.5], [30.3, 7.7], [41.3, 20.1]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,pay,age,note\nAnn,900,31,\nBob,1,200,45,\nCy,850,28,new\n", "Row 3 has 5 cells"),
        ("name,pay,note\n" + "Ann,900,\nCy,850,\n" * 3000 + "Bob,1,200,\n", "Row 6002 has 4 cells"),
        ("name,a,b\nNew York,x,x\n" + TREES, "Row 2, column 'a'"),
        ("Pos;Umsatz\n10.01;1.234\n10.02;987\n10.05;5.120\n", "number of thousands"),
    ],
    ids=range(4),
)
def test_what_may_be_misread_is_refused(load, content, cause):
    with pytest.raises(ValueError, match=cause):
        load(content)


def test_a_median_invents_no_row(load):
    data = load("name,a,b\nNorth,,\nYew,,1\n" + TREES, missing="median")
    assert data.kept.tolist() == [False] + [True] * 5 and data.X[0].tolist() == [35.8, 1]


def test_quotation_marks_cannot_swallow_rows(load):
    with pytest.raises(ValueError, match="From row 3 on"):
        load('a,b,place\n1.5,2,here\n2.5,7,"\n3.5,1,"\n0.5,4,there\n')


# 3. The numbers are the user's numbers.


@settings(max_examples=120)
@given(
    tables(2),
    st.sampled_from(",;\t| "),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.lists(st.sampled_from(NOTES), max_size=3),
)
def test_every_way_of_saving_gives_the_same_table_and_gives_it_back(
    load, table, separator, decimal, encoding, end, notes
):
    table = table.assign(note=np.resize(notes, len(table))) if notes else table
    data = load(rows_of(table), separator, decimal, encoding, end)
    assert is_right(data, table)
    assert [row[:-1] for row in written(data)] == [list(map(str, row)) for row in rows_of(table)]


@given(tables(2), st.integers(0, 999))
def test_doubled_tabs_row_names_and_numpys_header(load, table, seed):
    rng, numbers = np.random.default_rng(seed), measured(table)
    lines = [
        "".join(f"{cell}" + "\t" * rng.choice([1, 1, 2]) for cell in row).strip() for row in rows_of(table)
    ]
    assert is_right(load("\n".join(lines)), table)
    by_r = [[f'"{i}"', *row] for i, row in zip(rng.permutation(500), rows_of(numbers)[1:])]
    assert is_right(
        load("\n".join(" ".join(map(str, row)) for row in [[f'"{n}"' for n in numbers], *by_r])), table
    )
    np.savetxt(file := io.StringIO(), numbers, header=" ".join(numbers))
    assert is_right(load(file.getvalue()), table)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "długość Częstochowa Łódź"),
        ("cp1251", "длина Москва Новосибирск"),
        ("cp932", "長さ 北海道 かごしま"),
        ("cp949", "길이 서울특별시 부산광역시"),
        ("cp1253", "μήκος Αθήνα Θεσσαλονίκη"),
        ("cp1252", "Länge Köln München"),
    ],
)
def test_encodings_are_found_and_named(load, encoding, words):
    name, *places = words.split()
    data = load([[name, "place"], *([i % 7 / 2, places[i % 2]] for i in range(30))], encoding=encoding)
    assert data.feature_names == [name] and written(data)[2][1] == places[1] and encoding[2:] in data.notes[0]


def test_the_user_can_name_the_separator_and_the_encoding(tmp_path):
    (path := tmp_path / "t.txt").write_bytes("é:b\n1.5:2\n0.5:7\n".encode("mac-roman"))
    data = sl.load(path, separator=":", encoding="mac-roman")
    assert data.feature_names == ["é", "b"] and data.X.tolist() == [[1.5, 2], [0.5, 7]]
    for options in ({"encoding": "utf-8"}, {"encoding": "klingon"}, {"separator": "::"}):
        with pytest.raises(ValueError, match=next(iter(options))):
            sl.load(path, **options)


@given(tables())
def test_arff_and_dataframes(tmp_path_factory, table):
    numbers, path = measured(table), tmp_path_factory.mktemp("arff") / "t.arff"
    head = "% a comment\n@relation r\n" + "".join(f"@attribute {name} real\n" for name in numbers)
    rows = numbers.assign(kind=np.arange(len(table)) % 3).to_csv(index=False, header=False)
    path.write_text(f"{head}@attribute kind {{0,1,2}}\n@data\n{rows}")
    assert is_right(sl.load(path), table) and sl.load(path, "kind").y[:4].tolist() == [0, 1, 2, 0]
    assert sl.load(pd.DataFrame(np.c_[numbers, [7] * len(table)]), label=numbers.shape[1]).n_classes == 1
    before = table.copy()
    assert is_right(sl.load(table[::-1]), table[::-1]) and table.equals(before)


def test_a_fault_far_down_a_long_file_is_named(load):
    rows = [f"{i % 7}.5,{i % 11}" for i in range(70_000)]
    faults = {
        "1.5,2,3": "has 3 cells",
        "1.5,2,,,4": "has 5 cells",
        "1.5,two": "'two'",
        '"1.5,2': "never closed",
    }
    for line, message in faults.items():
        with pytest.raises(ValueError, match=f"(?i)row 69002.*{message}"):
            load("\n".join(["a,b", *rows[:69_000], line, *rows[69_000:]]))
    assert load("\n".join(["a,b", *rows, '"(1,200.50)",2,,,'])).X[-1].tolist() == [-1200.5, 2]


# 4. A column is judged by its values, and every decision is shown.

AMOUNTS = [
    "lipid",
    "uric acid",
    "amount paid",
    "spend_to_date",
    "Reynolds number",
    "account balance",
    "class size",
]
AMOUNTS += ["sales year to date", "visits per patient", "phone calls", "body mass index", "income"]


@many
@given(tables(), st.sampled_from(AMOUNTS), st.booleans(), st.integers(0, 999))
def test_a_measurement_stays_whatever_its_name_and_order(load, table, name, ordered, seed):
    values = np.random.default_rng(seed).integers(15_000, 99_000, len(table))
    table.insert(0, name, np.sort(values) if ordered else values)
    data = load(rows_of(table))
    assert data.feature_names == [name, *measured(table)] and f"Used: {name}, ma" in str(what_was_read(data))


CODES = {
    "zeros": lambda rng, n: [f"{v:05}" for v in [2134, *rng.integers(0, 10**5, n - 1)]],
    "long": lambda rng, n: rng.integers(10**9, 10**10, n),
    "longer": lambda rng, n: rng.integers(10**17, 10**18, n),
    "shuffled": lambda rng, n: 500 + rng.permutation(n),
    "blocks": lambda rng, n: 1 + np.arange(n) * 3 // n,
    "zip": lambda rng, n: rng.integers(10**4, 10**5, n),
    "Sample No.": lambda rng, n: rng.integers(1, 900, n),
    "year of birth": lambda rng, n: rng.integers(1950, 2000, n),
    "patientID": lambda rng, n: rng.integers(1, 9, n),
}


@many
@given(tables(), st.sampled_from(list(CODES)), st.integers(0, 999))
def test_a_code_is_set_aside_by_its_values_or_a_whole_word(load, table, name, seed):
    table = pd.concat([table] * 2, ignore_index=True)
    table.insert(seed % 2, name, CODES[name](np.random.default_rng(seed), len(table)))
    data = load(rows_of(table))
    assert is_right(data, table) and f"{name} (" in what_was_read(data)[-1]
    assert load(rows_of(table), features=name).feature_names == [name]


def test_a_doubt_names_the_column_and_the_option(load):
    rows = [["Jahr", "a"], *([2000 + i * i % 9, i % 4 / 2] for i in range(20))]
    assert "Jahr is used, but may hold years; the option `ignore` leaves it out." in load(rows).notes
    assert load(rows, ignore="JAHR").set_aside == {"Jahr": "ignored"}


# 5. Nothing of the user's is altered or lost.


def test_only_the_decimal_mark_changes(load):
    lines = [f"n{i};{i % 5},25;50.0{i}1;-{i % 3},5 €;0213{i};1.28{i},50;({i % 4},5)" for i in range(9)]
    content = "\n".join(["name;a;lat;change;zip;price;", *lines])
    assert written(load(content, features="a"))[:3:2] == [
        ["name", "a", "lat", "change", "zip", "price", "", "cluster"],
        ["n1", "1.25", "50.011", "-1.5 €", "02131", "1281.50", "(1.5)", "1"],
    ]
    assert load(content).X[1].tolist() == [1.25, 50011, -1.5, 1281.5, -1.5]


def test_the_option_decimal_settles_only_what_is_open(tmp_path):
    (path := tmp_path / "t.csv").write_text("a;lat\n6,05;50.021\n4,5;49.510\n")
    assert sl.load(path, decimal="point").X[0].tolist() == [6.05, 50.021]


@given(st.lists(st.floats(-1e15, 1e15).map(lambda value: float(f"{value:.15g}")), min_size=3, max_size=9))
def test_a_workbooks_numbers_keep_every_digit(load, values):
    rows = [[value, 10**16 + 200 * i * i, i % 2 / 2] for i, value in enumerate(values)]
    back = written(load(workbook(Data=[["a", "code", "b"], *rows]), features="b"))[1:]
    assert [[float(row[0]), int(row[1])] for row in back] == [row[:2] for row in rows]


FILES = {"a.csv": b"1", "tables/b.csv": b"1", "run.json": b"1"}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("edit", [b"2", b"longer"])
@pytest.mark.parametrize("released", [False, True])
def test_a_changed_file_is_the_users(tmp_path, edit, released):
    results.write_folder(tmp_path, FILES)
    (edited := tmp_path / "tables/b.csv").write_bytes(edit)
    if released:
        (tmp_path / results.DIGESTS).unlink()
        os.utime(edited, (later := edited.stat().st_mtime + 60, later))
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match="b.csv was changed"):
        results.write_folder(tmp_path, dict.fromkeys(FILES, b"3"))
    assert contents(tmp_path) == before
    results.write_folder(tmp_path, {"run.json": b"3"})
    assert edited.read_bytes() == edit and not (tmp_path / "a.csv").exists() and results.is_whole(tmp_path)


@pytest.mark.parametrize("locked", ["a.csv", "b.csv", "run.json"])
def test_a_file_that_is_open_elsewhere_leaves_the_old_results_whole(tmp_path, monkeypatch, locked):
    results.write_folder(tmp_path, FILES)
    before = contents(tmp_path)

    def guarded(real):
        def call(*paths, **options):
            if os.path.basename(paths[-1]) == locked:
                raise PermissionError(13, "The file is being used by another process")
            real(*paths, **options)

        return call

    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    with pytest.raises(PermissionError, match=f"{locked} cannot be replaced"):
        results.write_folder(tmp_path, {"new.csv": b"2", "a.csv": b"2", "run.json": b"2"})
    assert contents(tmp_path) == before and results.is_whole(tmp_path)


@pytest.mark.slow
def test_memory_follows_the_file(tmp_path):
    block = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (10_000, 20)).round(4)).to_csv(
        index=False, header=False
    )
    (path := tmp_path / "t.csv").write_text(",".join("abcdefghijklmnopqrst") + "\n" + block * 20)
    code = (
        "import sys, tracemalloc, swarmlib as sl; sl.load('iris'); tracemalloc.start(); sl.load(sys.argv[1])"
    )
    peak = subprocess.check_output(
        [sys.executable, "-c", f"{code}; print(tracemalloc.get_traced_memory()[1])", path]
    )
    assert int(peak) < 5 * path.stat().st_size


CELLS = [
    "",
    " ",
    "a",
    "b c",
    "1",
    "2",
    "3",
    "-4.5",
    "6,7",
    "1.234",
    "2020",
    "NA",
    '"',
    '"x"',
    "#",
    "(1)",
    "Total",
    "é",
]


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=7),
    st.sampled_from(",;\t "),
    st.booleans(),
)
def test_any_text_is_read_and_written_back_or_refused(load, rows, separator, sheet):
    try:
        data = load(workbook(Data=rows) if sheet else "\n".join(map(separator.join, rows)), missing="skip")
    except ValueError:
        return
    assert len(written(data)) == 1 + len(data.kept) and np.isfinite(data.X).all()
