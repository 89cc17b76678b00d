"""Runs an export's script, then the queries on standard input, and prints their rows, both as JSON."""
import json
import os
import sys

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.master("local[*]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.sql.shuffle.partitions", "2")
    .config("spark.sql.session.timeZone", "UTC")
    .getOrCreate()
)
spark.sparkContext.setLogLevel("ERROR")
with open(sys.argv[1], encoding="utf-8") as script:
    for statement in script.read().split(";\n")[:-1]:
        spark.sql(statement)
answers = [spark.sql(query).collect() for query in json.load(sys.stdin)]
json.dump([[[None if value is None else str(value) for value in row] for row in rows] for rows in answers], sys.stdout)
