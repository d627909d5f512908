"""Predictions as Parquet: text stays text, and numbers are unrounded."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from bayescli.data.columns import Distinct, record_batch
from bayescli.model.weights import Floats, Logs
from bayescli.render.predictions_csv import Predicted

_GROUP_BYTES = 1 << 25


class PredictionsParquet:
    def __init__(self, stream: BinaryIO, names: Sequence[str], are_text: Sequence[bool]) -> None:
        self._names = [name.encode(errors="backslashreplace").decode() for name in names]
        kinds = (pa.string() if is_text else pa.float64() for is_text in are_text)
        texts = [name for name, is_text in zip(self._names, are_text, strict=True) if is_text]
        schema = pa.schema(zip(self._names, kinds, strict=True))
        self._writer = pyarrow.parquet.ParquetWriter(stream, schema, use_dictionary=texts)
        self._waiting: list[pa.RecordBatch] = []
        self._waiting_bytes = 0

    def encoded(self, columns: Sequence[Predicted]) -> Any:
        """Safe in any thread."""
        each: list[Distinct | Floats] = []
        for column in columns:
            if isinstance(column, tuple):
                distinct, codes = np.unique(column[1], return_inverse=True)
                texts = (column[0][at] for at in distinct.tolist())
                each.append(([text and text.encode(errors="backslashreplace").decode() for text in texts], codes))
            else:
                each += list((column.plain() if isinstance(column, Logs) else column).T)
        return record_batch(self._names, each)

    def write(self, encoded: Any) -> None:
        self._waiting.append(encoded)
        self._waiting_bytes += encoded.nbytes
        if self._waiting_bytes > _GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        if waiting:
            self._writer.write_table(pa.Table.from_batches(waiting))
