from django.contrib.postgres import fields, operations
from django.db import migrations, models


class Migration(migrations.Migration):
    operations = [
        operations.CITextExtension(),
        operations.HStoreExtension(),
        operations.TrigramExtension(),
        operations.UnaccentExtension(),
        migrations.CreateModel("Author", [
            ("id", models.AutoField(primary_key=True)),
            ("name", models.CharField(max_length=20)),
            ("email", fields.CIEmailField(unique=True)),
            ("address", models.GenericIPAddressField(null=True, blank=True)),
        ]),
        migrations.CreateModel("Book", [
            ("id", models.BigAutoField(primary_key=True)),
            ("author", models.ForeignKey("Author", models.CASCADE)),
            ("name", models.CharField(max_length=100, db_index=True)),
            ("pages", models.PositiveIntegerField(null=True)),
            ("published", models.DateTimeField()),
            ("tags", fields.ArrayField(models.TextField())),
            ("labels", fields.HStoreField()),
            ("ages", fields.IntegerRangeField()),
        ]),
    ]
