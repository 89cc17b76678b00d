import datetime, decimal, enum
import psycopg
from psycopg.types import TypeInfo
from psycopg.types.composite import CompositeInfo, register_composite
from psycopg.types.enum import EnumInfo, register_enum

Mood = enum.Enum("Mood", "sad ok")
with psycopg.connect("") as conn:
    conn.execute("create type mood as enum ('sad', 'ok'); create type pair as (x int, y text)")
    conn.execute("create table t (id bigint primary key, n numeric, at timestamptz, a int[], m mood, p pair)")
    register_enum(EnumInfo.fetch(conn, "mood"), conn, Mood)
    register_composite(CompositeInfo.fetch(conn, "pair"), conn)
    assert TypeInfo.fetch(conn, "int4").array_oid == 1007
    rest = (decimal.Decimal("-0.001"), datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone.utc), [1, 2], Mood.ok, (1, "a b"))
    conn.cursor().executemany("insert into t values (%s, %s, %s, %s, %s, %s)", [(i,) + rest for i in range(20)])
    conn.commit()
    for binary in (False, True):
        for i in range(8):  # often enough to be prepared
            assert conn.execute("select * from t where id = %s", (i,), binary=binary).fetchone() == (i,) + rest
    with conn.transaction():
        conn.execute("delete from t")
        raise psycopg.Rollback()
    conn.rollback()
    with conn.cursor().copy("copy t (id, n) from stdin (format binary)") as copy:
        copy.set_types(["int8", "numeric"])
        copy.write_row((20, decimal.Decimal("7")))
    with conn.cursor().copy("copy (select n from t where id = 20) to stdout") as copy:
        assert list(copy.rows()) == [("7",)]
    with conn.cursor("named", withhold=True, scrollable=True) as cur:
        cur.execute("select id from t where id = any(%s) order by id", ([3, 4, 5],))
        conn.commit()
        cur.scroll(1)
        assert cur.fetchall() == [(4,), (5,)]
    with conn.pipeline():
        first, second = conn.execute("select %s::int + 1", (1,)), conn.execute("select count(*) from t")
    assert (first.fetchone(), second.fetchone()) == ((2,), (21,))
