from django.contrib.postgres import indexes
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]
    operations = [
        migrations.AlterField("Author", "id", models.BigAutoField(primary_key=True)),
        migrations.AlterField("Author", "name", models.CharField(max_length=80, db_collation="de-x-icu")),
        migrations.RenameField("Book", "name", "title"),
        migrations.AlterField("Book", "pages", models.PositiveBigIntegerField(default=0), preserve_default=False),
        migrations.AddField("Book", "facts", models.JSONField(default=dict)),
        migrations.AlterUniqueTogether("Book", {("author", "title")}),
        migrations.AddIndex("Book", indexes.GinIndex(name="similar", fields=["title"], opclasses=["gin_trgm_ops"])),
        migrations.AddConstraint("Book", models.CheckConstraint(name="titled", check=~models.Q(title=""))),
    ]
