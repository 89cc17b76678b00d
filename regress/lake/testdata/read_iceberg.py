"""Copies what pyiceberg reads of a table in a REST catalog to a Parquet file.

Arguments: the catalog's URL, a credential, the table, a filter, the file, and the endpoint and keys of S3.
It prints how many data files pyiceberg had to read.
"""
import sys

import pyarrow.parquet as pq
from pyiceberg.catalog import load_catalog

uri, credential, name, condition, out, endpoint, key_id, secret = sys.argv[1:]
s3 = {"s3.endpoint": endpoint, "s3.region": "us-east-1", "s3.access-key-id": key_id, "s3.secret-access-key": secret}
catalog = load_catalog("gpgo", type="rest", uri=uri, credential=credential, warehouse="postgres", **s3)
assert ("public", name) in catalog.list_tables("public")
scan = catalog.load_table(("public", name)).scan(row_filter=condition)
pq.write_table(scan.to_arrow(), out)
print(len(scan.plan_files()))
