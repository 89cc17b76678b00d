import os
import subprocess
import threading

from pgcli.completion_refresher import CompletionRefresher
from pgcli.pgexecute import PGExecute
from pgspecial.main import PGSpecial
from prompt_toolkit.document import Document

subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", "schema.sql"], check=True)
special = PGSpecial()
executor = PGExecute(*(os.environ[name] for name in ("PGDATABASE", "PGUSER", "PGPASSWORD", "PGHOST", "PGPORT")))

# pgcli reads the catalogs on a thread of its own, and hands over a completer only if all went well.
completers, done = [], threading.Event()
threading.excepthook = lambda failure: (completers.append(failure.exc_value), done.set())
CompletionRefresher().refresh(executor, special, lambda completer: (completers.append(completer), done.set()), settings={})
done.wait()
(completer,) = completers
assert not isinstance(completer, BaseException), completer


def completions(text):
    return [c.text for c in completer.get_completions(Document(text), None)]


assert "child" in completions("select * from chi")
assert "parent_id" in completions("select * from child where par")
assert "joined" in completions("select * from joi")
assert any(c.startswith("inc") for c in completions('select "App".'))
assert any("parent.id = child.parent_id" in c for c in completions("select * from child join "))
assert "pair" in completions("select null::pai")


def output(command):
    text = ""
    for title, rows, _, status, _, succeeded, _ in executor.run(command, special):
        assert succeeded, (command, status)
        text += f"{title} {list(rows or [])} {status}"
    return text


for command, expected in {
    "select count(*) from child": "5000",
    r"\l": os.environ["PGDATABASE"],
    r"\dn+": "App",
    r"\dt+": "the children",
    r"\dv": "renamed",
    r"\dm": "counted",
    r"\di": "child_pkey",
    r"\ds": "numbers",
    r"\d child": "child_parent_id_fkey",
    r"\d+ joined": "LEFT JOIN",
    r'\df+ "App".*': "longer",
    r'\sf "App".inc': "select a + b",
    r"\dT": "pair",
    r"\dD": "positive",
    r"\du": os.environ["PGUSER"],
    r"\dx": "plpgsql",
    r"\db": "pg_default",
}.items():
    text = output(command)
    assert expected.lower() in text.lower(), (command, text)
