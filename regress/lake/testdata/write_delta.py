"""Writes and changes Delta tables in a folder with delta-rs, and says what each must read as."""
import datetime as dt
import json
import os
import struct
import time
import zlib

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake

from rows import expect, folder, rows


def read(path):
    return pa.table(QueryBuilder().register("t", DeltaTable(path)).execute("select * from t").read_all())


def changed(path):
    version = DeltaTable(path).version()
    expect(f"read_delta('{path}', snapshot => {version})", read(path))


trips = f"{folder}/trips"
write_deltalake(trips, rows(0, 100), partition_by=["city", "paid"])
time.sleep(0.01)
after_first = dt.datetime.now(dt.timezone.utc)
time.sleep(0.01)
write_deltalake(trips, rows(100, 200), mode="append")
DeltaTable(trips).delete("id % 9 = 0")
DeltaTable(trips).update(updates={"fare": "fare + 1", "city": "'Rome'"}, predicate="id > 190")
changed(trips)
DeltaTable(trips).create_checkpoint()
write_deltalake(trips, rows(200, 210).append_column("note", pa.array(["n" * 100] * 10)), mode="append", schema_mode="merge")
changed(trips)
DeltaTable(trips).optimize.compact()
write_deltalake(trips, rows(0, 0), mode="overwrite", predicate="city = 'Rome'", schema_mode="merge")
expect(f"read_delta('file://{trips}')", read(trips))
expect(f"read_delta('{trips}', as_of => '{after_first}')", rows(0, 100))

# Only a checkpoint is left of its first commits.
cleaned = f"{folder}/cleaned"
for first in range(0, 30, 10):
    write_deltalake(cleaned, rows(first, first + 10).append_column("local", pa.array([dt.datetime(2026, 1, 2, 3, 4, 5, 6)] * 10)),
                    mode="append", partition_by=["day", "local"])
DeltaTable(cleaned).create_checkpoint()
for version in range(2):
    os.remove(f"{cleaned}/_delta_log/{version:020}.json")
changed(cleaned)

bounded = f"{folder}/bounded"
for first in range(0, 400, 100):
    write_deltalake(bounded, rows(first, first + 100), mode="append")
changed(bounded)

# delta-rs reads deletion vectors but writes none, so these commits are written here.
vectors = f"{folder}/vectors"
write_deltalake(vectors, rows(0, 30))
add = next(a["add"] for a in map(json.loads, open(f"{vectors}/_delta_log/{0:020}.json")) if "add" in a)
vector = struct.pack("<IQI", 1681511377, 1, 0) + struct.pack("<IIHHI2H", 12346, 1, 0, 1, 16, 0, 17)
os.mkdir(f"{vectors}/ab")
with open(f"{vectors}/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin", "wb") as out:
    out.write(b"\1" + struct.pack(">I", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector)))
features = ["deletionVectors"]
for version, deleted in enumerate([
    {"storageType": "i", "pathOrInlineDv": "^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", "sizeInBytes": 44, "cardinality": 6},
    {"storageType": "u", "pathOrInlineDv": "ab^-aqEH.-t@S}K{vb[*k^", "offset": 1, "sizeInBytes": len(vector), "cardinality": 2},
], 1):
    removed, add = add | {"deletionTimestamp": 1}, add | {"deletionVector": deleted}
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features}
    with open(f"{vectors}/_delta_log/{version:020}.json", "w") as out:
        out.writelines(json.dumps(action) + "\n" for action in [{"protocol": protocol}, {"add": add}, {"remove": removed}])
    assert read(vectors).num_rows == 30 - deleted["cardinality"]
    changed(vectors)
