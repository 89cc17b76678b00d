import io
import os

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="test",
    ALLOWED_HOSTS=["testserver"],
    ROOT_URLCONF="library.urls",
    USE_TZ=True,
    TIME_ZONE="Europe/Berlin",
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}},
    INSTALLED_APPS=[f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "sessions", "messages", "postgres")] + ["library"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[{
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": [
            "django.template.context_processors.request",
            "django.contrib.auth.context_processors.auth",
            "django.contrib.messages.context_processors.messages",
        ]},
    }],
)
django.setup()

from django.contrib.auth.models import User
from django.contrib.postgres.search import SearchQuery, SearchRank, SearchVector, TrigramSimilarity
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.models import Count, F, Window
from django.db.models.functions import Rank
from django.test import Client
from library.models import Author, Book


def manage(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


manage("migrate")
assert "[ ]" not in manage("showmigrations")

# The ORM.
ann, bo = Author.objects.bulk_create([Author(name="Änne", email="Ann@example.com", address="10.0.0.1"), Author(name="Bo", email="bo@example.com")])
Book.objects.bulk_create(
    Book(author=bo if i % 3 else ann, title=f"Painted ships {i}", pages=i, tags=["sea", str(i)], facts={"n": i}, labels={"shelf": "a"},
         ages=(i, i + 5), published=f"{2000 + i % 4}-06-01T12:00Z")
    for i in range(150)
)
assert Author.objects.get(email="ann@EXAMPLE.com", name__unaccent="Anne").address == "10.0.0.1"
assert [a.name for a in Author.objects.order_by("name")] == ["Änne", "Bo"]
assert Book.objects.filter(tags__contains=["7"], facts__n=7, labels__shelf="a", ages__contains=9).count() == 1
assert list(Author.objects.annotate(n=Count("book")).order_by("n").values_list("n", flat=True)) == [50, 100]
assert Book.objects.annotate(rank=SearchRank(SearchVector("title", config="english"), SearchQuery("ship", config="english"))).filter(rank__gt=0).count() == 150
assert Book.objects.annotate(like=TrigramSimilarity("title", "Painted ships 42")).order_by("-like")[0].pages == 42
assert Book.objects.annotate(place=Window(Rank(), partition_by=F("author"), order_by=F("pages").desc())).order_by("-pages")[0].place == 1
assert sum(1 for _ in Book.objects.iterator(chunk_size=40)) == 150
with transaction.atomic():
    Author.objects.select_for_update().get(pk=bo.pk)
    try:
        with transaction.atomic():
            Author.objects.create(name="Other", email="BO@example.com")
        raise AssertionError("the key should ignore case")
    except IntegrityError:
        pass

# The admin.
User.objects.create_superuser("root", password="secret")
browser = Client()
assert browser.login(username="root", password="secret")


def page(path):
    response = browser.get("/admin/" + path)
    assert response.status_code == 200, (path, response.status_code)
    return response.content.decode()


assert "150 books" in page("library/book/?p=2&o=-2.1")
assert "1 result" in page("library/book/?q=ships+149")
assert "38 results" in page("library/book/?published__year=2001")
assert "50 results" in page(f"library/book/?author__id__exact={ann.pk}")
assert "root" in page("auth/user/?is_staff__exact=1") and "Can add book" in page("auth/group/add/")
assert browser.post(f"/admin/library/author/{bo.pk}/change/", {"name": "Bob", "email": bo.email, "address": "::1"}).status_code == 302
assert "Changed Name and Address" in page(f"library/author/{bo.pk}/history/")
assert browser.post(f"/admin/library/author/{ann.pk}/delete/", {"post": "yes"}).status_code == 302
assert Book.objects.count() == 100

models = manage("inspectdb")
for line in (
    "class LibraryBook(models.Model):",
    "author = models.ForeignKey(LibraryAuthor, models.DO_NOTHING)",
    "address = models.GenericIPAddressField(blank=True, null=True)",
    "name = models.CharField(max_length=80, db_collation='de-x-icu')",
    "facts = models.JSONField()",
    "unique_together = (('author', 'title'),)",
):
    assert line in models, (line, models)

manage("flush", "--no-input")
manage("migrate", "library", "zero")
assert not [name for name in connection.introspection.table_names() if name.startswith("library")]
