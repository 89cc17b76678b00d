import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql

Base = orm.declarative_base()


class Author(Base):
    __tablename__ = "author"
    __table_args__ = (sa.CheckConstraint("length(name) > 0", name="named"), {"comment": "Writers"})
    id = sa.Column(sa.Integer, primary_key=True)
    name = sa.Column(sa.String(30), nullable=False, unique=True)
    mood = sa.Column(sa.Enum("sad", "ok", name="mood"), server_default="ok")
    books = orm.relationship("Book")


class Book(Base):
    __tablename__ = "book"
    id = sa.Column(sa.BigInteger, sa.Identity(start=10), primary_key=True)
    author_id = sa.Column(sa.ForeignKey("author.id", ondelete="CASCADE"), index=True)
    price = sa.Column(sa.Numeric(6, 2))
    tags = sa.Column(postgresql.ARRAY(sa.Text))


engine = sa.create_engine("postgresql+psycopg2://")
Base.metadata.create_all(engine)
with orm.Session(engine) as session:
    authors = [Author(name=f"a{i}", books=[Book(price=i, tags=["x"]), Book(price=1)]) for i in range(50)]
    session.add_all(authors)
    session.commit()
    assert [a.name for a in authors] == [f"a{i}" for i in range(50)]  # RETURNING keeps the order of VALUES
    assert session.query(sa.func.sum(Book.price)).join(Author).filter(Author.name == "a7").scalar() == 8
    session.execute(sa.text("create view cheap as select id from book where price < 2"))
    session.commit()

inspector = sa.inspect(engine)
assert sorted(inspector.get_table_names()) == ["author", "book"] and inspector.get_view_names() == ["cheap"]
assert "price <" in inspector.get_view_definition("cheap")
columns = {c["name"]: c for c in inspector.get_columns("author") + inspector.get_columns("book")}
assert columns["mood"]["type"].enums == ["sad", "ok"] and columns["mood"]["default"] == "'ok'::mood"
assert str(columns["price"]["type"]) == "NUMERIC(6, 2)" and columns["id"]["identity"]["start"] == 10 and not columns["name"]["nullable"]
assert inspector.get_pk_constraint("book")["constrained_columns"] == ["id"]
(key,) = inspector.get_foreign_keys("book")
assert (key["referred_table"], key["options"]) == ("author", {"ondelete": "CASCADE"})
assert [i["column_names"] for i in inspector.get_indexes("book")] == [["author_id"]]
assert [u["column_names"] for u in inspector.get_unique_constraints("author")] == [["name"]]
assert inspector.get_check_constraints("author") == [{"name": "named", "sqltext": "length((name)::text) > 0"}]
assert inspector.get_table_comment("author") == {"text": "Writers"}
with engine.begin() as conn:
    conn.execute(sa.text("drop view cheap"))
reflected = sa.MetaData()
reflected.reflect(engine)
reflected.drop_all(engine)
