"""The guard sees the files that libraries open in compiled code."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from learnable.features.watching import files_read

TABLE = pd.DataFrame({"value": [1.0, 2.0]})


@pytest.fixture(autouse=True)
def _files():
    Path("folder").mkdir()
    TABLE.to_parquet("folder/t.parquet")
    TABLE.to_parquet("t.parquet")
    TABLE.to_feather("t.arrow")
    TABLE.to_orc("t.orc")
    TABLE.to_csv("t.csv", index=False)
    TABLE.to_json("t.json", orient="records", lines=True)


def seen(code, **names):
    with files_read() as opened:
        exec(code, {"Path": Path, **names})
    return {path.relative_to(Path.cwd().resolve()).as_posix() for path in opened}


@pytest.mark.parametrize(
    ("module", "call", "file"),
    [
        ("pandas", "read_parquet('t.parquet')", "t.parquet"),
        ("pandas", "read_parquet(path=Path('folder'))", "folder/t.parquet"),
        ("pandas", "read_feather('t.arrow')", "t.arrow"),
        ("pandas", "read_orc('t.orc')", "t.orc"),
        ("pandas", "read_csv('t.csv', engine='pyarrow')", "t.csv"),
        ("pyarrow", "memory_map('t.arrow').read()", "t.arrow"),
        ("pyarrow", "OSFile('t.arrow').read()", "t.arrow"),
        ("pyarrow", "input_stream('t.csv').read()", "t.csv"),
        ("pyarrow.parquet", "read_table(source='t.parquet')", "t.parquet"),
        ("pyarrow.parquet", "read_pandas('t.parquet')", "t.parquet"),
        ("pyarrow.parquet", "ParquetFile('t.parquet').read()", "t.parquet"),
        ("pyarrow.parquet", "ParquetDataset(['t.parquet']).read()", "t.parquet"),
        ("pyarrow.feather", "read_table('t.arrow')", "t.arrow"),
        ("pyarrow.ipc", "open_file('t.arrow').read_all()", "t.arrow"),
        ("pyarrow.csv", "read_csv('t.csv')", "t.csv"),
        ("pyarrow.csv", "open_csv('t.csv').read_all()", "t.csv"),
        ("pyarrow.json", "read_json('t.json')", "t.json"),
        ("pyarrow.orc", "read_table('t.orc')", "t.orc"),
        ("pyarrow.dataset", "dataset('folder').to_table()", "folder/t.parquet"),
        ("polars", "read_parquet('t.parquet')", "t.parquet"),
        ("polars", "scan_parquet('folder/*.parquet').collect()", "folder/t.parquet"),
        ("polars", "read_csv(Path('t.csv'))", "t.csv"),
        ("polars", "scan_csv('t.csv').collect()", "t.csv"),
        ("polars", "read_ipc('t.arrow')", "t.arrow"),
        ("polars", "read_ndjson('t.json')", "t.json"),
        ("duckdb", "sql(\"select *, '.' from 't.parquet'\").df()", "t.parquet"),
        ("duckdb", "connect().execute(\"select * from read_csv('t.csv')\").df()", "t.csv"),
        ("duckdb", "read_parquet('t.parquet').df()", "t.parquet"),
    ],
)
def test_a_read_is_seen(module, call, file):
    assert seen(f"module.{call}", module=pytest.importorskip(module)) == {file}


def test_hdf5_is_seen():
    h5py = pytest.importorskip("h5py")
    h5py.File("t.h5", "w").close()
    assert seen("h5py.File('t.h5').close()", h5py=h5py) == {"t.h5"}


def test_a_stored_model_is_seen():
    import xgboost

    xgboost.XGBRegressor(n_estimators=1).fit(np.eye(2), [0, 1]).save_model("model.json")
    assert seen("xgboost.XGBRegressor().load_model('model.json')", xgboost=xgboost) == {"model.json"}


def test_writing_and_reading_from_memory_are_no_reads():
    code = "table.to_parquet('t.parquet'); pa.OSFile('t.arrow', 'wb').close(); pa.input_stream(memoryview(b't.csv'))"
    assert seen(code, table=TABLE, pa=pa) == set()


def test_a_wrapped_class_still_knows_its_instances():
    seen("")
    with pa.OSFile("t.csv") as file:
        assert isinstance(file, pa.OSFile)


def test_readers_imported_before_and_during_the_first_watch_are_seen():
    script = """
from pyarrow.csv import read_csv
from learnable.features.watching import files_read
with files_read() as opened:
    read_csv("t.csv")
    from pyarrow.json import read_json
    read_json("t.json")
print(*sorted(path.name for path in opened))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["t.csv", "t.json"]
