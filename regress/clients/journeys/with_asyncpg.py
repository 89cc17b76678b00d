import asyncio, datetime, decimal, uuid
import asyncpg


async def main():
    async with asyncpg.create_pool(min_size=1, max_size=3) as pool:
        await pool.execute("""create type mood as enum ('sad', 'ok'); create type pair as (x int, m mood); create domain small as int2;
            create table t (id int primary key, n numeric, d date, i interval, u uuid, m mood[], p pair, s small, f float4[])""")
        rest = (decimal.Decimal("12.340"), datetime.date(1999, 12, 31), datetime.timedelta(hours=25), uuid.uuid4(), ["ok", None], (1, "sad"), 7, [0.5])
        await pool.executemany("insert into t values ($1, $2, $3, $4, $5, $6, $7, $8, $9)", [(i,) + rest for i in range(10)])
        assert tuple(await pool.fetchrow("select * from t where id = $1", 3)) == (3,) + rest
        assert await asyncio.gather(*(pool.fetchval("select count(*) from t where id < $1", i) for i in range(6))) == list(range(6))
        async with pool.acquire() as conn:
            await conn.copy_records_to_table("t", records=[(10,) + rest])
            async with conn.transaction():
                cursor = await conn.cursor("select id from t order by id")
                await cursor.forward(8)
                assert [r["id"] for r in await cursor.fetch(5)] == [8, 9, 10]
            await conn.fetch("select * from t")
            await conn.execute("alter table t add extra int")
            assert len((await conn.fetch("select * from t"))[0]) == 10  # the driver prepares it again
            try:
                await conn.execute("select pg_sleep(60)", timeout=0.2)
                assert False
            except asyncio.TimeoutError:
                assert await conn.fetchval("select 1") == 1


asyncio.run(main())
