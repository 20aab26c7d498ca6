import pytest

from fuzzycore.data.readers.tables import ReadOptions, read_rows, read_table


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file, and read it as a table."""

    def write_and_read(content, name="table.csv", variables=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if variables is not None:
            return read_rows(str(path), ReadOptions(**options), variables)
        return read_table(str(path), ReadOptions(**options)).frame

    return write_and_read
