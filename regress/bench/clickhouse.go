package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

// clickHouse is the engine of the package chdb, behind clickhouse/serve.js.
type clickHouse struct {
	requests *json.Encoder
	replies  *json.Decoder
}

func (clickHouse) dialect() string { return "clickhouse" }

func (c clickHouse) run(ctx context.Context, text string) error {
	_, err := c.answer(ctx, text)
	return err
}

func (c clickHouse) answer(_ context.Context, text string) (result answer, _ error) {
	var reply struct {
		Rows  [][]string
		Error string
	}
	if err := errors.Join(c.requests.Encode(text), c.replies.Decode(&reply)); err != nil {
		return nil, err
	}
	if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	for _, texts := range reply.Rows {
		row := make([]cell, len(texts))
		for i, text := range texts {
			row[i].text = text
			if _, err := strconv.ParseFloat(text, 64); err == nil {
				row[i].kind = doubleFloat
			}
		}
		result = append(result, row)
	}
	return result, nil
}

// withClickHouse gives use an empty ClickHouse.
func withClickHouse(ctx context.Context, use func(clickHouse) error) error {
	return inScratchDirectory(func(dir string) error {
		node := exec.CommandContext(ctx, "node", "clickhouse/serve.js", dir)
		node.Stderr = os.Stderr
		node.Env = append(os.Environ(), "TZ=UTC")
		input, err := node.StdinPipe()
		if err != nil {
			return err
		}
		output, err := node.StdoutPipe()
		if err != nil {
			return err
		}
		if err := node.Start(); err != nil {
			return err
		}
		err = use(clickHouse{json.NewEncoder(input), json.NewDecoder(output)})
		return errors.Join(err, input.Close(), node.Wait())
	})
}

// load gives a table no key, as gpgo's has none, and merges its parts.
func (c clickHouse) load(ctx context.Context, t table) error {
	return errors.Join(
		c.run(ctx, t.create+" ENGINE = MergeTree ORDER BY tuple()"),
		c.run(ctx, fmt.Sprintf("INSERT INTO %s FROM INFILE %s FORMAT CSV", t.name, quote(t.file))),
		c.run(ctx, "OPTIMIZE TABLE "+t.name+" FINAL"),
	)
}

// measureClickHouse compares the queries' answers and times with ClickHouse's.
func (r *runner) measureClickHouse(ctx context.Context) error {
	tables, err := r.duck.tables(ctx, r.dir)
	if err != nil {
		return err
	}
	second := r.beside("ClickHouse", 0.5, 0)
	return withClickHouse(ctx, func(peer clickHouse) error {
		for _, t := range tables {
			if err := peer.load(ctx, t); err != nil {
				return err
			}
		}
		return r.measureBeside(ctx, peer, second)
	})
}
