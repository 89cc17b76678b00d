package main

import (
	"strings"
	"testing"
)

// What a real Trino makes of the file is tested in regress/lake.
func TestTrinoConfig(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "hush")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hush")
	for address, want := range map[string]string{"localhost:1": "http://localhost:1", "db.test:8181": "https://db.test:8181", "http://db.test": "http://db.test"} {
		got := output(t, "trino-config", "--http", address, "--database", "été\n")
		if !strings.Contains(got, "uri="+want+"\n") || !strings.Contains(got, `warehouse=\u00e9t\u00e9\u000a`) || strings.Contains(got, "hush") {
			t.Errorf("for %s:\n%s", address, got)
		}
	}
	expectFailure(t, "where the cluster reaches", "trino-config", "--http", "0.0.0.0:8181")
}
