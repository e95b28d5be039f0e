import pytest

from reid_ros.errors import InputError
from reid_ros.recordings.csv_table import csv_parts, read_csv

STAMP = 1703001600013294001


def read(tmp_path, content):
    (tmp_path / "table.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    table = read_csv(tmp_path / "table.csv", ("stamp_ns", "x"))
    return table.integers("stamp_ns").tolist(), table.numbers("x").ravel().tolist()


@pytest.mark.parametrize(
    "content",
    [
        f"stamp_ns,x\n{STAMP},1.5\n",
        f"stamp_ns,x\n{STAMP}.0,1.5\n",
        f"\ufeffStamp_NS;X\r\n{STAMP};1,5\r\n;\r\n",
        f'Export of Monday\n\nnote\tx\tstamp ns\n"a\tb"\t 1.5 \t{STAMP}',
        f"stamp_ns, x,,\n\n{STAMP}, 1.5,,\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, content):
    assert read(tmp_path, content) == ([STAMP], [1.5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("stamp_ns,x\n1.703E+18,1\n", "line 2: stamp_ns .* spreadsheet may have rounded it"),
        ("stamp_ns,x\n1,2\n\n2,nan\n", "line 4: x must be a number, but is 'nan'"),
        ("stamp_ns,x\n1\n", "line 2: x must be a number"),
        ("stamp_ns,x\n1,1,5\n", "line 2: more cells"),
        ("stamp,x\n", "lacks stamp_ns"),
        ("stamp_ns,x,X\n", "'x' stands twice"),
        ("stamp_ns,x\n1,2\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_trusted_says_why(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def stamps(tmp_path, values):
    return read(tmp_path, "\n".join(["stamp_ns,x", *(f"{value},1" for value in values)]))[0]


@pytest.mark.parametrize("step", [10**4, 10**13])
def test_stamps_that_were_rounded_and_written_in_full_are_refused(tmp_path, step):
    with pytest.raises(InputError, match="a spreadsheet has rounded it"):
        stamps(tmp_path, [(STAMP + row * 33_366_667) // step * step for row in range(30)])


@pytest.mark.parametrize(
    "values",
    [
        *([(STAMP + row * 33_366_667) // s * s for row in range(30)] for s in (1, 10**3, 10**6)),
        *([17 * 10**17 + row * period for row in range(30)] for period in (31_250_000, 10**9)),
        [row * 33_370_000 for row in range(30)],
    ],
)
def test_stamps_of_a_coarse_or_a_regular_clock_are_read(tmp_path, values):
    assert stamps(tmp_path, values) == values


def stamps_in_parts(tmp_path, values):
    (tmp_path / "long.csv").write_text("\n".join(["stamp_ns", *map(str, values)]))
    with csv_parts(tmp_path / "long.csv", ["stamp_ns"]) as parts:
        return [stamp for part in parts for stamp in part.integers("stamp_ns").tolist()]


def test_rounding_is_judged_over_all_parts_of_a_file(tmp_path):
    rounded = [(STAMP + row * 33_366_667) // 10**4 * 10**4 for row in range(3999)]
    assert stamps_in_parts(tmp_path, [*rounded, STAMP]) == [*rounded, STAMP]
    with pytest.raises(InputError, match="a spreadsheet has rounded it"):
        stamps_in_parts(tmp_path, rounded)


def test_a_quote_that_is_left_open_is_named_by_its_line(tmp_path):
    with pytest.raises(InputError, match=r"line 3: .* quote left open"):
        read(tmp_path, 'stamp_ns,x\n1,2\n2,"3\n' + "3,4\n" * 50_000)


def test_a_large_file_shows_its_progress(tmp_path, capsys):
    (tmp_path / "large.csv").write_text("note\n" + f"{'x' * 9999}\n" * 700)
    with csv_parts(tmp_path / "large.csv", ["note"]) as parts:
        assert sum(map(len, parts)) == 700
    assert "7/7" in capsys.readouterr().err
