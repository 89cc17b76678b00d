package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// command runs one of gpgo's client commands against the server, and returns its peak memory.
func (r *runner) command(ctx context.Context, args ...string) (peak int64, err error) {
	cmd := exec.CommandContext(ctx, r.binary, append(args, "--dsn", r.gpgo.url)...)
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err = cmd.Start(); err == nil {
		peak, err = waitForPeak(cmd)
	}
	if err != nil {
		return 0, fmt.Errorf("gpgo %s: %w: %s", args[0], err, &output)
	}
	return peak, nil
}

// measureInferredLoad times gpgo load on the largest CSV file, with types that each side must find out.
func (r *runner) measureInferredLoad(ctx context.Context) error {
	tables, err := r.duck.tables(ctx, r.dir)
	if err != nil {
		return err
	}
	size := func(t table) int {
		if info, err := os.Stat(t.file); err == nil {
			return int(info.Size())
		}
		return 0
	}
	largest := slices.MaxFunc(tables, func(a, b table) int { return size(a) - size(b) })
	t := timing{name: "gpgo load of " + largest.name, bound: 0.8}
	var peak int64
	if t.gpgo, err = timed(func() (err error) {
		peak, err = r.command(ctx, "load", largest.file, "--header", "no", "--table", "inferred")
		return err
	}); err != nil {
		return err
	}
	t.peer, err = timeLoad(ctx, r.dir, fmt.Sprintf("CREATE TABLE inferred AS FROM read_csv(%s, header = false)", quote(largest.file)))
	r.report.add(&r.report.others, t, fmt.Sprintf("the client used %d MB", peak>>20))
	return errors.Join(err, r.gpgo.session(ctx, func(c client) error { return c.run(ctx, "DROP TABLE inferred") }))
}

//go:embed spark.py
var sparkDriver string

// spark runs queries on an export with Spark, in local mode, and returns each one's rows.
func spark(ctx context.Context, python, export string, queries []string) (answers []answer, err error) {
	input, err := json.Marshal(queries)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, python, "-c", sparkDriver, filepath.Join(export, "spark.sql"))
	cmd.Dir, cmd.Stdin, cmd.Stderr = export, bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running Spark: %w", err)
	}
	var results [][][]*string
	err = json.Unmarshal(output, &results)
	for _, rows := range results {
		a := make(answer, len(rows))
		for i, row := range rows {
			for _, text := range row {
				if text == nil {
					a[i] = append(a[i], cell{null: true})
				} else {
					a[i] = append(a[i], sparkCell(*text))
				}
			}
		}
		answers = append(answers, a)
	}
	return answers, err
}

func sparkCell(text string) cell {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return cell{text: text, kind: roundedNumber}
	}
	return cell{text: text}
}

// checkOnSpark compares gpgo's answers with Spark's on an export.
func (r *runner) checkOnSpark(ctx context.Context) error {
	export := filepath.Join(r.dir, "export")
	if err := os.RemoveAll(export); err != nil {
		return err
	}
	if _, err := r.command(ctx, "export", export); err != nil {
		return err
	}
	var texts []string
	for _, q := range r.queries {
		texts = append(texts, q.text)
	}
	answers, err := spark(ctx, r.python, export, texts)
	if err != nil {
		return err
	}
	right := 0
	err = r.gpgo.session(ctx, func(c client) error {
		for i, q := range r.queries {
			got, err := c.answer(ctx, q.text)
			if err == nil {
				_, err = compare(answers[i], got, 0)
			}
			if err != nil {
				r.report.failed++
				fmt.Printf("  Q%-3d differs on Spark: %v\n", q.number, err)
			} else {
				right++
			}
		}
		return nil
	})
	fmt.Printf("  on an export, Spark gives %d of %d answers alike\n", right, len(r.queries))
	return err
}
