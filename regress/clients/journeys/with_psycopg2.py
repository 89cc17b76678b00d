import datetime, decimal, io, uuid
import psycopg2, psycopg2.errors, psycopg2.extras

psycopg2.extras.register_uuid()
conn = psycopg2.connect("")
cur = conn.cursor()
cur.execute("create table t (id serial primary key, s text, n numeric, d date, i interval, a int[], u uuid, j jsonb, b bytea)")
row = ("it's \\ é", decimal.Decimal("1.50"), datetime.date(2020, 2, 29), datetime.timedelta(days=1, seconds=5), [1, None], uuid.uuid4())
cur.execute("insert into t values (default, %s, %s, %s, %s, %s, %s, %s, %s) returning id", row + (psycopg2.extras.Json({"a": [1]}), b"\0\xff"))
assert cur.fetchone() == (1,)
conn.commit()
cur.execute("select s, n, d, i, a, u, j, b from t")
got = cur.fetchone()
assert got[:6] == row and got[6] == {"a": [1]} and bytes(got[7]) == b"\0\xff", got
try:
    cur.execute("insert into t (id) values (1)")
    assert False
except psycopg2.errors.UniqueViolation as e:
    assert (e.diag.constraint_name, e.diag.table_name, e.diag.schema_name) == ("t_pkey", "t", "public")
    conn.rollback()
cur.copy_from(io.StringIO("x|NULL\ny|2\n"), "t", sep="|", null="NULL", columns=("s", "n"))
psycopg2.extras.execute_values(cur, "insert into t (n) values %s", [(i,) for i in range(100)])
with conn.cursor("named") as named:
    named.itersize = 7
    named.execute("select id from t order by id")
    assert len(list(named)) == 103
conn.commit()
conn.set_session(isolation_level="SERIALIZABLE", readonly=True)
cur.execute("show transaction_isolation")
assert cur.fetchone() == ("serializable",)
conn.reset()
