"""Writes and changes Iceberg tables in a folder with pyiceberg, and says what each must read as."""
import json
import shutil
import struct
import time
import zlib

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyiceberg import manifest as m
from pyiceberg.avro.file import AvroOutputFile
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.typedef import Record
from pyiceberg.types import DecimalType, DoubleType, LongType, StringType
from pyroaring import BitMap

from rows import expect, folder, rows, schema

catalog = SqlCatalog("test", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
catalog.create_namespace("db")


def create(name, **properties):
    return catalog.create_table(f"db.{name}", schema, location=f"file://{folder}/{name}", properties=properties)


def changed(table):
    expect(f"read_iceberg('{table.metadata_location}')", table.scan().to_arrow())


t = create("trips")
changed(t)
t.append(rows(0, 100))
first = t.current_snapshot()
t.manage_snapshots().create_tag(first.snapshot_id, "first").commit()
time.sleep(0.01)
t.update_spec().add_identity("city").add_identity("day").commit()
t.append(rows(100, 130))
t.delete("id < 10 or id = 105")
changed(t)
t.update_spec().remove_field("day").add_identity("at").add_identity("fare").add_identity("id").commit()
t.append(rows(130, 160))
t.overwrite(rows(20, 22), "id >= 20 and id < 30")
changed(t)
with t.update_schema() as u:
    u.rename_column("paid", "settled").rename_column("rider.name", "who").delete_column("raw").delete_column("rider.age")
    u.update_column("id", LongType()).update_column("ratio", DoubleType()).update_column("fare", DecimalType(12, 2))
t.update_schema().add_column("paid", StringType()).add_column(("rider", "age"), StringType()).commit()
changed(t)
for option in [f"snapshot => {first.snapshot_id}", "snapshot => 'first'", f"as_of => to_timestamp({first.timestamp_ms / 1000})"]:
    expect(f"read_iceberg('{folder}/trips', {option})", rows(0, 100))

old = create("old", **{"format-version": "1"})
old.update_spec().add_identity("day").add_identity("paid").commit()
old.append(rows(0, 30))
shutil.move(f"{folder}/old", f"{folder}/moved")
expect(f"read_iceberg('{folder}/moved')", rows(0, 30))

# Files without ids are read by the table's mapping of names.
adopted = create("adopted")
pq.write_table(rows(0, 20), f"{folder}/plain.parquet")
adopted.add_files([f"file://{folder}/plain.parquet"])
adopted.update_schema().rename_column("city", "town").commit()
changed(adopted)

bare = create("bare", **{"write.metadata.metrics.default": "none"})
bare.update_spec().add_identity("day").commit()
bare.append(rows(0, 50))
changed(bare)


def with_deletes(name, version, delete_file, kept):
    """pyiceberg cannot commit files of deletes, so this adds one to the list of the last of two snapshots. It counts as between them."""
    table = create(name)
    table.append(rows(0, 30))
    data = table.scan().plan_files()[0].file.file_path
    table.append(rows(0, 10))
    snapshot = table.current_snapshot()
    path = f"{folder}/{name}/deletes"
    fields = delete_file(path, data)
    file = m.DataFile.from_args(_table_format_version=version, file_path=path, partition=Record(), file_size_in_bytes=len(open(path, "rb").read()), **fields)
    entry = m.ManifestEntry.from_args(status=m.ManifestEntryStatus.ADDED, snapshot_id=snapshot.snapshot_id, data_file=file)
    entry_schema = m.manifest_entry_schema_with_data_file(version, m.data_file_with_partition(table.spec().partition_type(table.schema()), version))
    with AvroOutputFile(table.io.new_output(path + ".avro"), entry_schema, "manifest_entry") as out:
        out.write_block([entry])
    listed = m.ManifestFile.from_args(
        manifest_path=path + ".avro", manifest_length=1, partition_spec_id=0, content=m.ManifestContent.DELETES, sequence_number=2, min_sequence_number=2,
        added_snapshot_id=snapshot.snapshot_id, added_files_count=1, existing_files_count=0, deleted_files_count=0,
        added_rows_count=1, existing_rows_count=0, deleted_rows_count=0)
    manifests = snapshot.manifests(table.io) + [listed]
    table.io.delete(snapshot.manifest_list)
    with m.write_manifest_list(2, table.io.new_output(snapshot.manifest_list), snapshot.snapshot_id, None, 2, "null") as out:
        out.add_manifests(manifests)
    metadata = table.metadata_location.removeprefix("file://")
    content = json.load(open(metadata))
    json.dump(content | {"format-version": version}, open(metadata, "w"))
    expect(f"read_iceberg('{metadata}')", pa.concat_tables([rows(0, 30).filter(kept), rows(0, 10)]))


def equality_deletes(path, _):
    columns = [pa.field("city", pa.string(), metadata={"PARQUET:field_id": "2"}), pa.field("paid", pa.bool_(), metadata={"PARQUET:field_id": "7"})]
    pq.write_table(pa.table([["Oslo", None], [True, False]], pa.schema(columns)), path)
    return dict(content=m.DataFileContent.EQUALITY_DELETES, file_format=m.FileFormat.PARQUET, record_count=2, equality_ids=[2, 7])


def deletion_vector(path, data):
    vector = bytes.fromhex("d1d33964") + struct.pack("<QI", 1, 0) + BitMap([0, 7, 29]).serialize()
    blob = struct.pack(">I", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))
    open(path, "wb").write(b"PFA1" + blob)
    return dict(content=m.DataFileContent.POSITION_DELETES, file_format=m.FileFormat.PUFFIN, record_count=3,
                referenced_data_file=data, content_offset=4, content_size_in_bytes=len(blob))


with_deletes("equality", 2, equality_deletes, pc.field("id").isin([i for i in range(30) if i % 6 not in (0, 5)]))
with_deletes("vector", 3, deletion_vector, ~pc.field("id").isin([0, 7, 29]))
