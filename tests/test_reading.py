"""Files as people save them give the numbers of a clean one, or an error that names the cause."""

import datetime

import numpy as np
import openpyxl
import pytest

import swarmlib as sl

IRIS = sl.load("iris")
X, Y = IRIS.X[::6], IRIS.y[::6]
NAMES = ["sepal length", "sepal_width", "petal_length", "petal_width", "Species"]
ROWS = [[*map(str, row), label] for row, label in zip(X, Y)]
CHINESE = ["花萼长度", "花萼宽度", "花瓣长度", "花瓣宽度", "Species"]
ACCENTED = ["Länge", "Größe", "pétale", "año", "Species"]


def text(separator=",", names=NAMES, cell=str, end="\n", rows=ROWS):
    return "".join(separator.join(map(cell, row)) + end for row in [names, *rows] if row)


def with_column(name, values):
    return text(names=[name, *NAMES], rows=[[str(v), *row] for v, row in zip(values, ROWS)])


def commas(cell):
    return cell.replace(".", ",")


@pytest.fixture
def load(tmp_path):
    def written(content, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode(encoding)
        )
        return sl.load(tmp_path / "table.csv", **options)

    return written


SAME = {
    "clean": text(),
    "semicolons with decimal commas": text(";", cell=commas),
    "semicolons with decimal points": text(";"),
    "tabs": text("\t"),
    "tabs with decimal commas": text("\t", cell=commas),
    "bars": text("|"),
    "byte-order mark": "\ufeff" + text(),
    "Windows line ends": text(end="\r\n"),
    "old Mac line ends": text(end="\r"),
    "quoted cells": text(cell=lambda c: f'"{c}"'),
    "quoted decimal commas": text(cell=lambda c: f'"{commas(c)}"'),
    "a line break in a name": text(names=['"sepal\nlength, cm"', *NAMES[1:]]),
    "stray spaces": text(cell=lambda c: f"  {c} "),
    "aligned with spaces": text("", cell=lambda c: c.replace(" ", "_").rjust(15)),
    "blank rows": "\n" + text(end="\n\n") + ",,,,\n",
    "a trailing separator": text(end=",\n"),
    "a title": "Irises, measured in 1935\n\n" + text(),
    "a padded title": "Irises;;;;\nYear;1935;;;\n;;;;\n" + text(";", cell=commas),
    "a title with as many commas": "Irises, by Anderson, Gaspé, 1935 or so, corrected\n" + text(),
    "a row of units": text(rows=[["cm", "cm", "cm", "cm", ""], *ROWS]),
    "Excel's separator hint": "sep=;\n" + text(";"),
    "exponents": text(rows=[[*(f"{float(c):E}" for c in row[:4]), row[4]] for row in ROWS]),
    "R's row names": text(rows=[[f'"{i}"', *row] for i, row in enumerate(ROWS, 1)]),
}


@pytest.mark.parametrize("form", SAME)
def test_same_numbers(load, form):
    data = load(SAME[form], label="SPECIES")
    assert np.array_equal(data.X, X) and (data.y == Y).all()


@pytest.mark.parametrize(
    ("names", "encoding"),
    [(CHINESE, e) for e in ("utf-8", "utf-8-sig", "utf-16", "gbk")]
    + [(ACCENTED, e) for e in ("utf-8", "cp1252", "utf-16")],
)
def test_encodings(load, names, encoding):
    data = load(text("\t", names, rows=ROWS * 20), encoding, label="species")
    assert np.array_equal(data.X, np.tile(X, (20, 1))) and data.feature_names == names[:4]


@pytest.mark.parametrize(
    "content", [text(names=None), text(";", None, commas), text("  ", None), "Irises\n" + text(names=None)]
)
@pytest.mark.parametrize("label", [5, "5"])
def test_no_header(load, content, label):
    data = load(content, label=label)
    assert np.array_equal(data.X, X) and (data.y == Y).all()


def test_numbered_classes_by_position(load):
    data = load(text(names=None, rows=[[str(i % 3), *row[:4]] for i, row in enumerate(ROWS)]), label=1)
    assert np.array_equal(data.X, X) and data.y.tolist() == [i % 3 for i in range(len(X))]


@pytest.mark.parametrize(
    "names", [["0", "1", "2", "3", "4"], ["1990", "2000", "2005", "2022", "kind"], [*NAMES[:4], ""]]
)
def test_a_header_of_numbers(load, names):
    assert np.array_equal(load(text(names=names)).X, X)


