package wire

import (
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func violation(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.ProtocolViolation, format, args...)
}

func (c *conn) errorFields(e *pgerr.Error, severity string) pgproto3.ErrorResponse {
	return pgproto3.ErrorResponse{
		Severity:            severity,
		SeverityUnlocalized: severity,
		Code:                string(e.Code),
		Message:             c.clean(e.Message),
		Detail:              c.clean(e.DetailText),
		Hint:                c.clean(e.HintText),
		Position:            int32(e.Offset),
		InternalQuery:       c.clean(e.Query),
		InternalPosition:    int32(e.QueryPosition),
		Where:               c.clean(e.Context),
		SchemaName:          c.encoded(e.Schema),
		TableName:           c.encoded(e.Table),
		ColumnName:          c.encoded(e.Column),
		DataTypeName:        c.encoded(e.DataType),
		ConstraintName:      c.encoded(e.Constraint),
		Routine:             e.Routine,
	}
}

// clean makes text that quotes bad input safe to send: a NUL would end the field.
func (c *conn) clean(text string) string {
	return c.encoded(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", `\0`), "\uFFFD"))
}

func (c *conn) sendError(err error, severity string) {
	e := pgerr.From(err)
	if e.Code == pgerr.InternalError {
		c.server.options.Logger.Error("statement failed", "error", err, "stack", e.Stack)
	}
	metrics.Errors.WithLabelValues(string(e.Code)).Inc()
	fields := c.errorFields(e, severity)
	c.send(&fields)
}

// Notice implements session.Client.
func (c *conn) Notice(e *pgerr.Error) {
	fields := pgproto3.NoticeResponse(c.errorFields(e, e.Severity))
	c.send(&fields)
}

func errClientLost() error { return pgerr.New(pgerr.ConnectionFailure, "connection to client lost") }
