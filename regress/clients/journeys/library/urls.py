from django.contrib import admin
from django.urls import path

from .models import Author, Book

admin.site.register(Author)
admin.site.register(Book, list_display=["title", "pages", "author"], list_filter=["author"], search_fields=["title", "author__name"], date_hierarchy="published")
urlpatterns = [path("admin/", admin.site.urls)]