def test_excel(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("data")
    for row in [
        ["Irises"],
        [],
        ["when", *NAMES],
        *([datetime.date(2020, 1, 1 + i), *x, y] for i, (x, y) in enumerate(zip(X, Y))),
    ]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    data = sl.load(tmp_path / "book.xlsx", label="species")
    assert np.array_equal(data.X, X) and list(data.set_aside) == ["when"] and "'data'" in data.notes[0]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("", range(25), "a row number"),
        ("n", range(101, 126), "a row number"),
        ("", range(0, 75, 3), "an identifier"),
        ("", [*range(15), *range(10)], "an identifier"),
        ("Patient", range(1001, 1076, 3), "an identifier"),
        ("ID", np.arange(25) ** 2, "an identifier"),
        ("patientId", np.arange(25) // 2, "an identifier"),
        ("day", [f"{i + 1:02}.03.2024" for i in range(25)], "text or dates"),
        ("day", [20240101 + i // 2 for i in range(25)], "dates"),
        ("note", [f"pot {i}" for i in range(25)], "text or dates"),
        ("batch", [0.1] * 25, "constant"),
        ("class", np.arange(25) % 3, "named like classes"),
    ],
)
def test_columns_that_are_not_features(load, name, values, reason):
    data = load(with_column(name, values))
    assert np.array_equal(data.X, X)
    assert data.set_aside == {name or "column 1": reason, "Species": "text or dates"}


@pytest.mark.parametrize("name", ["acid", "NO", "width", "index"])
def test_measurements_with_names_like_identifiers_stay(load, name):
    assert load(with_column(name, np.arange(25) % 7 + 0.5)).feature_names[0] == name


def test_features_override(load):
    data = load(with_column("id", range(25)), features=["ID", 3])
    assert np.array_equal(data.X, np.c_[range(25), X[:, 1]])
    with pytest.raises(ValueError, match="cannot also be a feature"):
        load(text(), label=1, features=[1, 2])


@pytest.mark.parametrize("cell", ["", "NA", "?", "3.O", "inf", "1e999", '"3,5"'])
@pytest.mark.parametrize("row", [0, 7, 24])
@pytest.mark.parametrize("names", [NAMES, None])
def test_a_bad_cell_is_named_skipped_or_filled(load, cell, row, names):
    rows = [[cell if (i, j) == (row, 1) else c for j, c in enumerate(r)] for i, r in enumerate(ROWS)]
    content = "\n" + text(names=names, rows=rows)
    with pytest.raises(
        ValueError, match=f"Row {row + 2 + bool(names)}, column '{'sepal_width' if names else 'column 2'}'"
    ):
        load(content)
    skipped = load(content, missing="skip")
    assert np.array_equal(skipped.X, np.delete(X, row, axis=0)) and np.flatnonzero(
        ~skipped.kept
    ).tolist() == [row]
    assert load(content, missing="median").X[row, 1] == np.median(np.delete(X[:, 1], row))


def test_thousands(load):
    assert "In b, 6.800 is read as 6800." in load("a;b\n6,8;6.800\n1,5;900\n").notes
    assert load('a,b\n"1,234.5",2\n7.25,"3,000"\n1,9\n').X.tolist() == [[1234.5, 2], [7.25, 3000], [1, 9]]
    assert load("a;b\n1.234,5;2\n7,25;3 000\n1;−9\n").X.tolist() == [[1234.5, 2], [7.25, 3000], [1, -9]]
    assert load("a\tb\n1,234\t2\n5,678\t7\n", decimal="comma").X.tolist() == [[1.234, 2], [5.678, 7]]


def test_money_and_percentages(load):
    assert load('a,b\n"$1,200.50",12.5%\n-$3,0.5\n7,1%\n').X.tolist() == [
        [1200.5, 0.125],
        [-3, 0.5],
        [7, 0.01],
    ]
    assert load("a;b\n2,50 €;3\n7,00 €;9\n").X.tolist() == [[2.5, 3], [7, 9]]


def test_a_row_without_a_class_is_not_a_class_of_its_own(load):
    with pytest.raises(ValueError, match="Row 2, column 'Species' has no class"):
        load(text().replace("setosa", "", 1), label="species")


def test_one_column(load):
    assert load("weight\n5.1\n4.9\n7\n").X.tolist() == load("5.1\n4.9\n7\n").X.tolist() == [[5.1], [4.9], [7]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n \n,,\n", "is empty"),
        ("a,b\nx,y\nz,w\n", "no column of numbers"),
        ("a,b\n", "no column of numbers"),
        ("id,c\n1,5\n2,5\n3,5\n", "no numbers to cluster"),
        ("a\tb\n1,234\t2\n5,678\t7\n", "Row 2 has '1,234'"),
        ("a;b\n1.234;2\n5.678;7\n", "Row 2 has '1.234'"),
        ("weight\n5,1\n4,9\n7,3\n", "decimal comma"),
        (text(cell=commas), "cells, but the table has 5 columns"),
        (text(" "), "6 words for 5 columns"),
        (text() + "1,2,3,4,5,6\n", "Row 27 has 6 cells"),
        (text().replace("setosa", '"setosa', 1), "never closed"),
        (text().replace("setosa", '"setosa', 2), "From row 2 on"),
        (text(names=["400.5", "410.2", "420.9", "431", "kind"]), "Is it the header"),
        (text(names=["?", "?", "?", "?", "other"]), "Row 1, column 'column 1'"),
        (text(names=["5.1x", "3.5x", "1.4", "0.2", "setosa"]), "Row 1, column 'column 1'"),
        (bytes(range(256)) * 9, "not a text table"),
    ],
)
def test_errors_name_the_cause(load, content, cause):
    with pytest.raises(ValueError, match=cause):
        load(content)


def test_unknown_label_missing_file_and_size_limit(load, tmp_path):
    with pytest.raises(ValueError, match="no single column 'kind'.*'Species'"):
        load(text(), label="kind")
    with pytest.raises(ValueError, match="neither a file nor"):
        sl.load(tmp_path / "absent.csv")
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate(250_000_001)
    with pytest.raises(ValueError, match="limit of 250 MB"):
        sl.load(tmp_path / "huge.csv")
