"""Where Arrow's own defaults would lose data, or hide what is wrong."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

import bayescli
from tests.support import ALERTS, LINE


@pytest.mark.filterwarnings("ignore:1 value blank")
def test_a_field_that_the_first_row_lacks_still_counts():
    rows = [{"latency": "yes"}, {"latency": "yes", "errors": "yes"}]
    db, network, nothing = 0.9**2 * 0.7, 0.6**2 * 0.2, 8 * 0.05**2 * 0.01
    assert bayescli.loads(ALERTS).observe(data=rows).ask("P(db)") == pytest.approx(db / (db + network + nothing))


def test_a_parquet_file_is_held_to_its_checksums(bayes):
    path, plain = bayes.folder / "a.parquet", {"compression": "none", "use_dictionary": False}
    pyarrow.parquet.write_table(pa.table({"x": [1.0, 2.0], "y": [1.25, 7.0]}), path, write_page_checksum=True, **plain)
    assert bayes.run(LINE, "--data", path).status == 0
    path.write_bytes(path.read_bytes().replace(np.float64(7).tobytes(), np.float64(3).tobytes()))
    assert bayes.run(LINE, "--data", path).refuses("a.parquet", "checksum")


def test_want_of_memory_is_not_blamed_on_the_file(bayes, monkeypatch):
    def fail(*_, **__):
        raise pa.ArrowMemoryError("malloc of size 64 failed")

    monkeypatch.setattr(pyarrow.parquet, "ParquetFile", fail)
    assert bayes.run(LINE, "--data", bayes.write("", "a.parquet")).refuses("out of memory")
