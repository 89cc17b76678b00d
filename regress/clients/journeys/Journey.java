import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

public class Journey {
    static void expect(ResultSet rows, String column, String want) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) values.add(rows.getString(column));
        assert String.join(" ", values).contains(want) : column + " is " + values + ", not " + want;
    }

    public static void main(String[] args) throws SQLException {
        Map<String, String> env = System.getenv();
        String url = "jdbc:postgresql://" + env.get("PGHOST") + ":" + env.get("PGPORT") + "/" + env.get("PGDATABASE");
        try (Connection conn = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"))) {
            conn.createStatement().execute("create type mood as enum ('ok'); create table parent (id serial primary key, m mood);"
                + "create table t (id bigserial primary key, parent int references parent, s varchar(9), n numeric(5, 2), d date, at timestamp, a int[])");
            conn.setAutoCommit(false);
            conn.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            Timestamp at = Timestamp.valueOf("2020-02-29 01:02:03.004");
            PreparedStatement insert = conn.prepareStatement("insert into t (s, n, d, at, a) values (?, ?, ?, ?, ?)", Statement.RETURN_GENERATED_KEYS);
            for (int i = 0; i < 10; i++) {
                insert.setString(1, "row " + i);
                insert.setBigDecimal(2, new BigDecimal("1.25"));
                insert.setDate(3, java.sql.Date.valueOf("2020-02-29"));
                insert.setTimestamp(4, at);
                insert.setArray(5, conn.createArrayOf("int4", new Integer[] {i, null}));
                insert.addBatch();
            }
            insert.executeBatch();
            expect(insert.getGeneratedKeys(), "id", "1 2 3 4 5 6 7 8 9 10");
            Savepoint savepoint = conn.setSavepoint();
            conn.createStatement().execute("delete from t");
            conn.rollback(savepoint);
            conn.commit();

            PreparedStatement select = conn.prepareStatement("select * from t where id > ? order by id");
            select.setFetchSize(3);
            for (int run = 0; run < 7; run++) { // from the fifth on, results are binary
                select.setInt(1, run);
                ResultSet rows = select.executeQuery();
                assert rows.next() && rows.getTimestamp("at").equals(at) && rows.getBigDecimal("n").equals(new BigDecimal("1.25"));
                assert ((Integer[]) rows.getArray("a").getArray())[0] == run;
                ResultSetMetaData columns = rows.getMetaData();
                assert columns.getTableName(1).equals("t") && columns.isAutoIncrement(1) && columns.getPrecision(3) == 9;
                expect(rows, "s", "row 8 row 9");
            }

            DatabaseMetaData meta = conn.getMetaData();
            expect(meta.getSchemas(), "TABLE_SCHEM", "public");
            expect(meta.getCatalogs(), "TABLE_CAT", env.get("PGDATABASE"));
            expect(meta.getTables(null, "public", "%", new String[] {"TABLE"}), "TABLE_NAME", "parent t");
            expect(meta.getColumns(null, "public", "t", "%"), "TYPE_NAME", "bigserial int4 varchar numeric date timestamp _int4");
            expect(meta.getColumns(null, "public", "parent", "m"), "TYPE_NAME", "mood");
            expect(meta.getPrimaryKeys(null, "public", "t"), "COLUMN_NAME", "id");
            expect(meta.getImportedKeys(null, "public", "t"), "PKTABLE_NAME", "parent");
            expect(meta.getExportedKeys(null, "public", "parent"), "FKCOLUMN_NAME", "parent");
            expect(meta.getIndexInfo(null, "public", "t", false, false), "INDEX_NAME", "t_pkey");
            expect(meta.getBestRowIdentifier(null, "public", "t", 0, true), "COLUMN_NAME", "id");
            expect(meta.getTablePrivileges(null, "public", "t"), "PRIVILEGE", "SELECT");
            expect(meta.getColumnPrivileges(null, "public", "t", "s"), "PRIVILEGE", "SELECT");
            expect(meta.getTypeInfo(), "TYPE_NAME", "int4");
            expect(meta.getFunctions(null, "pg_catalog", "abs"), "FUNCTION_NAME", "abs");
            expect(meta.getUDTs(null, "public", "%", null), "TYPE_NAME", "");
            assert meta.getMaxTableNameLength() == 63 && meta.getMaxColumnsInIndex() == 32 && meta.getSQLKeywords().contains("vacuum");
            assert meta.getDefaultTransactionIsolation() > 0 && conn.isValid(5);
        }
    }
}
