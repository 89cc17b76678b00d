package trino

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"
)

// Catalog is what a cluster must be told to read a gpgo's published tables.
type Catalog struct {
	// URL is that of gpgo's HTTP interface, as the cluster's nodes reach it.
	URL            string
	Database, Role string
	// Password is empty if each node has it in the variable PasswordVariable.
	Password string
	// S3Endpoint is empty for Amazon's.
	S3Endpoint, S3Region string
	// S3Keys says that each node has Amazon's variables for its keys. Otherwise Trino looks for keys as Amazon's library does.
	S3Keys bool
}

// PasswordVariable is in the environment of Trino's nodes.
const PasswordVariable = "GPGO_CATALOG_PASSWORD"

// Properties returns the text of the catalog's file. It has no secret but a password that it is given.
func (c Catalog) Properties() string {
	var text strings.Builder
	text.WriteString("# Put this in etc/catalog/gpgo.properties on each node of Trino.\n")
	add := func(name, value string) {
		if value != "" {
			text.WriteString(name + "=" + escapeProperty(value) + "\n")
		}
	}
	add("connector.name", "iceberg")
	add("iceberg.catalog.type", "rest")
	add("iceberg.rest-catalog.uri", c.URL)
	add("iceberg.rest-catalog.warehouse", c.Database)
	add("iceberg.rest-catalog.security", "OAUTH2")
	add("iceberg.rest-catalog.oauth2.credential", c.Role+":"+cmp.Or(c.Password, "${ENV:"+PasswordVariable+"}"))
	add("fs.hadoop.enabled", "true") // for tables in local folders
	add("fs.native-s3.enabled", "true")
	add("s3.region", cmp.Or(c.S3Region, "us-east-1"))
	if c.S3Endpoint != "" {
		add("s3.endpoint", c.S3Endpoint)
		add("s3.path-style-access", "true")
	}
	if c.S3Keys {
		add("s3.aws-access-key", "${ENV:AWS_ACCESS_KEY_ID}")
		add("s3.aws-secret-key", "${ENV:AWS_SECRET_ACCESS_KEY}")
	}
	return text.String()
}

// escapeProperty writes a value for Java's files of properties, which are not UTF-8.
func escapeProperty(value string) string {
	var text strings.Builder
	for _, unit := range utf16.Encode([]rune(value)) {
		if unit <= ' ' || unit > '~' || unit == '\\' {
			fmt.Fprintf(&text, `\u%04x`, unit)
		} else {
			text.WriteByte(byte(unit))
		}
	}
	return text.String()
}
