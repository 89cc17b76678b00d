package psql

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A statement gets a progress bar once it has run for barDelay.
const (
	barDelay    = 2 * time.Second
	barInterval = 250 * time.Millisecond
	barWidth    = 30
)

// progressBar is the last line of a terminal, which other output must erase first.
type progressBar struct {
	mu sync.Mutex
	// shownOn is nil while there is no bar.
	shownOn io.Writer
}

// erased runs write while no bar is shown.
func (b *progressBar) erased(write func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.shownOn != nil {
		fmt.Fprint(b.shownOn, "\r\033[K")
		b.shownOn = nil
	}
	write()
}

func (b *progressBar) draw(terminal io.Writer, text string) {
	b.erased(func() {
		fmt.Fprint(terminal, text)
		b.shownOn = terminal
	})
}

// watch shows the progress of the statement that has just been sent, until stop is called.
func (c *Client) watch(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	config, pid, started := c.config.Copy(), c.conn.PID(), time.Now()
	stopped := make(chan struct{})
	timer := time.AfterFunc(barDelay, func() {
		defer close(stopped)
		c.followProgress(ctx, config, pid, started)
	})
	return func() {
		cancel()
		if !timer.Stop() {
			<-stopped
			c.bar.erased(func() {})
		}
	}
}

// followProgress asks on a connection of its own. If that fails, as it does on another server than gpgo, there is just no bar.
func (c *Client) followProgress(ctx context.Context, config *pgconn.Config, pid uint32, started time.Time) {
	config.OnNotice = nil
	config.RuntimeParams["gpgo.track_statements"] = "off"
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return
	}
	defer conn.Close(context.WithoutCancel(ctx))
	query := fmt.Sprint("SELECT fraction_done, rows_in, waiting_reason FROM gpgo_progress JOIN pg_stat_activity USING (pid) WHERE pid = ", pid)
	for {
		result := conn.ExecParams(ctx, query, nil, nil, nil, nil).Read()
		if result.Err != nil {
			return
		}
		for _, row := range result.Rows {
			c.bar.draw(c.Terminal, barText(string(row[0]), string(row[1]), string(row[2]), time.Since(started)))
		}
		select {
		case <-time.After(barInterval):
		case <-ctx.Done():
			return
		}
	}
}

// barText takes cells as the server sent them, which are empty for NULL.
func barText(fraction, rows, waitingFor string, elapsed time.Duration) string {
	text := elapsed.Truncate(time.Second).String()
	if done, err := strconv.ParseFloat(fraction, 64); err == nil {
		text = fmt.Sprintf("[%-*s] %2.0f%%  %s", barWidth, strings.Repeat("=", int(done*barWidth)), 100*done, text)
	}
	if rows != "0" {
		text += "  " + rows + " rows read"
	}
	if waitingFor != "" {
		text += "  waiting: " + waitingFor
	}
	return text
}
