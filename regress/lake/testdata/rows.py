"""What the scripts that write tables have in common."""
import datetime as dt
import decimal
import json
import os
import sys

import pyarrow as pa
import pyarrow.parquet as pq

folder = sys.argv[1]

schema = pa.schema([
    ("id", pa.int32()), ("city", pa.string()), ("at", pa.timestamp("us", "UTC")), ("day", pa.date32()), ("fare", pa.decimal128(9, 2)),
    ("ratio", pa.float32()), ("paid", pa.bool_()), ("raw", pa.binary()), ("stops", pa.list_(pa.int64())),
    ("rider", pa.struct([("name", pa.string()), ("age", pa.int32())])), ("extras", pa.map_(pa.string(), pa.int32())),
])


def rows(first, last):
    """Has ten rows a day from 25 December 1969 on."""
    start = dt.datetime(1969, 12, 25, tzinfo=dt.timezone.utc)
    return pa.Table.from_pylist([{
        "id": i, "city": ["Oslo", "São Paulo/=%2F", None][i % 3], "at": start + dt.timedelta(hours=2.4 * i, microseconds=999),
        "day": (start + dt.timedelta(days=i // 10)).date(), "fare": decimal.Decimal(i - 50) / 4, "ratio": i / 8 if i % 7 else float("nan"),
        "paid": i % 2 == 0, "raw": bytes([i % 256]), "stops": [i, None][: i % 3], "rider": {"name": f"r{i}", "age": i} if i % 5 else None,
        "extras": [("tip", i)],
    } for i in range(first, last)], schema)


cases = 0


def expect(relation, table):
    """Tells the test that a relation in gpgo's SQL must have a table's rows."""
    global cases
    cases += 1
    path = os.path.join(folder, f"expected{cases}.parquet")
    pq.write_table(table, path)
    print(json.dumps({"Relation": relation, "Expected": path}))
