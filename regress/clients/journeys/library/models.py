"""The Django application of with_django.py."""
from django.contrib.postgres import fields
from django.db import models


class Author(models.Model):
    name = models.CharField(max_length=80, db_collation="de-x-icu")
    email = fields.CIEmailField(unique=True)
    address = models.GenericIPAddressField(null=True, blank=True)


class Book(models.Model):
    author = models.ForeignKey(Author, models.CASCADE)
    title = models.CharField(max_length=100, db_index=True)
    pages = models.PositiveBigIntegerField()
    published = models.DateTimeField()
    tags = fields.ArrayField(models.TextField())
    facts = models.JSONField(default=dict)
    labels = fields.HStoreField()
    ages = fields.IntegerRangeField()
