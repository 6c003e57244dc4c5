import json

import pytest


@pytest.fixture
def sheet():
    """sheet(path, rows, **other sheets) writes a workbook whose first sheet is called Tickets."""
    xlsxwriter = pytest.importorskip("xlsxwriter")
    pytest.importorskip("python_calamine")

    def write(path, rows, **others):
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd", "strings_to_formulas": False}) as book:
            for name, cells in {"Tickets": rows, **others}.items():
                page = book.add_worksheet(name)
                for number, row in enumerate(cells):
                    page.write_row(number, 0, row)
        return path

    return write


@pytest.fixture
def cells_of():
    """cells_of(path) returns the values of a workbook's first sheet."""
    calamine = pytest.importorskip("python_calamine")
    return lambda path: (
        calamine.CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


@pytest.fixture
def parquet():
    return pytest.importorskip("pyarrow.parquet")


@pytest.fixture
def json_lines():
    def write(path, objects):
        with open(path, "w") as file:
            file.writelines(json.dumps(fields) + "\n" for fields in objects)
        return path

    return write


@pytest.fixture(scope="session")
def model(root, tmp_path_factory):
    """A model of the labels account, billing and shipping."""
    from click.testing import CliRunner

    from nbsvm_cli.commands.main import cli

    path = str(tmp_path_factory.mktemp("model") / "tickets.model")
    assert CliRunner().invoke(cli, ["fit", str(root / "data" / "tickets.csv"), "-o", path]).exit_code == 0
    return path
