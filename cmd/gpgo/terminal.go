package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"

	"github.com/gpgo/gpgo/client/psql"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// converse runs what a person types. Ctrl-C cancels a running statement, and at the prompt it quits, as Ctrl-D does.
func converse(ctx context.Context, c *psql.Client) error {
	ctx = context.WithoutCancel(ctx)
	interrupts := make(chan os.Signal, 1)
	signal.Reset()
	signal.Notify(interrupts, os.Interrupt)
	defer close(interrupts)
	defer signal.Stop(interrupts)
	go func() {
		for range interrupts {
			if err := c.Cancel(ctx); err != nil {
				fmt.Fprintln(c.Err, "could not cancel:", err)
			}
		}
	}()
	fmt.Fprintln(c.Out, `End a statement with a semicolon. \d lists relations, \? the other commands, and \q quits.`)
	c.CopyData = nil
	return c.Run(ctx, &keyboard{prompt: c.Prompt, editor: term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, c.Out}, "")}, nil)
}

// keyboard reads a line at a time, with editing and history.
type keyboard struct {
	editor *term.Terminal
	prompt func() string
	line   strings.Reader
}

func (k *keyboard) Read(p []byte) (int, error) {
	if k.line.Len() == 0 {
		line, err := k.readLine()
		if err != nil {
			return 0, err
		}
		k.line.Reset(line + "\n")
	}
	return k.line.Read(p)
}

func (k *keyboard) readLine() (string, error) {
	fd := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = k.editor.SetSize(width, height) // it fails only to redraw
	}
	k.editor.SetPrompt(k.prompt())
	line, err := k.editor.ReadLine()
	if errors.Is(err, io.EOF) {
		err = psql.ErrQuit // the end of a script would run an unfinished statement
	}
	return line, errors.Join(err, term.Restore(fd, cooked))
}
