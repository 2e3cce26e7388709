"""Tables on their way to and from the compiled module."""

import pyarrow as pa


class _Stream:
    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


def from_capsule(capsule: object) -> pa.Table:
    # Not pa.table, which imports pandas.
    return pa.RecordBatchReader.from_stream(_Stream(capsule)).read_all()
